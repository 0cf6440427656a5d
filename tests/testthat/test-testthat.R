edition_3 <- list(Suggests = "testthat, absentOne", "Config/testthat/edition" = 3)

test_that("each test is a case, with testthat's counts", {
  oq <- record_tests(fields = c(edition_3, "Config/testthat/parallel" = "true"), list(
    "any-name.R" = c("library(testthat)", "test_check('cases', reporter = 'tap')"),
    "testthat/test-a.R" = c(
      "test_that('good', { expect_equal(twice(1), 2); expect_true(TRUE) })",
      "test_that('bad', { expect_true(TRUE); expect_equal(twice(1), 3); expect_true(FALSE) })",
      "test_that('skipped', { skip('not today') })",
      "describe('group', { it('inner', { expect_true(TRUE) }) })",
      "expect_true(TRUE)"
    )
  ))
  expect_equal(by_unit(oq, "reason"), c("testthat/test-a.R" = "assertion"))
  expect_named(oq$cases, c(
    "package", "type", "unit", "case", "status", "passed", "failed", "skipped", "message", "line",
    "elapsed", "label", "description", "expected", "observed"
  ))
  expect_identical(oq$cases[c("status", "passed", "failed", "skipped", "line")], tibble::tibble(
    status = c("pass", "fail", "skip", "pass", "pass"), passed = c(2L, 1L, 0L, 1L, 1L),
    failed = c(0L, 2L, 0L, 0L, 0L), skipped = c(0L, 0L, 1L, 0L, 0L), line = c(1:4, NA)
  ))
  expect_match(oq_log(oq, "cases", "testthat/test-a.R"), "failure: .*twice", all = FALSE)
})

test_that("what was not compared, or not run, is not a passed assertion", {
  withr::local_envvar(CI = "true")
  oq <- record_tests(fields = edition_3, list(
    "testthat.R" = c("library(testthat)", "test_check('cases', filter = 'out', invert = TRUE)"),
    "testthat/test-absent.R" = a_test("absentOne::f()"),
    "testthat/test-crash.R" = a_test("tools::pskill(Sys.getpid(), 11L); Sys.sleep(5)"),
    "testthat/test-empty.R" = a_test(),
    "testthat/test-new.R" = a_test("expect_snapshot(1, cran = TRUE)"),
    "testthat/test-out.R" = a_test("expect_true(FALSE)"),
    "testthat/test-partly.R" = a_test("expect_true(TRUE); library(absentOne)"),
    "testthat/test-quit.R" = a_test("expect_true(TRUE); quit(status = 0)"),
    "testthat/test-syntax.R" = "1 +* 2",
    "testthat/test-undeclared.R" = a_test("neverDeclared::f()")
  ))
  expect_equal(oq$details$reason, c(
    "missing_suggests", "crash", "no_assertions", "no_assertions", "guard", "partial", "quit",
    "error", "assertion"
  ))
  expect_match(oq$results$message[c(1, 6)], "absentOne")
  expect_equal(oq$cases$passed[oq$cases$unit == "testthat/test-new.R"], 0L)
})

test_that("files share one driver, whose teardown runs at the end", {
  trail <- shared_file()
  note <- function(word) sprintf("cat('%s\\n', file = '%s', append = TRUE)", word, trail)
  files <- rep(list(a_test("expect_true(getOption('seen_on_load'))")), 5)
  oq <- record_tests(
    code = ".onLoad <- function(...) options(seen_on_load = isTRUE(getOption('from_driver')))",
    writable = dirname(trail),
    c(stats::setNames(files, sprintf("testthat/test-%d.R", 1:5)), list(
      "testthat.R" = c("options(from_driver = TRUE)", "testthat::test_check('cases')"),
      "testthat/setup.R" = note("setup"),
      "testthat/teardown.R" = note("teardown")
    ))
  )
  expect_equal(oq$results$status, rep("pass", 5))
  expect_equal(readLines(trail), c("setup", "teardown"))
})

test_that("a file is judged on every run that its driver gives it", {
  oq <- record_tests(list(
    "testthat.R" = c(
      "library(testthat)", "options(mode = 1)", "test_check('cases')",
      "options(mode = 2)", "test_check('cases', filter = 'b')"
    ),
    "testthat/test-a.R" = a_test("expect_equal(getOption('mode'), 1)"),
    "testthat/test-b.R" = a_test("expect_equal(getOption('mode'), 1)")
  ))
  expect_equal(oq$results$status, c("pass", "fail"))
})

