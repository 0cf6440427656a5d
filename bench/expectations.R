# The cost of one expectation, and how the time grows with results and with output.

source("bench/measure.R")
library(valpack)

calls <- 20000L
race(
  sprintf("%d calls (E() may take 3 times as long)", calls),
  "capture.output()" = function() for (call in seq_len(calls)) capture.output(sqrt(4)),
  "E()" = function() for (call in seq_len(calls)) E(sqrt(4), 2)
)

# Linear time shows as 1x, 2x and 4x.
growth <- function(title, sizes, prepare) {
  contenders <- lapply(sizes, prepare)
  names(contenders) <- format(sizes, big.mark = ",", scientific = FALSE)
  do.call(race, c(title, contenders))
}

# Returns a folder of expectations for stats, in one file, no two of them alike.
write_expectations <- function(count) {
  folder <- tempfile()
  dir.create(file.path(folder, "stats"), recursive = TRUE)
  code <- sprintf("E(sqrt(%.0f), %d)", seq_len(count)^2, seq_len(count))
  writeLines(code, file.path(folder, "stats", "roots.R"))
  folder
}

counts <- c(25000L, 50000L, 100000L)
growth("Results gathered by run_expectations(), with their summary", counts, function(count) {
  folder <- write_expectations(count)
  function() {
    rows <- summary(run_expectations(folder, recursive = TRUE))
    stopifnot(sum(rows$match == "pass") == count)
  }
})

growth("Results recorded by oq_record()", counts, function(count) {
  folder <- write_expectations(count)
  function() {
    oq <- record("stats", types = "expectations", expectations = folder)
    stopifnot(sum(oq$cases$status == "pass") == count)
  }
})

growth("Megabytes of output captured, in lines of 50 bytes", c(12.5, 25, 50), function(megabytes) {
  line <- strrep("x", 49L)
  function() {
    seen <- R(for (index in seq_len(megabytes * 2e4)) cat(line, "\n", sep = ""))
    stopifnot(nchar(seen$sides$stdout, "bytes") == megabytes * 1e6)
  }
})
