# As the file system has them, whatever the locale.
as_bytes <- function(names) `Encoding<-`(names, "unknown")

test_that("files with any name are units, also for a caller in a C locale", {
  units <- c("gr\u00f6\u00dfe.R", "testthat/test-\u00e9.R", "tinytest/test_\u65e5.R", "z.R")
  code <- list(
    "stop('too big: ', twice(1))", a_test("expect_equal(twice(1), 2)"), "expect_true(TRUE)",
    "twice(2)"
  )
  files <- stats::setNames(code, as_bytes(file.path("tests", units)))
  source <- write_package("cases", files = files)
  lib <- install_package("cases")
  folder <- write_files(tempfile(), stats::setNames(list("E(1, 1)"), as_bytes("cases/\u00e9.R")))
  for (locale in c(Sys.getlocale("LC_CTYPE"), "C")) {
    withr::local_locale(LC_CTYPE = locale)
    types <- c("tests", "expectations")
    oq <- record("cases", lib, types = types, sources = source, expectations = folder)
    expect_equal(oq$results$unit, c(units, "\u00e9.R"))
    expect_equal(oq$results$status, c("fail", "pass", "pass", "pass", "pass"))
    typed <- as_bytes(units[[1L]])
    expect_text(oq_log(oq, "cases", typed, attempt = 1), "too big: 2", all = FALSE)
    expect_output(project <- oq_replay(oq, "cases", typed, tempfile()))
    expect_text(run_script(project$dir, env = c(LC_ALL = locale)), "outcome recurs")
    expect_equal(summary(run_expectations(file.path(folder, "cases")))$match, "pass")
  }
})

test_that("a file whose name is not UTF-8 is run, or is there to be read", {
  skip_on_os("mac")
  source <- write_package("cases", files = list("tests/a.R" = "twice(1)"))
  writeLines("stop(readLines(dir()[endsWith(dir(), 'txt')]))", paste0(source, "/tests/caf\xe9.R"))
  writeLines("from the data", paste0(source, "/tests/d\xe9j\xe0.txt"))
  oq <- record("cases", install_package("cases"), types = "tests", sources = source)
  expect_equal(
    by_unit(oq, "message"),
    c(a.R = "Ran to its end.", "caf<e9>.R" = "Error: from the data")
  )
})