test_that("a driver that fails or declines runs no file", {
  reason_with <- function(driver) {
    files <- list("testthat.R" = driver, "testthat/test-a.R" = a_test("expect_true(TRUE)"))
    record_tests(files)$details$reason
  }
  expect_equal(reason_with("if (interactive()) testthat::test_check('cases')"), "guard")
  expect_equal(reason_with("stop('broken'); testthat::test_check('cases')"), "error")
  expect_equal(reason_with("testthat::test_package('cases')"), "completed")
})

test_that("a driver or a teardown that fails after passing files gets a row", {
  good <- list("testthat/test-a.R" = a_test("expect_true(TRUE)"))
  driver <- "testthat::test_check('cases')"
  for (files in list(
    list("testthat.R" = c(driver, "stop('afterwards')")),
    list("testthat.R" = driver, "testthat/teardown.R" = "stop('afterwards')")
  )) {
    oq <- record_tests(c(good, files))
    expect_equal(by_unit(oq, "status"), c("(driver)" = "fail", "testthat/test-a.R" = "pass"))
    expect_match(oq$results$message[[1]], "afterwards")
  }
  oq <- record_tests(list("testthat.R" = c("stopifnot(twice(1) == 3)", driver)))
  expect_equal(by_unit(oq, "status"), c("testthat.R" = "fail"))
})

test_that("drivers that share out the files do not share a process", {
  oq <- record_tests(list(
    "a.R" = c("options(mode = 'a')", "testthat::test_check('cases', filter = 'a')"),
    "b.R" = "testthat::test_check('cases', filter = 'a', invert = TRUE)",
    "testthat/test-a.R" = a_test("expect_equal(getOption('mode'), 'a')"),
    "testthat/test-b.R" = a_test("expect_null(getOption('mode'))")
  ))
  expect_equal(oq$results$status, c("pass", "pass"))
})

test_that("suites run without a driver, and not_cran is ours alone to set", {
  withr::local_envvar(NOT_CRAN = "true")
  files <- list(
    "testthat/test-a.R" = a_test("skip_on_cran(); expect_true(TRUE)"),
    "test-old.R" = a_test("skip_on_cran(); expect_equal(helper(), 2)"),
    "helper-old.R" = "helper <- function() twice(1)",
    "plain.R" = c("library(testthat)", a_test("skip_on_cran(); expect_true(TRUE)"))
  )
  at_home <- list("inst/tinytest/test_a.R" = "if (at_home()) expect_true(TRUE)")
  expect_equal(record_tests(files, files = at_home)$results$status, rep("skip", 4))
  oq <- record_tests(files, files = at_home, not_cran = TRUE)
  expect_equal(oq$results$status, rep("pass", 4))
  expect_true(oq$session$not_cran)
})

test_that("files that an old package installed directly in tests/ see its internals", {
  uses_internal <- a_test("expect_equal(.half(2), 1)")
  oq <- record_tests(code = ".half <- function(x) x / 2", list(
    "test-bare.R" = uses_internal,
    "test-context.R" = c("library(testthat)", "context('a')", uses_internal),
    "test-script.R" = c("library(testthat)", uses_internal)
  ))
  expect_equal(oq$results$status, c("pass", "pass", "fail"))
})

test_that("a file that an absent suggestion guards as a whole names it", {
  guarded <- function(package) {
    sprintf("if (requireNamespace('%s', quietly = TRUE)) expect_true(FALSE)", package)
  }
  oq <- record_tests(
    list("testthat/test-a.R" = guarded("absentOne")),
    files = list(
      "inst/tinytest/test_a.R" = guarded("absentOne"),
      "inst/tinytest/test_b.R" = guarded("neverDeclared"),
      "inst/tinytest/test_c.R" = "has_it <- requireNamespace('absentOne', quietly = TRUE)"
    ),
    fields = edition_3
  )
  expect_equal(oq$details$reason, c(rep("missing_suggests", 2), "guard", "no_assertions"))
  expect_match(oq$results$message[1:2], "package absentOne is not installed")
})
