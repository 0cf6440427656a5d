# What running a unit in R CMD check's way can show.

time_limit <- 1800

# `outcome` is "ran", "empty", "unclear" (one of those), "error", "quit", "timeout" or "not_run".
# `passed` is whether a framework counted a passed assertion beside the errors.
finding <- function(outcome, errors = character(), passed = FALSE) {
  list(outcome = outcome, errors = errors, passed = passed)
}

# What R wrote after the last line of code that it echoed.
last_words <- function(file) {
  lines <- iconv(readLines(file, warn = FALSE), "UTF-8", "UTF-8", sub = "byte")
  paste(utils::tail(lines[-seq_len(max(1L, grep("^[>+] ", lines)))], 40L), collapse = "\n")
}
