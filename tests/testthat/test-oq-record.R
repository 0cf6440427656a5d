test_that("the record has the documented shape", {
  withr::local_envvar(SECRET_TOKEN = "hunter2")
  oq <- record(c("oqload", "oqbasic", "oqload"), fixture_library(), max_topics = 2, timeout = Inf)
  expect_s3_class(oq, "valpack_oq")
  expect_named(oq$results, c("package", "type", "unit", "status", "message", "elapsed"))
  expect_equal(oq$results$unit, c("(load)", "never_loaded", "autoprint", "escapes"))
  expect_identical(oq$summary[1:6], tibble::tibble(
    package = c("oqload", "oqbasic"), type = "examples",
    pass = 0:1, fail = c(1L, 1L), skip = 0L, harness = 1:0
  ))
  expect_named(oq$summary[-(1:6)], "elapsed")
  expect_identical(oq$details[1:6], oq$results)
  expect_equal(oq$details$reason, c("load_error", "not_reached", "error", "completed"))
  expect_identical(
    oq$session[c("types", "max_topics", "timeout", "r_version")],
    list(types = "examples", max_topics = 2L, timeout = Inf, r_version = R.version.string)
  )
  expect_equal(attr(oq$session$started, "tzone"), "UTC")
  expect_true(oq$session$ended >= oq$session$started)
  expect_no_match(readLines(file.path(oq$session$dir, "journal.jsonl")), "hunter2")
})

test_that("bad input is refused before anything runs", {
  dir <- tempfile()
  refused <- function(pattern, ..., kind = "argument") {
    expect_error(oq_record(..., dir = dir), pattern, class = paste0("valpack_error_", kind))
  }
  refused(
    "splimes \\(did you mean splines\\?\\), \\{x\\}", c("splimes", "stats", "{x}"),
    kind = "not_installed"
  )
  refused("packages", character())
  refused("packages", NA)
  refused("exmaples", "splines", types = "exmaples")
  refused("timeout.*-1", "splines", timeout = -1)
  refused("unit_timeout", "splines", unit_timeout = "5")
  refused("jobs", "splines", jobs = 1.5)
  refused("max_topics", "splines", max_topics = 0)
  refused("dontest", "splines", dontest = TRUE)
  refused("no folder", "splines", lib.loc = tempfile())
  expect_false(file.exists(dir))

  file.create(dir)
  dir <- file.path(dir, "run")
  refused("Cannot write", "splines", kind = "write")
})

test_that("a run is never overwritten", {
  dir <- record("whisker", max_topics = 1)$session$dir
  expect_error(record("whisker", dir = dir), class = "valpack_error_occupied")
})

test_that("the default number of jobs respects R CMD check", {
  withr::local_envvar("_R_CHECK_LIMIT_CORES_" = "TRUE")
  expect_lte(record("whisker", max_topics = 1)$session$jobs, 2L)
})

test_that("progress is one line a package, and none in knitr", {
  expect_message(oq_record("whisker", max_topics = 3), "Running examples for whisker")
  withr::local_options(knitr.in.progress = TRUE)
  expect_silent(oq_record("whisker", max_topics = 3))
})
