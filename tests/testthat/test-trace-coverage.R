test_that("counts and trace matrices equal covr's on generated programs", {
  skip_if_not_installed("covr", "3.6.1")
  skip_if(utils::packageVersion("covr") > "3.6.1", "Later versions record tests in another shape.")
  withr::local_options(covr.record_tests = TRUE)
  # covr takes any file below the first library for a package's test, as R CMD check's copies are.
  withr::local_libpaths(withr::local_tempdir(), "prefix")
  tests <- "f3(1)\nfor (k in 2:3) f2(k)\nlapply(1:3, f3)\nf1(f2(4))"
  for (seed in 1:25) {
    program <- withr::with_seed(seed, paste(random_program(), collapse = "\n"))
    ours <- code_coverage(program, tests)
    theirs <- covr::code_coverage(program, tests)
    expect_equal(comparable(ours), comparable(theirs), label = paste("seed", seed))
    plain <- code_coverage(program, tests, record_tests = FALSE)
    expect_equal(comparable(plain), comparable(theirs, c("value", "functions")))
    expect_equal(100 * mean(line_coverage(ours)$value > 0), covr::percent_coverage(theirs))
  }
})

test_that("a stack ends with the call of the traced function, and `i` rebuilds the path", {
  source <- c("f <- function(x) {", "x + 1", "}", "g <- function(x) {", "f(x)", "x", "}")
  coverage <- code_coverage(source, c("g(1)", "f(2)"), record_tests = TRUE)
  last_calls <- lapply(attr(coverage, "tests"), function(stack) stack[[length(stack)]])
  expect_equal(unname(last_calls), list(quote(g(1)), quote(f(2))), ignore_attr = TRUE)
  hit <- function(...) matrix(c(...), ncol = 3L, byrow = TRUE)
  expect_equal(
    lapply(unname(coverage), function(element) unname(element$tests)),
    list(hit(1, 2, 2, 2, 1, 1), hit(1, 1, 1), hit(1, 1, 3))
  )
  expect_equal(colnames(coverage[[1L]]$tests), c("test", "depth", "i"))
  expect_null(attr(code_coverage(source, "g(1)"), "tests"))
})

test_that("instrumenting changes no value, visibility or quoted code", {
  source <- c(
    "code_of <- function(x, ...) substitute(x)",
    "forward <- function(...) code_of(...)",
    "quiet <- function(x) if (x) invisible(1) else 2",
    "quoted <- function() {",
    "  local_code <- function(e) deparse(substitute(e))",
    "  list(quote({ 1; 2 }), code_of({ a }), forward(function(x) { x }), y ~ { x },",
    "    local_code({ b }), bquote({ .(1 + 1) }), base::quote({ c }), rlang::expr({ d }),",
    "    transform(data.frame(v = 1), w = { v + 1 }), cbind(1, table({ 'a' })))",
    "}",
    "branches <- function(x) { if (x) NULL else NA }",
    "own_call <- function(f) match.call()",
    "stored <- function() own_call(function(x) { x })"
  )
  observe <- paste(
    "seen$all <- list(lapply(quoted(), deparse), deparse(stored()),",
    "withVisible(quiet(TRUE)), withVisible(quiet(FALSE)), branches(TRUE), branches(FALSE))"
  )
  seen <- new.env()
  eval(parse(text = c(source, observe)), new.env())
  plain <- seen$all
  for (record_tests in c(FALSE, TRUE)) {
    seen$all <- NULL
    coverage <- code_coverage(source, observe, record_tests = record_tests)
    expect_identical(seen$all, plain)
  }
  expect_true(all(vapply(coverage[attr(coverage, "quoted")], `[[`, 0, "value") == 0))
  expect_output(print(coverage), "in quoted code")
})

test_that("code that a function only runs is counted", {
  source <- c(
    "f <- function() {", "local({", "1", "})", "with(list(), {", "2", "})",
    "sapply(1:3, function(x) {", "x", "})", "on.exit({", "4", "})", "}"
  )
  counts <- values_by_line(code_coverage(source, "f()"))
  expect_equal(counts[c("3", "6", "9", "12")], c(1, 1, 3, 1), ignore_attr = TRUE)
})

test_that("branches are found after tabs and other characters than ASCII", {
  source <- c("f <- function(x) {", "\tif (x == '\u00e4')", "1", "else", "2", "}")
  expect_equal(values_by_line(code_coverage(source, "f('a')")), c(`2` = 1, `3` = 0, `5` = 1))
})

