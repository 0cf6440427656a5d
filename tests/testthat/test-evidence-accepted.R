outcome <- function(accepted, oq = mixed_record()) attr(summary(oq, accepted = accepted), "outcome")

test_that("a known failure changes the conclusion, for its version only", {
  expect_equal(outcome(NULL), "failures")
  expect_equal(outcome(known_failure), "qualified")
  expect_equal(outcome(transform(known_failure, version = "0.9")), "failures")

  entries <- rbind(
    known_failure,
    transform(known_failure, version = "0.9"), transform(known_failure, unit = "good")
  )
  applied <- conclude(mixed_record(), entries)$accepted
  expect_equal(applied$state, c("used", "lapsed", "unused"))
  expect_equal(oq_read(bundle_of(mixed_record(), entries))$results, mixed_record()$results)
})

test_that("a package with nothing executed is incomplete, unless that is accepted", {
  oq <- record("whisker", max_topics = 1)
  expect_equal(outcome(NULL, oq), "incomplete")
  entry <- transform(
    known_failure,
    package = "whisker", version = oq$details$version, unit = "(nothing executed)"
  )
  expect_equal(outcome(entry, oq), "qualified")
})

csv_of <- function(...) {
  file <- tempfile(fileext = ".csv")
  writeBin(charToRaw(enc2utf8(paste0(...))), file)
  file
}

test_that("a CSV as spreadsheets save it reads like a clean one", {
  reason <- "\"Not used, in \"\"any\"\" study; ge\u00e4ndert\""
  files <- c(
    csv_of("package,version,type,unit,justification,by\nmixed,1.0,examples,bad,", reason, ",QA"),
    csv_of(
      "\ufeffsep=;\r\nKnown failures, 2027;;;;;;\r\n;;;;;;\r\n",
      "Package; Version ;TYPE;Unit;Justification;By;\r\n",
      "mixed\u00a0;1.0;Examples;bad;", reason, ";QA;\r\n;;;;;;\r\n"
    ),
    csv_of(
      "by\tticket\tunit\tpackage\tversion\ttype\tjustification\r\r",
      "QA\t#1\tbad\tmixed\t1.0\texamples\t", reason, "\r"
    )
  )
  for (file in files) expect_equal(read_accepted(file), tibble::as_tibble(known_failure))
})

test_that("a CSV that is ambiguous or damaged gets a message that names the cause", {
  header <- "package,version,type,unit,justification,by\n"
  refused <- function(file, cause) {
    expect_error(read_accepted(file), cause, class = "valpack_error_accepted")
  }
  refused(csv_of(header, "mixed,1,examples,bad,why,QA"), "a number or a date")
  refused(csv_of(header, "mixed,1.0,examples,bad,,QA"), "justification")
  refused(csv_of(header, "mixed,1.0,examples,bad,why, and more,QA"), "double quotes")
  refused(csv_of(header, "mixed,1.0,examples,bad,\"why,QA\n"), "Cannot read")
  refused(csv_of("package,version,type,unit,by\n"), "no column justification")
  refused(csv_of("mixed,1.0,examples,bad,why,QA"), "no header")
  latin1 <- tempfile()
  writeBin(c(charToRaw(header), as.raw(0xe4)), latin1)
  refused(latin1, "UTF-8")
})
