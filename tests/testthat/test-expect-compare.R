test_that("each effect is forbidden, required, free or exact", {
  wanted <- list(NULL, FALSE, TRUE, NA, "a", "b", c("a", "a"))
  for (effect in c("error", "warning", "message", "stdout", "stderr")) {
    accepts <- function(seen) {
      sides <- function(value) stats::setNames(list(value), effect)
      vapply(wanted, function(one) isTRUE(sides_similar(sides(one), seen)), NA)
    }
    expect_identical(which(accepts(NULL)), c(1L, 2L, 4L))
    expect_identical(which(accepts(stats::setNames(list("a"), effect))), 3:5)
  }
  expect_identical(sides_similar(NULL, list(error = "a")), 'error: expected none, observed "a"')
  expect_true(ignore_differences(1, "a"))
})

test_that("a prototype can ask for a class or a pattern, of every occurrence", {
  fail <- function() stop(errorCondition("too big: 7", class = "mine"))
  expect_true(is_matched(fail(), P(error = effect_like(c("other", "mine"), "big: [0-9]"))))
  expect_false(is_matched(fail(), P(error = effect_like("mine", "small"))))
  expect_false(is_matched(NULL, P(error = effect_like("mine"))))
  expect_match(outcome(fail(), P(error = effect_like("other")))$differences[[1]], "(mine)")
  expect_true(is_matched(cat("n = 3"), P(stdout = effect_like(pattern = "^n ="))))
  expect_false(is_matched(c(message("a"), message("b")), P(message = effect_like(pattern = "a"))))
})
