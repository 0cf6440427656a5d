# Shared by the benchmarks. Run them from the root of the checkout, with `make bench`.

rounds <- as.integer(Sys.getenv("ROUNDS", "3"))
benchmark_packages <- readLines("bench/packages.txt")

seconds <- function(code) system.time(code)[["elapsed"]]

# Times each contender once a round, in turn, so that a noisy machine affects them alike.
race <- function(title, ...) {
  contenders <- list(...)
  times <- replicate(rounds, vapply(contenders, function(run) seconds(run()), 0))
  medians <- apply(times, 1L, stats::median)
  cat("\n", title, "\n", sep = "")
  cat(sprintf(
    "  %-18s %7.2f s (%.2f to %.2f)  %5.2fx\n",
    names(medians), medians, apply(times, 1L, min), apply(times, 1L, max), medians / medians[[1L]]
  ), sep = "")
  invisible(medians)
}

record <- function(packages, ..., network = FALSE) {
  valpack::oq_record(packages, jobs = 2, network = network, dir = tempfile(), quiet = TRUE, ...)
}

# This process's peak memory so far. Linux only.
peak_mb <- function() {
  line <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("\\D", "", line)) / 1024
}
