test_that("code runs once, where it is told to, and its value keeps its attributes", {
  runs <- 0
  seen <- R(structure(runs <- runs + 1, unit = "kg"))
  expect_identical(runs, 1)
  expect_s3_class(seen, "realtest_descriptor")
  expect_identical(
    unclass(seen),
    list(value = structure(1, unit = "kg"), expr = quote(structure(runs <- runs + 1, unit = "kg")))
  )
  expect_identical(R(runs, envir = list2env(list(runs = 7)))$value, 7)
  expect_identical(R(quote(f(x)))$value, quote(f(x)))
  expect_named(R(NULL), c("value", "expr"))
})

test_that("every effect is recorded, and none gets out", {
  expect_silent(seen <- R({
    cat("a\n\u00e9")
    warning("w1")
    message("m1")
    cat("e", file = stderr())
    warning(warningCondition("w2", class = "mine"))
    message("m2")
    print(1)
    stop("boom")
  }))
  expect_null(seen$value)
  expect_identical(seen$sides, list(
    error = "boom", warning = c("w1", "w2"), message = c("m1\n", "m2\n"),
    stdout = "a\n\u00e9[1] 1\n", stderr = "e"
  ))
  expect_s3_class(seen$conditions$warning[[2]], "mine")

  withr::local_options(warn = 2)
  expect_named(R(warning("w"))$sides, "warning")
  recurse <- function() recurse()
  expect_named(R(recurse())$sides, "error")
})

test_that("further arguments go to P()", {
  seen <- R(sqrt(-1), warning = NA, value_comparer = all.equal)
  expect_identical(seen$sides, list(warning = NA))
  expect_identical(seen$value_comparer, all.equal)
  expect_identical(seen$value, NaN)
  expect_identical(seen$expr, quote(sqrt(-1)))
  expect_null(R(sqrt(-1), warning = NULL)$sides)
  expect_refused(R(1, 2), "named")
  expect_refused(R(), "needs code")
  expect_refused(R(1, envir = 1), "environment")
})
