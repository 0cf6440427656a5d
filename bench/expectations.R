# The cost of one expectation, and how the time grows with results and with output.

source("bench/measure.R")
library(valpack)

calls <- 20000L
race(
  sprintf("%d calls (E() may take 3 times as long)", calls),
  "capture.output()" = function() for (call in seq_len(calls)) capture.output(sqrt(4)),
  "E()" = function() for (call in seq_len(calls)) E(sqrt(4), 2)
)

# Linear time shows as 1x, 2x and 4x. Each run has a new process, since the heap that one leaves
# behind changes how often R collects garbage in the next.
growth <- function(title, sizes, prepare, run) {
  contenders <- lapply(sizes, function(size) {
    input <- prepare(size)
    function() stopifnot(callr::r(run, list(input)) == size)
  })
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
growth("Results gathered by run_expectations()", counts, write_expectations, function(folder) {
  sum(summary(valpack::run_expectations(folder, recursive = TRUE))$match == "pass")
})

growth("Results recorded by oq_record()", counts, write_expectations, function(folder) {
  oq <- valpack::oq_record(
    "stats",
    types = "expectations", expectations = folder, jobs = 2, dir = tempfile()
  )
  sum(oq$cases$status == "pass")
})

growth("Megabytes of output, in lines of 50 bytes", c(12.5, 25, 50), identity, function(megabytes) {
  line <- strrep("x", 49L)
  seen <- valpack::R(for (index in seq_len(megabytes * 2e4)) cat(line, "\n", sep = ""))
  nchar(seen$sides$stdout, "bytes") / 1e6
})

quietly <- function(code) utils::capture.output(try(code, silent = TRUE))

cat("\nSeconds for the comparers, by the length of the value or of the output\n")
print(round(digits = 3L, vapply(c("1" = 1, "1e6" = 1e6, "1e7" = 1e7), function(size) {
  numbers <- stats::runif(size)
  nearly <- numbers + 1e-12
  text <- list(stdout = strrep("x", size))
  c(
    "identical()" = seconds(E(numbers, P(numbers + 0))),
    "within_tolerance()" = seconds(E(numbers, nearly, value_comparer = within_tolerance(1e-9))),
    "ignore_differences()" = seconds(E(numbers, nearly, value_comparer = ignore_differences)),
    "sides_similar()" = seconds(stopifnot(sides_similar(text, text))),
    "effect_like()" = seconds(E(cat(text$stdout), P(stdout = effect_like(pattern = "x$")))),
    "failstop()" = seconds(quietly(E(numbers, nearly, postprocessor = failstop)))
  )
}, double(6L))))
