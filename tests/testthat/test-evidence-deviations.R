outcome <- function(oq, accepted = NULL) attr(summary(oq, accepted = accepted), "outcome")

draft <- function(...) suppressMessages(oq_deviations(...))

test_that("a log of six columns accepts a unit without cases, for its version only", {
  oq <- mixed_record()
  expect_equal(outcome(oq), "failures")
  expect_equal(outcome(oq, known_failure), "qualified")
  expect_equal(outcome(oq, transform(known_failure, version = "0.9")), "failures")

  entries <- rbind(
    known_failure,
    transform(known_failure, version = "0.9"), transform(known_failure, unit = "good")
  )
  expect_equal(conclude(oq, entries)$accepted$state, c("used", "lapsed", "unused"))
  expect_equal(oq_read(bundle_of(oq, entries))$results, oq$results)
})

test_that("a draft accepts nothing until it is filled in", {
  oq <- mixed_record()
  log <- oq_deviations(oq)
  expect_named(log, c(
    "package", "version", "type", "unit", "case", "problem", "remedy", "id", "justification", "by",
    "date"
  ))
  expect_equal(log$problem, paste("Error:", hostile_text))
  expect_equal(outcome(oq, transform(log, justification = "Known")), "failures")
  expect_output(print(oq, accepted = log), "1 row of the log lacks 'justification' or 'by'")
  expect_equal(outcome(oq, signed(log)), "qualified")

  file <- tempfile(fileext = ".xlsx")
  expect_equal(draft(oq$session$dir, file), log)
  expect_equal(read_accepted(file), log)
  expect_error(draft(oq, file), "it exists", class = "valpack_error_accepted")
  expect_error(draft(oq, tempfile(fileext = ".doc")), ".xlsx or .csv")
  expect_error(outcome(oq, log[1:3]), "no column unit, justification and by")
})

test_that("an entry covers one failed test, and lapses with another error", {
  suite <- function(error, second = "TRUE") {
    record_tests(list("testthat/test-a.R" = c(
      sprintf("test_that('one', stop('%s in ', tempfile(), ' at ', format(Sys.time())))", error),
      sprintf("test_that('two', expect_true(%s))", second)
    )))
  }
  log <- signed(oq_deviations(suite("no data")))
  log$CAPA <- "C-17"
  expect_equal(log$case, "one")

  worse <- suite("no data", second = "FALSE")
  expect_equal(conclude(worse, log)$title, "Not qualified: 1 failure")
  again <- draft(worse, accepted = log)
  expect_equal(again$previously, c("accepted", ""))
  expect_equal(again$CAPA, c("C-17", ""))

  other <- draft(suite("bad data"), accepted = log)
  expect_match(other$previously, "^lapsed: The problem is another one now")
  expect_equal(other$by, "")
})

test_that("accepting a failed test does not accept an early end of its file", {
  oq <- record_tests(list("testthat/test-a.R" = c(
    a_test("expect_true(FALSE)"), a_test("expect_true(TRUE)"), "quit(status = 0)"
  )))
  log <- oq_deviations(oq)
  expect_equal(outcome(oq, signed(log[log$case == "a test", ])), "incomplete")
  expect_match(log$problem, "^quit: ", all = FALSE)
})

test_that("versions and text survive LibreOffice", {
  skip_if(Sys.which("soffice") == "")
  lib <- install_package(
    "sheet", list(a = "stop(errorCondition('=1+1\\\\n5\" disk'))"),
    fields = list(Version = "1.10"),
    files = list("tests/testthat/test-a.R" = "test_that('=A1', fail())")
  )
  oq <- record("sheet", lib, types = c("examples", "tests"))
  log <- signed(oq_deviations(oq))
  folder <- withr::local_tempdir()
  files <- file.path(folder, c("a.xlsx", "b.csv"))
  for (file in files) draft(oq, file, log)
  for (format in c("xlsx", "csv")) {
    saved <- file.path(folder, format)
    # R's own path for shared libraries would keep it from starting.
    processx::run(env = c("current", LD_LIBRARY_PATH = ""), timeout = 120, "soffice", c(
      paste0("-env:UserInstallation=file://", folder, "/profile"), "--headless",
      "--convert-to", format, "--outdir", saved, files
    ))
    expect_length(dir(saved), 2L)
    for (file in dir(saved, full.names = TRUE)) {
      expect_equal(read_accepted(file), log)
      expect_equal(outcome(oq, file), "qualified")
    }
  }
})
