test_that("a script's process has to end well too", {
  at_exit <- function(code) sprintf("x <- reg.finalizer(globalenv(), function(e) %s, TRUE)", code)
  scripts <- list(
    crash.R = at_exit("tools::pskill(Sys.getpid(), 11L)"),
    finalizer.R = at_exit("quit(status = 10)"),
    harmless.R = at_exit("stop('R only prints this')"),
    last.R = ".Last <- function() quit(status = 3, runLast = FALSE)",
    last_error.R = ".Last <- function() stop('too late')",
    tidy.R = ".Last <- function() cat('tidied', 'up')"
  )
  oq <- record_tests(lapply(scripts, c, "twice(1)"))
  expect_equal(
    oq$details$reason,
    c("crash", "exit_status", "completed", "exit_status", "exit_status", "completed")
  )
  expect_match(by_unit(oq, "message")[["last_error.R"]], "After the last expression.*too late")
  expect_match(oq_log(oq, "cases", "tidy.R"), "tidied up", all = FALSE)
  expect_text(source_here(replay_of(oq, "cases", "last.R")$dir), "The recorded outcome recurs.")
})

test_that("a driver's process has to end well too", {
  oq <- record_tests(list(
    testthat.R = c(".Last <- function() q('no', 3, FALSE)", "testthat::test_check('cases')"),
    "testthat/test-a.R" = a_test("expect_equal(twice(1), 2)")
  ))
  expect_equal(unname(by_unit(oq, "reason")), c("exit_status", "completed"))
})

test_that("a generator that is killed is no failure", {
  oq <- record_tests(list(a.Rin = "tools::pskill(Sys.getpid(), 9L)", b.Rin = "quit(status = 9)"))
  expect_equal(by_unit(oq, "reason"), c(a.R = "killed", b.R = "error"))
})

test_that("scripts start from the recorded seed", {
  oq <- record_tests(list(a.R = "stop(twice(runif(1)))"))
  drawn <- withr::with_seed(oq$session$seed, runif(1))
  expect_match(oq$results$message, as.character(2 * drawn), fixed = TRUE)
  expect_text(source_here(replay_of(oq, "cases", "a.R")$dir), "The recorded outcome recurs.")
})

test_that("packages can tell that they are being checked", {
  told <- "stopifnot(twice(1) == 2, Sys.getenv('_R_CHECK_LICENSE_') == 'TRUE')"
  lib <- install_package(
    "cases", list(a = c(told, "stopifnot(search()[[3]] == 'CheckExEnv')")),
    files = list("tests/b.R" = c(told, "stopifnot(file.exists('../cases/Meta/package.rds'))"))
  )
  oq <- record("cases", lib, types = c("examples", "tests"))
  expect_equal(oq$details$reason, c("completed", "completed"))
})

test_that("R's own ways past an error cause no failure and hide none", {
  skip_if(getRversion() < "4.4.0")
  catching <- "op <- options(catch.script.errors = TRUE); twice(1)"
  expect_reasons(list(
    completed = list(a = "source(textConnection('stop(1); twice(1)'), catch.aborts = TRUE)"),
    partial = list(b = c(catching, "stop('shown')", "options(op)")),
    error = list(
      c = c(catching, "stop('hidden')", "twice(1)"),
      d = c(catching, "options(expressions = 5e5)", "f <- function() f()", "f()", "twice(1)"),
      e = "stop('as usual'); twice(1)"
    )
  ))
})
