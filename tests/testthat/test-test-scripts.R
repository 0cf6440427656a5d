test_that("a script is judged by its framework, whatever its exit status", {
  runit <- function(dir) sprintf("RUnit::runTestSuite(RUnit::defineTestSuite('a', '%s'))", dir)
  oq <- record_tests(list(
    "a-bare.R" = c("library(testthat)", "expect_equal(twice(1), 2)"),
    "b-bare.R" = c("library(testthat)", "expect_equal(twice(1), 3)"),
    "c-tiny.R" = c("library(tinytest)", "for (i in 3:2) expect_equal(twice(1), i)"),
    "d-runit.R" = c(runit("good"), "q('no')"),
    "e-runit.R" = runit("none"),
    "f-defines.R" = c("cases <- rnorm(3)", "test_x <- function() stop('never')"),
    "g-guarded.R" = "if (interactive()) twice(1)",
    "h-child.R" = "system2(file.path(R.home('bin'), 'Rscript'), c('-e', '\"cases::twice(1)\"'))",
    "i-broken.Rin" = "stop('cannot write it')",
    "good/runit-a.R" = "test.a <- function() { RUnit::checkTrue(TRUE); RUnit::checkTrue(TRUE) }",
    "none/other.txt" = ""
  ))
  expect_equal(oq$details$reason, c(
    "completed", "assertion", "assertion", "completed", "no_assertions", "no_assertions", "guard",
    "completed", "error"
  ))
  expect_equal(oq$cases$passed[oq$cases$unit == "d-runit.R"], 2L)
  expect_match(by_unit(oq, "message")[["i-broken.R"]], "cannot write it")
})

test_that("output is compared with saved output, also beyond the log's cap", {
  echo <- function(code, output) c(paste(">", code), output, "> ", "> proc.time()", "user", "1")
  long <- "writeLines(format(1:twice(5e4)))"
  oq <- record_tests(
    code = "twice <- function(x) 2 * x; .onAttach <- function(...) packageStartupMessage('hello')",
    list(
      "a.R" = c("library(cases)", "if (TRUE) twice(0.5)"),
      "a.Rout.save" = c("> library(cases)", "hello", echo("if (TRUE) twice(0.5)", "[1] 1")),
      "b.R" = long, "b.Rout.save" = echo(long, format(1:1e5)),
      "c.R" = long, "c.Rout.save" = echo(long, format(c(1:49999, 7L, 50001:1e5))),
      "d.R" = "stopifnot(file.exists('a.Rout'), twice(1) == 2)"
    )
  )
  expect_equal(oq$details$reason, c("completed", "completed", "output_differs", "completed"))
  expect_equal(utils::tail(oq_log(oq, "cases", "c.R"), 3), c("<  50000", "---", ">      7"))
  expect_output(print(oq), "Incomplete.*output differs \\(1\\)")
  expect_match(oq_deviations(oq)$problem, "<  50000\n---\n>      7$")
})

test_that("tinytest's results survive an error later in the file", {
  oq <- record_tests(
    fields = list(Suggests = "tinytest, absentOne"),
    list("tinytest.R" = "tinytest::test_package('cases', testdir = 'checks')"),
    files = list(
      "inst/checks/test_a.R" = c("expect_true(FALSE)", "library(absentOne)"),
      "inst/checks/test_b.R" = c("for (i in 1:3) expect_true(TRUE)", "library(absentOne)"),
      "inst/checks/test_c.R" = c("expect_true(TRUE)", "stop('a defect')"),
      "inst/extdata/x.txt" = "x",
      "inst/checks/test_e.R" = "expect_equal(readLines('../extdata/x.txt'), 'x')",
      "inst/checks/test_d.R" = "expect_equal_to_reference(1, 'new.rds')"
    )
  )
  expect_equal(oq$details$reason, c("assertion", "partial", "error", "no_assertions", "completed"))
  expect_equal(oq$cases$passed, c(0L, 3L, 1L, 0L, 1L))
})

test_that("suites as Debian installs them are understood, and the library stays as it is", {
  packages <- c("digest", "yaml", "data.table")
  paths <- vapply(packages, function(package) system.file(package = package), "")
  skip_if_not(all(startsWith(paths, "/usr/lib/R/site-library")))
  before <- library_state(paths)
  oq <- record(packages, types = "tests")
  reasons <- lapply(split(oq$details$reason, oq$details$package), unique)
  expect_setequal(reasons$digest, c("completed", "guard"))
  expect_equal(c(reasons$yaml, reasons$data.table), c("no_assertions", "no_suite"))
  expect_identical(library_state(paths), before)
})

test_that("whisker's scripts pass or fail as they do in plain R", {
  tests <- system.file("tests", package = "whisker")
  skip_if(tests == "")
  oq <- record("whisker", types = "tests")
  withr::local_dir(withr::local_tempdir())
  in_plain_r <- function(file) {
    arguments <- c("--default-packages=methods,utils,stats,whisker", file.path(tests, file))
    rscript <- file.path(R.home("bin"), "Rscript")
    status <- system2(rscript, arguments, stdout = FALSE, stderr = FALSE, env = "R_TESTS=")
    if (status == 0L) "pass" else "fail"
  }
  expect_equal(by_unit(oq, "status"), vapply(oq$results$unit, in_plain_r, ""))
  expect_gt(sum(oq$cases$passed), 100L)
})
