test_that("after SIGKILL at any moment, resuming gives the verdicts of an unbroken run", {
  withr::local_seed(20)
  lib <- install_package("steps", list(
    a = "options(needed = 1); file.create('left')", b = "Sys.sleep(0.1); stop('always')",
    c = "Sys.sleep(0.1); q('no', 1)",
    d = "stopifnot(file.exists('left'), identical(getOption('needed'), 1))",
    e = "Sys.sleep(0.1)", f = "# nothing"
  ))
  arguments <- list(c("steps", "oqload"), c(lib, fixture_library()), jobs = 2, quiet = TRUE)
  seconds <- system.time(unbroken <- do.call(oq_record, arguments))[["elapsed"]]

  for (moment in stats::runif(20, 0, seconds)) {
    dir <- tempfile()
    caller <- start_caller(as.call(c(quote(oq_record), arguments, dir = dir)))
    expect_true(eventually(function() isTRUE(file.size(file.path(dir, "journal.jsonl")) > 0)))
    Sys.sleep(moment)
    caller$kill()
    finished <- oq_read(dir)$details
    finished <- finished[finished$status != "harness", ]

    resumed <- oq_resume(dir, quiet = TRUE)
    expect_equal(verdicts(resumed), verdicts(unbroken))
    expect_equal(resumed$details[unit_keys(resumed$details) %in% unit_keys(finished), ], finished)
  }
})

test_that("resuming takes the last unfinished run, and runs only what has no verdict", {
  withr::local_envvar(R_USER_DATA_DIR = tempfile())
  expect_error(oq_resume(), "no unfinished run")
  lib <- install_package("abc", list(a = "twice(1)", b = "twice(2)"))
  dir <- cut_short(record("abc", lib, jobs = 1))
  expect_equal(oq_read(dir)$results$status, c("pass", "harness"))
  expect_output(print(oq_read(dir)), "The run did not finish")

  oq <- oq_resume(quiet = TRUE)
  expect_equal(oq$attempts$unit, c("a", "b"))
  expect_true(oq$session$finished)
  expect_identical(oq_resume(dir), oq)
})

test_that("resuming is refused if a package or R has changed", {
  lib <- install_package("abc", list(a = "twice(1)", b = "twice(2)"))
  dir <- cut_short(record("abc", lib))
  file.create(file.path(lib, "abc", "added"))
  expect_error(oq_resume(dir), "abc has another fingerprint", class = "valpack_error_changed")
  unlink(file.path(lib, "abc", "added"))

  journal <- file.path(dir, "journal.jsonl")
  writeLines(sub(R.version.string, "R version 1", readLines(journal), fixed = TRUE), journal)
  expect_error(oq_resume(dir), "r_version was R version 1", class = "valpack_error_changed")
})

test_that("two processes cannot write one run", {
  lib <- install_package("waits", list(a = "Sys.sleep(300)"))
  dir <- tempfile()
  start_caller(bquote(oq_record("waits", .(lib), dir = .(dir))))
  expect_true(eventually(function() isTRUE(file.size(file.path(dir, "journal.jsonl")) > 0)))
  expect_error(oq_resume(dir), class = "valpack_error_locked")
})

test_that("a bundle of format 1 opens whole, and a newer format is refused", {
  oq <- oq_read(test_path("fixtures", "bundle-format-1"))
  expect_equal(oq$results$status, c("skip", "fail", "skip", "pass", "pass"))
  expect_equal(oq$details$host, rep("example", 5))
  expect_equal(oq$cases$passed, c(0L, 1L, 0L, 1L, 1L))
  expect_equal(oq$cases$label, c(NA, NA, NA, NA, "best"))
  expect_match(oq_log(oq, "oqtiny", "tinytest/test_bad.R"), "777", all = FALSE)

  dir <- write_files(tempfile(), list(journal.jsonl = "{\"format\":3}"))
  expect_error(oq_read(dir), "Upgrade valpack", class = "valpack_error_format")
})
