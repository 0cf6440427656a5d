# What confining and watching the children costs.

source("bench/measure.R")

under <- function(protection, network) {
  function() {
    Sys.setenv(VALPACK_PROTECTION = protection)
    oq <- suppressWarnings(record(benchmark_packages, network = network))
    stopifnot(oq$session$protection == protection, oq$results$status %in% c("pass", "skip"))
  }
}

# A difference of a few percent takes more rounds to see.
rounds <- 3L * rounds
race(
  "Examples of 30 packages",
  "no isolation" = under("none", network = TRUE),
  "the default" = under("namespaces", network = TRUE),
  "network = FALSE" = under("namespaces", network = FALSE)
)
