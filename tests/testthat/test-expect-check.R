test_that("code runs once, and every prototype that matches is named", {
  runs <- 0
  result <- outcome(runs <- runs + 1, best = 2, current = P(1), .description = "d", R(1), .id = 1)
  expect_identical(runs, 1)
  expect_s3_class(result, "realtest_result")
  expect_named(result, c("object", "prototypes", "matches", ".description", ".id"))
  expect_identical(result$matches, c(current = 2L, 3L))
  expect_identical(result$prototypes$best, P(2))
  expect_identical(result$object$expr, quote(runs <- runs + 1))
  expect_identical(result$.description, "d")

  expect_true(is_matched(NULL, NULL))
  expect_true(is_matched(stop("a"), R(stop("a"))))
  expect_false(is_matched(stop("a"), NULL))
  expect_false(is_matched(1L, 1))
  expect_false(is_matched(sqrt(-1), NaN))
})

test_that("defaults come from the options, and a prototype's own comparers win", {
  expect_true(is_matched(stop("a"), P(error = "a"), sides_comparer = identical))
  withr::local_options(
    realtest_value_comparer = all.equal, realtest_sides_comparer = ignore_differences,
    realtest_postprocessor = function(result) result$matches
  )
  expect_identical(E(sqrt(c(-1, 2))^2, c(NaN, 2)), 1L)
  expect_identical(E(1L, 1, value_comparer = identical), integer())
  expect_identical(E(1L, P(1, value_comparer = identical), 1), 2L)
  expect_identical(E(cat("a"), P(sides_comparer = sides_similar), NULL), 2L)
  expect_identical(E(1, P(1, sides_comparer = identical)), 1L)
})

test_that("a comparer takes the prototype first, and anything but TRUE is a difference", {
  expect_true(is_matched(2, 1, value_comparer = `<`))
  for (answer in list("text", NA, 1, c(TRUE, TRUE), NULL, FALSE)) {
    comparer <- function(x, y) answer
    expect_length(outcome(1, 1, value_comparer = comparer)$differences[[1]], 1L)
    expect_length(outcome(1, 1, sides_comparer = comparer)$differences[[1]], 1L)
  }
  expect_match(outcome("a", 1, value_comparer = `-`)$differences[[1]], "comparer raised an error")
})

test_that("E() can test itself, and failstop prints the differences and raises an error", {
  E(E(1, 2), P(error = effect_like("valpack_error_unmet"), stdout = TRUE))
  E(withVisible(E(1, 1))$visible, FALSE)
  E(E(1, a = 1)$matches, c(a = 1L))
  seen <- R(E(c(1, 0.1 + 0.2), best = c(1, 0.3), P(error = TRUE), .description = "a sum"))
  expect_s3_class(seen$conditions$error[[1]], "valpack_error")
  expect_identical(strsplit(seen$sides$stdout, "\n")[[1]], c(
    "Unmet: c(1, 0.1 + 0.2)",
    "  about     a sum",
    "  expected  best: c(1, 0.3)",
    "            2: error: any",
    "  observed  c(1, 0.30000000000000004)",
    "  differs   best: value: at [2], expected 0.3, observed 0.30000000000000004",
    "            2: value: expected NULL, observed c(1, 0.30000000000000004) (double)",
    "            2: error: expected any, observed none"
  ))
})

test_that("any two values can be told apart, in few words", {
  values <- list(
    NULL, 1:1e6, strrep("a", 1e6), "\xff", as.raw(1), mtcars, globalenv(), sum, mean, y ~ x,
    quote(a), expression(1), pairlist(1), factor("a"), as.POSIXlt("2020-01-01"), list(list(NULL)),
    getClass("numeric"), numeric_version("1.2"), NA, 1i, matrix(1:4, 2),
    as.list(formals(sd)), list(x = 1, na.rm = FALSE), formals(sd), character(), NA_character_
  )
  for (index in seq_along(values)) {
    result <- do.call(outcome, c(quote(values[[index]]), lapply(values[-index], P)))
    expect_identical(lengths(result$differences), rep(1L, length(values) - 1L))
    expect_lt(max(nchar(format(result))), 1100L)
  }
})

test_that("a difference far into a long text is shown", {
  long <- function(end) paste0(strrep("\u00e9", 5000), end)
  expect_match(outcome(long("b"), long("c"))$differences[[1]], 'c", observed .*b"$')
  expect_match(outcome(cat(long("b")), P(stdout = long("")))$differences[[1]], 'observed .*b"$')
})

test_that("numbers are shown exactly and briefly, and text as it is", {
  value <- list(a = c(0.3, 1 / 3, 1.1e-20), `0.29999999999999999` = "\" 0.29999999999999999")
  expect_identical(eval(str2lang(format(P(value)))), value)
  expect_match(format(P(value)), "c(0.3, 0.33333333333333331, 1.1e-20)", fixed = TRUE)
})

test_that("a mistaken call is refused before its code runs", {
  expect_refused(E(stop("ran")), "needs a prototype")
  expect_refused(E(1, .description = "d"), "needs a prototype")
  expect_refused(E(), "needs code")
  expect_refused(E(1, exp = 1), "label cannot be")
  expect_refused(E(1, 1, value_comparer = 1e-8), "`value_comparer` must be a function")
  expect_refused(E(1, 1, postprocessor = NULL), "`postprocessor` must be a function")
  expect_refused(failstop(1), "result of")
})

test_that("inside a test, each E() is one expectation, and the test goes on after a failure", {
  file <- withr::local_tempfile(fileext = ".R", lines = a_test(
    "valpack::E(1, 1)", "valpack::E(1, 777)",
    "valpack::E(valpack::E(1, 2), valpack::P(error = TRUE, stdout = TRUE))"
  ))
  expect_output(ran <- test_file(file, reporter = "silent"), "777")
  results <- ran[[1]]$results
  expect_identical(
    vapply(results, function(one) class(one)[[1]], ""),
    paste0("expectation_", c("success", "failure", "success"))
  )
  expect_match(conditionMessage(results[[2]]), "expected 777, observed 1")
})

test_that("an expected NULL counts only where it is written out", {
  a <- b <- list(estimate = 1)
  label <- function(...) label_of(outcome(...))
  expect_identical(unique(c(
    label(a$typo, b$typo), label(a$typo, P(b$typo)), label(a$typo, R(b$typo)),
    label(a$typo, R(b$typo, warning = NA)), label(a$typo, R(1, value = b$typo)),
    label(a$typo, .id = NULL, 1, best = b$typo), label(cat("a"), R(cat("a"))),
    label(a$typo, b$typo, value_comparer = within_tolerance(1))
  )), "skip")
  expect_identical(unique(c(
    label(a$typo, NULL), label(a$typo, P(NULL)), label(a$typo, P()), label(a$typo, R(NULL)),
    label(cat("a"), P(stdout = "a")), label(cat("a"), R(cat("a"), value = NULL)),
    label(stop("a"), R(stop("a"))), label(stop("a"), R(stop("b"), error = TRUE)),
    label(1, b$typo, b$estimate), label(1, R(b$typo, value = 1)),
    label(cat("a"), R(cat("a"), value_comparer = ignore_differences))
  )), "pass")
  expect_identical(label(1, b$typo), "fail")
  expect_output(print(outcome(a$typo, b$typo)), "^Unchecked: a.typo.*`b.typo`, is NULL")
  expect_warning(E(a$typo, R(b$typo)), "value = NULL", class = "valpack_warning_unchecked")
})
