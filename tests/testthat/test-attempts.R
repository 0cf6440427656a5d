test_that("a failure is run again alone, and retrying never buys a pass", {
  oq <- expect_reasons(list(
    completed = list(a = "options(poisoned = twice(1) > 0)"),
    inconsistent = list(b = "if (isTRUE(getOption('poisoned'))) stop('poisoned')"),
    error = list(c = "stop('always')")
  ))
  expect_match(by_unit(oq, "message")[["b"]], "poisoned")
  expect_equal(oq$attempts$role, c("in_order", "in_order", "alone", "in_order", "alone"))
  expect_equal(oq$attempts$status, c("pass", "fail", "pass", "fail", "fail"))
  expect_no_match(oq_log(oq, "cases", "b", attempt = 2), "Error")
})

test_that("a unit that needs an earlier one passes after a crash between them", {
  oq <- expect_reasons(list(
    completed = list(a = "options(needed = twice(1))", c = "rep(1, twice(getOption('needed')))"),
    crash = list(b = "tools::pskill(Sys.getpid(), 6L); Sys.sleep(5)")
  ))
  expect_equal(oq$attempts$role[oq$attempts$unit == "c"], c("out_of_order", "in_order"))
})

test_that("splitting a package causes no failure", {
  later <- rep(list("Sys.sleep(0.3); stopifnot(identical(getOption('needed'), 1))"), 8)
  names(later) <- paste0("later", 1:8)
  first <- "Sys.sleep(1); options(needed = 1)"
  oq <- expect_reasons(list(completed = with_use(c(a = first, later))), jobs = 2)
  expect_true("out_of_order" %in% oq$attempts$role)
})

test_that("a unit that trips over a predecessor's leftovers does so whatever the jobs", {
  leftovers <- list(
    option = c("options(left = 1)", "is.null(getOption('left'))"),
    variable = c("Sys.setenv(LEFT = 1)", "Sys.getenv('LEFT') == ''"),
    file = c("file.create('left')", "!file.exists('left')"),
    temporary = c("dir.create(file.path(tempdir(), 'left'))", "!'left' \\%in\\% dir(tempdir())")
  )
  for (leftover in leftovers) {
    oq <- expect_reasons(jobs = 2, list(
      completed = with_use(list(a = c("Sys.sleep(1)", leftover[[1L]]), b = "1", c = "1")),
      inconsistent = with_use(list(d = sprintf("stopifnot(%s)", leftover[[2L]])))
    ))
    expect_equal(oq$attempts$status[oq$attempts$unit == "d"][1:2], c("pass", "fail"))
  }
})

test_that("what is put back, or comes with loading a package, costs no second run", {
  tidy <- c(
    "Sys.sleep(1); old <- options(digits = 3, new = 1); options(old); library(knitr); plot(1)",
    "file.create(tempfile(), 'gone'); unlink('gone'); Sys.setenv(A = 1); Sys.unsetenv('A')"
  )
  oq <- expect_reasons(list(completed = with_use(list(a = tidy, b = "1", c = "1"))), jobs = 2)
  expect_equal(oq$attempts$attempt, c(1L, 1L, 1L))
  expect_true("out_of_order" %in% oq$attempts$role)
})

test_that("a package that cannot be loaded twice at once is not blamed for a split", {
  lock <- shared_file()
  on_load <- sprintf(
    ".onLoad <- function(...) if (Sys.getenv('R_INSTALL_PKG') == '') stopifnot(dir.create('%s'))",
    lock
  )
  release <- sprintf(
    ".onAttach <- function(...) reg.finalizer(globalenv(), function(e) unlink('%s', TRUE), TRUE)",
    lock
  )
  topics <- stats::setNames(rep(list("Sys.sleep(twice(0.2))"), 6), letters[1:6])
  oq <- expect_reasons(
    list(completed = topics),
    code = c("twice <- function(x) 2 * x", on_load, release), jobs = 2, writable = dirname(lock)
  )
  expect_equal(nrow(oq$results), 6L)
})

test_that("unit_timeout ends one unit and lets the rest go on", {
  lib <- install_package("slow", list(a = "cat('so far'); repeat {}", b = "twice(1)"))
  oq <- record("slow", lib, unit_timeout = 0.5, jobs = 1)
  expect_equal(oq$details$reason, c("timeout", "completed"))
  expect_match(oq_log(oq, "slow", "a"), "^so far", all = FALSE)
})
