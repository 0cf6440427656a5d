# Each interface shows the title and the remedy, and ends with the exit status.
expect_everywhere <- function(oq, accepted, title, status, remedy = title) {
  file <- NULL
  if (!is.null(accepted)) {
    suppressMessages(oq_deviations(oq, file <- tempfile(fileext = ".xlsx"), accepted))
  }
  bundle <- bundle_of(oq, accepted)
  shell <- valpack("resume", oq$session$dir, if (!is.null(file)) c("--accepted", file))
  page <- function(html) xml2::xml_text(xml2::read_html(html))
  knitted <- knitr::knit_print(oq, options = list(valpack.accepted = accepted))
  shown <- list(
    print = capture.output(print(oq, accepted = accepted)),
    summary = capture.output(print(summary(oq, accepted = accepted))),
    knitr = page(paste("<p>", knitted)),
    shell = shell$stdout,
    report = page(file.path(bundle, "report.html")),
    bundle = capture.output(print(summary(oq_read(bundle))))
  )
  if (status == 0L) {
    testthat::expect_success(expect_oq(oq, accepted = accepted))
  } else {
    shown$expect_oq <- tryCatch(expect_oq(oq, accepted = accepted), error = conditionMessage)
  }
  says <- function(lines) all(vapply(c(title, remedy), grepl, NA, toString(lines), fixed = TRUE))
  testthat::expect_equal(names(Filter(Negate(says), shown)), character())
  testthat::expect_equal(shell$status, status)
}

test_that("every interface shows the same conclusion", {
  lib <- install_package(
    "cases", list(a = "twice(1)", b = "stop('wrong')"),
    fields = list(Suggests = "absentpkg"),
    files = list("tests/testthat/test-a.R" = c(
      a_test("expect_true(TRUE)"), rep(a_test("skip_if_not_installed('absentpkg')"), 2)
    ))
  )
  oq <- record("cases", lib, types = c("examples", "tests"))
  log <- signed(oq_deviations(oq))
  remedy <- "Install absentpkg to run 2 more tests of cases."
  expect_everywhere(oq, NULL, "Not qualified: 1 failure", 1L, remedy)
  expect_everywhere(oq, log[log$unit == "b", ], "Incomplete: 1 gap", 2L, remedy)
  expect_everywhere(oq, log, "Qualified, with 2 accepted deviations", 0L)
})

test_that("real runs have their gaps", {
  lib <- install_package("saved", list(a = "twice(1)", b = "twice(2)"), files = list(
    "tests/a.R" = "twice(1)", "tests/a.Rout.save" = c("> twice(1)", "[1] 3", "> ")
  ))
  install_package("bare", list(a = "twice(1)"), lib = lib)
  folder <- write_files(tempfile(), list(
    "saved/a.R" = "E(twice(1), bad = 2)", "saved/b.R" = "E(list()$typo, list()$typo)",
    "bear/a.R" = "E(1, 1)"
  ))
  types <- c("examples", "tests", "expectations")
  log <- oq_deviations(
    record(c("saved", "bare"), lib, types = types, max_topics = 1, expectations = folder)
  )
  expect_equal(paste(log$package, sub(":.*", "", log$problem)), c(
    "bear stray folder", "saved topics left out", "saved output differs", "saved bad outcome",
    "saved unchecked expectations", "bare no tests"
  ))
  expect_equal(log$remedy[[1L]], "Rename the folder of expectations bear to bare.")
})

test_that("a source without tests is no gap, and skips still show their remedy", {
  source <- write_package("bare", list(a = "twice(1)", b = "\\donttest{twice(2)}"))
  oq <- record("bare", install_sources(source), types = c("examples", "tests"), sources = source)
  expect_output(print(oq), "Qualified.*Set `donttest = TRUE` to run more code in 1 example of bare")

  oq <- record_tests(list("testthat/test-a.R" = c(a_test("succeed()"), a_test("skip_on_cran()"))))
  expect_output(print(oq), "Qualified.*Set `not_cran = TRUE` to run 1 more test of cases")
})
