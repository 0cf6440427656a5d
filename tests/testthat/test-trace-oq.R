test_that("calls are direct if the unit made them, also through lapply() and lazy arguments", {
  lib <- install_package(
    "calls",
    code = c("inner <- function(x) x", "outer <- function(x) lapply(x, inner)", "idle <- 1"),
    examples = list(a = "outer(inner(1:3))", b = "lapply(1:2, inner)")
  )
  trace <- oq_trace("calls", lib.loc = lib, quiet = TRUE)
  expect_equal(
    with(trace$hits, paste(unit, `function`, direct, calls)),
    c("a inner TRUE 1", "a inner FALSE 3", "a outer TRUE 1", "b inner TRUE 2")
  )
  expect_equal(trace$functions$units, c(NA, 2L, 1L))
  expect_equal(trace$functions$note[[1L]], "It is not a function.")
})

test_that("a damaged index of topics is reported, and the calls are still counted", {
  lib <- install_package("cases", list(twice = "twice(1)"))
  index <- file.path(lib, "cases", "help", "aliases.rds")
  writeLines("damaged", index)
  expect_warning(
    trace <- oq_trace("cases", lib.loc = lib, quiet = TRUE), "aliases.rds",
    class = "valpack_warning_damaged"
  )
  expect_equal(as.list(trace$hits[c("topic", "calls")]), list(topic = NA_character_, calls = 1))
  unlink(index)
  expect_silent(oq_trace("cases", lib.loc = lib, quiet = TRUE))
})

test_that("compiled functions look and act the same, in packages that are loaded from the start", {
  oq <- record(c("whisker", "stats"), max_topics = 6)
  trace <- oq_trace(c("whisker", "stats"), max_topics = 6, reuse = oq, quiet = TRUE)
  expect_equal(trace$units$status, oq$results$status)
  expect_equal(nrow(trace$differences), 0L)
  expect_true(all(c("AIC", "whisker.render") %in% trace$hits[["function"]]))
})

test_that("functions that compiled code holds outlive their replacement", {
  trace <- oq_trace("rlang", quiet = TRUE)
  expect_equal(with(trace$units, status[unit %in% c("dyn-dots", "englue")]), c("pass", "pass"))
  expect_true("englue" %in% trace$hits[["function"]])
})

test_that("a unit that behaves differently when traced is reported", {
  is_traced <- "!is.null(environment(.valpack_next)$the$trace)"
  lib <- install_package("vain", examples = list(
    always = "stop('always')", mirror = sprintf("stopifnot(twice(1) == 2, !%s)", is_traced)
  ))
  trace <- oq_trace("vain", lib.loc = lib, quiet = TRUE)
  expect_equal(
    with(trace$differences, c(unit, traced, untraced)),
    c("mirror", "harness (inconsistent)", "pass (completed)")
  )
  expect_output(print(trace), "Different when traced")
})

test_that("a package without R code, or without examples, has its rows", {
  lib <- c(install_package("unused"), .libPaths())
  trace <- oq_trace(c("datasets", "unused"), lib.loc = lib, max_topics = 1, quiet = TRUE)
  expect_equal(trace$functions$note, c("The package has no R code.", NA))
  expect_equal(trace$functions$reached, c(NA, FALSE))
  expect_equal(nrow(trace$hits), 0L)
  expect_false("(attach)" %in% trace$units$unit)
  oq <- record("unused", lib)
  expect_equal(nrow(oq_trace("unused", lib.loc = lib, reuse = oq, quiet = TRUE)$differences), 0L)
})

test_that("a bundle files the trace of its own packages only", {
  code <- c("twice <- function(x) 2 * x", "`never<b>` <- function() 1")
  lib <- install_package("filed", list(a = "twice(1)"), code)
  oq <- record("filed", lib)
  trace <- oq_trace("filed", lib.loc = lib, quiet = TRUE)
  bundle <- bundle_of(oq, trace = trace)
  hits <- utils::read.csv(file.path(bundle, "trace-hits.csv"), check.names = FALSE)
  expect_equal(hits[c("function", "unit", "calls")], as.data.frame(trace$hits[c(2L, 6L, 9L)]))
  report <- xml2::read_html(file.path(bundle, "report.html"))
  cells <- xml2::xml_text(xml2::xml_find_all(report, "//section[@id='trace']//td"))
  expect_equal(cells, c("filed", "1 of 2", "never<b>", "filed::twice", "directly", "a"))
  expect_message(oq_verify(bundle), "matches") |> suppressMessages()

  install_package("filed", list(a = "twice(2)"), lib = lib)
  expect_error(bundle_of(record("filed", lib), trace = trace), "another build")
})
