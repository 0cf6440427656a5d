# oq_record() beside tools::testInstalledPackage().

source("bench/measure.R")

peer <- function(package) {
  out <- tempfile()
  dir.create(out)
  suppressMessages(tools::testInstalledPackage(package, outDir = out, types = "examples"))
}
without_trouble <- function(packages) {
  stopifnot(all(record(packages)$results$status %in% c("pass", "skip")))
}

race(
  "Examples of 30 packages",
  valpack = function() without_trouble(benchmark_packages),
  "peer, in a loop" = function() lapply(benchmark_packages, peer),
  "peer, mclapply" = function() {
    parallel::mclapply(benchmark_packages, peer, mc.cores = 2L, mc.preschedule = FALSE)
  }
)
race(
  "Examples of nlme",
  valpack = function() without_trouble("nlme"),
  peer = function() peer("nlme")
)
race(
  "Examples of whisker",
  valpack = function() without_trouble("whisker"),
  peer = function() peer("whisker")
)
