# How much the calling R grows while one unit prints 500 MB. Linux only.

source("bench/measure.R")
source("tests/testthat/helper-packages.R")

flood <- "block <- rep(strrep('x', 999), 1000); for (i in 1:500) writeLines(block)"
lib <- install_package("flood", examples = list(flood = flood))
before <- peak_mb()
elapsed <- seconds(oq <- record("flood", lib.loc = lib))
stopifnot(oq$results$status == "pass")
cat(sprintf(
  "\nA unit that prints 500 MB\n  %.1f s; the caller's peak memory grew by %.0f MB\n",
  elapsed, peak_mb() - before
))
