object_systems <- list(
  "R/s3.R" = c(
    "area <- function(x) UseMethod('area')",
    "area.square <- function(x) {", "  x$side^2", "}",
    "area.circle <- function(x) {", "  pi * x$r^2", "}",
    "format.square <- function(x, ...) {",
    "  if (x$side > 1)", "    'big'", "  else", "    'small'", "}",
    "each <- Vectorize(function(x) {", "  x", "})",
    "spared <- function() {", "  1 # nocov", "}"
  ),
  "R/s4.R" = c(
    "setClass('Num', representation(x = 'numeric'))",
    "setGeneric('half', function(x) standardGeneric('half'))",
    "setMethod('half', 'Num', function(x) {", "  x@x / 2", "})",
    "setMethod('half', 'character', function(x) {", "  NA_real_", "})",
    "setMethod('length', 'Num', function(x) {", "  7L", "})",
    "setMethod('show', 'Num', function(object) {", "  cat('Num')", "})"
  ),
  "R/r6.R" = c(
    "Tally <- R6::R6Class('Tally',",
    "  public = list(add = function() {", "    private$bump()",
    "  }, reset = function() {", "    0", "  }),",
    "  private = list(n = 0, bump = function() {", "    private$n <- private$n + 1", "  }),",
    "  active = list(total = function() {", "    private$n", "  })", ")"
  ),
  "R/rc.R" = c(
    "Account <- setRefClass('Account', fields = list(sum = 'numeric'), methods = list(",
    "  put = function(x) {", "    sum <<- x",
    "  }, take = function(x) {", "    sum <<- 0", "  }", "))"
  ),
  NAMESPACE = c(
    "import(methods)", "export(area, each, half, Tally, Account, spared)", "exportClasses(Num)",
    "exportMethods(length, show)",
    "S3method(area, square)", "S3method(area, circle)", "S3method(format, square)"
  ),
  "tests/testthat.R" = "testthat::test_check('systems')",
  "tests/testthat/test-s3.R" = a_test(
    "square <- structure(list(side = 2), class = 'square')",
    "expect_equal(area(square), 4)", "expect_equal(format(square), 'big')",
    "expect_equal(each(1:3), 1:3)"
  ),
  "tests/testthat/test-others.R" = a_test(
    "num <- new('Num', x = 4)", "expect_equal(c(half(num), length(num)), c(2, 7))",
    "expect_output(print(num))", "tally <- Tally$new()", "tally$add()",
    "expect_equal(tally$total, 1)", "Account$new()$put(3)"
  )
)

systems_source <- function(files = list()) {
  write_package(
    "systems",
    examples = list(area = "area(structure(list(r = 1), class = 'circle'))"),
    fields = list(Imports = "methods, R6"), files = c(object_systems, files)
  )
}

test_that("coverage equals covr's for each object system, and covr's functions accept it", {
  skip_if_not_installed("covr")
  source <- systems_source()
  before <- library_state(source)
  ours <- package_coverage(source, quiet = TRUE)
  expect_identical(library_state(source), before)
  theirs <- covr::package_coverage(source)

  expect_equal(covr::tally_coverage(ours), covr::tally_coverage(theirs), ignore_attr = TRUE)
  without_parsed_lines <- function(places) sub(":[0-9]+:[0-9]+$", "", places)
  expect_setequal(without_parsed_lines(names(ours)), without_parsed_lines(names(theirs)))
  expect_equal(covr::percent_coverage(ours), covr::percent_coverage(theirs))
  expect_output(print(ours), sprintf("%.2f%% of", covr::percent_coverage(theirs)))
  expect_length(attr(ours, "incomplete"), 0L)

  xml <- withr::local_tempfile()
  covr::to_cobertura(ours, xml)
  expect_match(readLines(xml), "filename=\"R/r6.R\"", all = FALSE)
  skip_if_not_installed("DT")
  page <- file.path(withr::local_tempdir(), "report.html")
  covr::report(ours, page, browse = FALSE)
  expect_match(readLines(page), "private$bump()", fixed = TRUE, all = FALSE)
})

test_that("a failing test marks the result, and is counted once, like those after it", {
  source <- systems_source(list(
    "tests/testthat/test-a.R" = a_test("expect_true(TRUE)"),
    "tests/testthat/test-b.R" = a_test("each(1)", "stop('boom')"),
    "tests/plain.R" = "invisible(parallel::mclapply(1:2, systems::each, mc.cores = 2))"
  ))
  expect_warning(
    coverage <- package_coverage(source, "all", record_tests = TRUE, jobs = 1, quiet = TRUE),
    "test-b.R failed"
  )
  rows <- as.data.frame(coverage)
  expect_equal(rows$value[rows$functions %in% c("area.circle", "each")], c(1, 6))
  hits <- coverage[[which(rows$functions == "each")]]$tests
  expect_equal(nrow(hits), 6L)

  stack <- attr(coverage, "tests")[[coverage[[which(rows$functions == "area.square")]]$tests[[1L]]]]
  calls <- vapply(stack, function(call) deparse(call)[[1L]], "")
  expect_equal(calls[-1L], c("expect_equal(area(square), 4)", "area(square)"))
  expect_match(calls[[1L]], "^test_that")
})

test_that("a package without tests is incomplete, and one that is broken is an error", {
  expect_warning(coverage <- package_coverage(write_package("bare"), quiet = TRUE), "No test suite")
  expect_equal(as.data.frame(coverage)$value, 0)
  broken <- write_package("broken", code = "f <- (")
  expect_error(package_coverage(broken, quiet = TRUE), "unexpected", class = "valpack_error_source")
  unloadable <- write_package("unloadable", code = ".onLoad <- function(...) stop('no licence')")
  expect_error(package_coverage(unloadable, quiet = TRUE), "no licence")
  expect_error(package_coverage(system.file(package = "stats")), "source package")
})

test_that("oq_trace() follows the object systems of an installed package, test by test", {
  lib <- install_sources(systems_source())
  trace <- oq_trace("systems", c("examples", "tests"), lib.loc = lib, quiet = TRUE)
  reached <- stats::setNames(trace$functions$reached, trace$functions[["function"]])
  expect_setequal(names(which(!reached)), c("spared", "half,character-method"))
  expect_true(all(reached[c("Tally", "Account", "each", "area.circle", "length,Num-method")]))

  hits <- trace$hits[trace$hits[["function"]] %in% c("Tally$add", "Tally$bump", "area"), ]
  hits <- hits[order(hits$unit, hits[["function"]]), ]
  expect_equal(
    with(hits, paste(`function`, exported, topic, unit, test, direct, calls)),
    c(
      "area TRUE area area NA TRUE 1",
      "Tally$add FALSE NA testthat/test-others.R a test TRUE 1",
      "Tally$bump FALSE NA testthat/test-others.R a test FALSE 1",
      "area TRUE area testthat/test-s3.R a test TRUE 1"
    )
  )
  expect_output(print(trace), "exports reached: 5 of 6.*systems: spared")
})
