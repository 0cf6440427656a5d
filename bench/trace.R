# Coverage beside covr, the memory of a long trace, and oq_trace() beside oq_record().

source("bench/measure.R")
source("bench/debian-sources.R")

programs <- list(
  calls = list(
    source = "fib <- function(n) {\n if (n < 2) {\n return(n)\n }\n fib(n - 1) + fib(n - 2)\n}",
    small = "fib(20)", large = "fib(26)"
  ),
  loops = list(
    source = paste(
      "total <- function(n) {\n sum <- 0\n for (i in seq_len(n)) {",
      "if (i %% 3 == 0) {\n sum <- sum + i\n } else {\n sum <- sum - 1\n }\n }\n sum\n}",
      sep = "\n"
    ),
    small = "total(2e4)", large = "total(4e5)"
  )
)

race_program <- function(kind, size, record_tests) {
  source <- programs[[kind]]$source
  test <- programs[[kind]][[size]]
  withr::local_options(covr.record_tests = record_tests)
  counts <- function(coverage) sort(vapply(coverage, `[[`, 0, "value", USE.NAMES = FALSE))
  expected <- counts(valpack::code_coverage(source, test))
  race(
    sprintf("%s, %d hits, record_tests = %s", kind, sum(expected), record_tests),
    valpack = function() valpack::code_coverage(source, test),
    covr = function() stopifnot(counts(covr::code_coverage(source, test)) == expected)
  )
}

# In a new process, so that the peak is this trace's own. Linux only.
long_trace <- function(hits) {
  measured <- callr::r(args = list(programs$loops$source, hits / 2), function(source, turns) {
    base::source("bench/measure.R")
    cover <- valpack::code_coverage
    before <- peak_mb()
    time <- system.time(cover(source, sprintf("total(%d)", turns), record_tests = TRUE))
    c(time[["elapsed"]], peak_mb() - before)
  })
  cat(sprintf("  %8d hits: %.1f s, %.0f MB\n", hits, measured[[1L]], measured[[2L]]))
}

# Neither tool's loading is timed.
invisible(c(valpack::code_coverage("f <- 1", "f"), covr::code_coverage("f <- 1", "f")))
for (record_tests in c(FALSE, TRUE)) {
  for (kind in names(programs)) {
    for (size in c("small", "large")) race_program(kind, size, record_tests)
  }
}

files <- vapply(programs$calls, function(code) {
  writeLines(code, file <- tempfile(fileext = ".R"))
  file
}, "")
for (size in c("small", "large")) {
  race(
    paste("file_coverage(), calls,", size),
    valpack = function() valpack::file_coverage(files[["source"]], files[[size]]),
    covr = function() covr::file_coverage(files[["source"]], files[[size]])
  )
}

cat("\nA long trace\n")
for (hits in c(2.5e6, 5e6, 1e7)) long_trace(hits)

for (package in readLines("bench/coverage.txt")) {
  folder <- upstream_source(package)
  race(
    paste("Coverage of the tests of", package),
    valpack = function() valpack::package_coverage(folder, jobs = 2, quiet = TRUE),
    covr = function() covr::package_coverage(folder)
  )
}

race(
  "Examples of 30 packages",
  "oq_record()" = function() record(benchmark_packages),
  "oq_trace()" = function() {
    trace <- valpack::oq_trace(benchmark_packages, jobs = 2, quiet = TRUE)
    if (nrow(trace$differences)) print(trace$differences)
  }
)
