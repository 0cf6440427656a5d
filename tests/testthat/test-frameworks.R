test_that("a tinytest expectation counts also with its prefix, unless the file looks at it", {
  oq <- record_tests(list(tinytest.R = "tinytest::test_package('cases')"), files = list(
    "inst/tinytest/test_a.R" = c("expect_true(TRUE)", "tinytest::expect_equal(twice(1), 777)"),
    "inst/tinytest/test_b.R" = c(
      "tinytest::expect_equivalent(twice(1), 2)", "expect_false(tinytest::expect_true(FALSE))",
      "result <- tinytest::expect_true(FALSE)", "ignore(expect_true)(FALSE)"
    )
  ))
  expect_equal(oq$details$reason, c("assertion", "completed"))
  expect_match(oq$results$message[[1L]], "line 2.*777")
  expect_equal(oq$results$message[[2L]], "2 assertions passed.")
})

test_that("a failure that svUnit only logs, or that testit raises, is a failure", {
  skip_if_not_installed("svUnit")
  skip_if_not_installed("testit")
  suite <- function(check) {
    c("library(svUnit)", sprintf("runTest(svTest(function() %s), 'doubling')", check))
  }
  oq <- record_tests(list(
    a.R = suite("checkEquals(2, twice(1))"), b.R = suite("checkEquals(777, twice(1))"),
    c.R = suite("twice('one')"), d.R = "testit::test_pkg('cases')",
    "testit/test-a.R" = "testit::assert('doubling', twice(1) == 3)"
  ))
  expect_equal(oq$details$status, c("pass", "fail", "fail", "fail"))
  expect_match(oq$results$message[[2L]], "777")
})

test_that("a snapshot that was only created is skipped, also if its warning is suppressed", {
  oq <- record_tests(not_cran = TRUE, fields = list("Config/testthat/edition" = "3"), list(
    "testthat/test-a.R" = a_test("suppressWarnings(expect_snapshot(twice(1)))"),
    "testthat/test-b.R" = a_test(
      "writeLines('a', file <- tempfile())", "suppressWarnings(expect_snapshot_file(file, 'a.txt'))"
    )
  ))
  expect_equal(oq$details$reason, rep("no_assertions", 2L))
})

test_that("the driver's reporter runs too, and can add assertions", {
  report <- shared_file()
  oq <- record_tests(writable = dirname(report), list(
    testthat.R = c(
      "library(testthat)", sprintf("junit <- JunitReporter$new(file = '%s')", report),
      "cleanup <- ps::CleanupReporter(CheckReporter)$new()",
      "test_check('cases', reporter = MultiReporter$new(list(cleanup, junit)))"
    ),
    "testthat/test-a.R" = a_test("left_open <<- file(tempfile(), 'w')", "succeed()")
  ))
  expect_equal(oq$details$reason, "assertion")
  expect_match(oq$results$message, "did not close")
  expect_match(readLines(report), "<testcase", all = FALSE)
})

test_that("start-first is obeyed, and a driver that counts its results is not blamed for a split", {
  later <- a_test("Sys.sleep(0.5)", "expect_equal(twice(getOption('factor')), 4)")
  files <- stats::setNames(rep(list(later), 6L), sprintf("testthat/test-%d.R", 1:6))
  for (jobs in 1:2) {
    oq <- record_tests(jobs = jobs, fields = list("Config/testthat/start-first" = "z*"), c(
      testthat.R = "stopifnot(length(testthat::test_check('cases')) == 7)", files,
      list("testthat/test-zz.R" = a_test("options(factor = 2)", "succeed()"))
    ))
    expect_equal(oq$results$unit, c(names(files), "testthat/test-zz.R"))
    expect_equal(oq$results$status, rep("pass", 7L))
  }
})
