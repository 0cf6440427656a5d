# Compares a script's output with its .Rout.save, by R CMD check's rules, and prints the difference.

compare_output <- function(batch_number, unit_number, job) {
  batch <- read_batch(batch_number)
  saved <- batch$units[[unit_number + 1L]]$private$saved_output
  files <- c(file.path(the$scratch, paste0("output-", job)), file.path(stage_folder(batch), saved))
  trimmed <- vapply(files, without_padding, "")
  difference <- tools::Rdiff(trimmed[[1L]], trimmed[[2L]], useDiff = TRUE, Log = TRUE)
  if (difference$status != 0L) {
    title <- sprintf("\n[Where this output (<) differs from %s (>)]", saved)
    writeLines(c(title, difference$out), useBytes = TRUE)
  }
  text <- if (difference$status != 0L) shorten(difference$out, message_limit %/% 2L)
  send_account("ended", list(warnings = 0L), difference = text)
}

# R's banner and empty prompts come from how R was started, not from the script.
without_padding <- function(file) {
  lines <- as_utf8(readLines(file))
  lines <- lines[cumsum(startsWith(lines, "> ")) > 0L & !grepl("^> ?$", lines)]
  timing <- which(lines == "> proc.time()")
  if (isTRUE(timing[length(timing)] == length(lines) - 2L)) lines <- utils::head(lines, -3L)
  trimmed <- tempfile()
  writeLines(lines, trimmed, useBytes = TRUE)
  trimmed
}
