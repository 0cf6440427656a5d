# oq_record() beside tools::testInstalledPackage().

source("bench/measure.R")

# Returns the package's own running time, which the peer's script prints: it leaves out R's start
# and the extraction of the examples.
peer <- function(package) {
  out <- tempfile()
  dir.create(out)
  suppressMessages(tools::testInstalledPackage(package, outDir = out, types = "examples"))
  line <- grep("^Time elapsed", readLines(Sys.glob(file.path(out, "*.Rout"))), value = TRUE)
  scan(text = sub(".*:", "", line), quiet = TRUE)[[3L]]
}
without_trouble <- function(packages) {
  stopifnot(all(record(packages)$results$status %in% c("pass", "skip")))
}

race_set <- function(title, packages) {
  own_times <- own_times_in_pairs <- processor_times <- NULL
  medians <- race(
    title,
    valpack = function() {
      times <- system.time(without_trouble(packages), gcFirst = FALSE)
      processor_times <<- c(processor_times, sum(times[names(times) != "elapsed"]))
    },
    "peer, in a loop" = function() own_times <<- c(own_times, sum(vapply(packages, peer, 0))),
    "peer, mclapply" = function() {
      times <- parallel::mclapply(packages, peer, mc.cores = 2L, mc.preschedule = FALSE)
      own_times_in_pairs <<- c(own_times_in_pairs, sum(unlist(times)))
    }
  )
  limit <- stats::median(own_times) / 2
  share <- 100 * limit / medians[[1L]]
  cat(sprintf("  The limit is %.2f s, and valpack reaches %.0f%%.\n", limit, share))
  slowing <- 100 * (stats::median(own_times_in_pairs / own_times) - 1)
  cat(sprintf("  The packages' own time is %.0f%% longer when both cores are busy.\n", slowing))
  cat(sprintf("  valpack used %.2f s of processor time.\n", stats::median(processor_times)))
}

race_set("Examples of 30 packages", benchmark_packages)
race(
  "Examples of nlme",
  valpack = function() without_trouble("nlme"),
  peer = function() peer("nlme")
)

# A second's work varies by more than a tenth from one round to the next.
rounds <- 5L * rounds
race_set("Examples of 20 small packages", readLines("bench/small-packages.txt"))
race_set("Examples of 20 other small packages", readLines("bench/other-small-packages.txt"))
race(
  "Examples of whisker",
  valpack = function() without_trouble("whisker"),
  peer = function() peer("whisker")
)