test_that("a function is compiled when it is used, also if it calls itself", {
  source <- c("f <- function(x) if (x) g() else f(TRUE)", "g <- function() 1", "h <- function() 2")
  is_compiled <- function(fun) any(startsWith(utils::capture.output(fun), "<bytecode"))
  seen <- new.env()
  coverage <- code_coverage(source, c("f(FALSE)", "seen$is <- c(is_compiled(f), is_compiled(g))"))
  expect_equal(seen$is, c(TRUE, TRUE))
  expect_equal(values_by_line(coverage), c(`1` = 2, `2` = 1, `3` = 0))
})

test_that("forked workers are counted and recorded", {
  source <- c("f <- function(x) {", "x", "}")
  tests <- "parallel::mclapply(1:4, function(x) { f(x) }, mc.cores = 2); f(5)"
  coverage <- code_coverage(source, tests, record_tests = TRUE)
  expect_equal(coverage[[1L]]$value, 5)
  expect_equal(sort(coverage[[1L]]$tests[, "test"]), 1:5)
  last_calls <- vapply(attr(coverage, "tests"), function(stack) deparse(rev(stack)[[1L]]), "")
  expect_equal(unname(last_calls), c(rep("f(x)", 4L), "f(5)"))
})

test_that("a function still works after the trace, after a round trip, and in another process", {
  kept <- new.env(parent = baseenv())
  file <- withr::local_tempfile()
  tests <- "kept$f <- f; environment(f) <- baseenv(); saveRDS(f, file); readRDS(file)(1)"
  for (record_tests in c(FALSE, TRUE)) {
    code_coverage("f <- function(x) { identity({ x + 1 }) }", tests, record_tests = record_tests)
    expect_equal(kept$f(1), 2)
    code <- sprintf("cat(readRDS('%s')(2), isNamespaceLoaded('valpack'))", file)
    expect_equal(r_command("--vanilla", "--no-echo", "-e", code), "3 FALSE")
  }
})

test_that("a failing test is reported, and the later ones run", {
  expect_warning(
    coverage <- code_coverage("f <- function() 1", c("f()", "stop('boom')", "f()")),
    "test.R:2 failed: boom",
    class = "valpack_warning_incomplete"
  )
  expect_equal(coverage[[1L]]$value, 2)
  expect_output(print(coverage), "Incomplete")
})

test_that("recording stops at the limit, and counting does not", {
  expect_warning(
    coverage <- code_coverage("f <- function() 1", "for (i in 1:9) f()", TRUE, max_hits = 4),
    "Recording of tests stopped"
  )
  expect_equal(c(coverage[[1L]]$value, nrow(coverage[[1L]]$tests)), c(9, 4))
  expect_length(attr(coverage, "incomplete"), 1L)
})

test_that("nocov marks leave lines out, and must pair up", {
  source <- c("f <- function() {", "1 # nocov", "# nocov start", "2", "#nocov end", "3", "}")
  expect_equal(values_by_line(code_coverage(source, "f()")), c(`6` = 1))
  expect_error(code_coverage(source[-5L], "f()"), "do not pair up")
})

test_that("files are read as they are saved, and bad input is named", {
  source <- withr::local_tempfile(fileext = ".R")
  writeBin(c(as.raw(c(0xef, 0xbb, 0xbf)), charToRaw("f <- function() {\r\n1\r\n}")), source)
  tests <- withr::local_tempfile(lines = "f()")
  expect_equal(values_by_line(file_coverage(source, tests)), c(`2` = 1))
  expect_error(file_coverage("absent.R", tests), "absent.R", class = "valpack_error")
  expect_error(code_coverage("f <- (", "1"), "is not R code", class = "valpack_error")
  expect_error(code_coverage(1, "1"), "source_code", class = "valpack_error")
  nothing <- code_coverage("x <- 1", "x")
  expect_output(print(nothing), "no R function")
  expect_equal(nrow(as.data.frame(nothing)), 0L)
})

test_that("finalizers may run traced code in the middle of a hit, whenever R collects", {
  source <- c("f <- function(x) {", "g(x)", "}", "g <- function(x) {", "x", "}")
  tests <- c(
    "tidy <- function(env) { seen$finalized <- seen$finalized + 1; g(0) }",
    "old <- gctorture2(200)",
    "for (n in 1:30) { reg.finalizer(new.env(), tidy); for (k in 1:5) f(k) }",
    "gctorture2(old); invisible(gc())"
  )
  withr::defer(gctorture(FALSE))
  seen <- list2env(list(finalized = 0))
  coverage <- code_coverage(source, tests, record_tests = TRUE)
  expect_equal(seen$finalized, 30)
  expect_equal(values_by_line(coverage), c("2" = 150, "5" = 180))
  expect_equal(vapply(unname(coverage), function(site) nrow(site$tests), 0L), c(150L, 180L))
})
