# What unpack_call() adds to a call, and how that grows.

source("bench/measure.R")
source("tests/testthat/helper-packages.R")

# Processor and wall seconds on top of the call itself, as medians.
added <- function(call, ...) {
  time <- function(code) {
    times <- system.time(eval(code, globalenv()))
    c(cpu = times[["user.self"]] + times[["sys.self"]], wall = times[["elapsed"]])
  }
  once <- function(...) {
    dir <- tempfile()
    on.exit(unlink(dir, recursive = TRUE))
    unpacking <- as.call(list(quote(valpack::unpack_call), call, dir, ...))
    time(call("capture.output", unpacking)) - time(call)
  }
  apply(vapply(seq_len(rounds), function(round) once(...), c(cpu = 0, wall = 0)), 1L, stats::median)
}

show <- function(label, times) {
  cat(sprintf("  %-34s %6.2f s processor %6.2f s wall\n", label, times[["cpu"]], times[["wall"]]))
}

cat("\nThe calls of tests/testthat/fixtures/replay-calls.R\n")
times <- list()
for (code in parse("tests/testthat/fixtures/replay-calls.R", keep.source = FALSE)) {
  if (rlang::is_call(code, "<-")) {
    eval(code, globalenv())
  } else if (!inherits(try(eval(code, globalenv()), silent = TRUE), "try-error")) {
    times[[deparse1(code)]] <- added(code)
  }
}
times <- do.call(rbind, times)
show(sprintf("median of %d", nrow(times)), apply(times, 2L, stats::median))
show("90th percentile", apply(times, 2L, stats::quantile, 0.9))
for (row in utils::head(order(-times[, "cpu"]), 3L)) {
  show(strtrim(rownames(times)[[row]], 34L), times[row, ])
}

cat("\nHelpers, each of which calls two others\n")
for (count in c(250L, 500L, 1000L, 2000L, 4000L)) {
  name <- paste0("helpers", count)
  numbers <- seq_len(count)
  step <- function(number) ifelse(number <= count, sprintf("h%d(x + 1)", number), "x")
  code <- paste0("h", numbers, " <- function(x) ", step(2 * numbers), " + ", step(2 * numbers + 1))
  loadNamespace(name, install_package(name, code = code))
  show(count, added(str2lang(paste0(name, "::h1(0)")), max_depth = 20L))
}

cat("\nAn input of numbers\n")
for (megabytes in c(10, 20, 40, 80)) {
  input <- stats::runif(megabytes * 1e6 / 8)
  show(paste(megabytes, "MB"), added(quote(utils::head(input))))
}

cat("\nAn input of small lists\n")
for (count in c(25000L, 50000L, 100000L)) {
  input <- lapply(seq_len(count), function(id) list(id = id, name = "a"))
  show(count, added(quote(utils::head(input))))
}
