# Back in the first process: what happened, as a `kind`, a `text` and the `details` to compare.
outcome_of <- function(seen) {
  outcome <- function(kind, text, details = NULL) list(kind = kind, text = text, details = details)
  error <- if (!isTRUE(seen$ended) && seen$status == 1L) c(seen$error, seen$unhandled)
  if (isTRUE(seen$handler_left_on) || seen$status != 0L) error <- c(seen$survived, error)
  if (seen$timed_out) {
    outcome("timeout", "it was still running at the time limit")
  } else if (length(seen$failures)) {
    outcome("assertion", paste("a test failed:", seen$failures[[1L]]), seen$failures[[1L]])
  } else if (!isTRUE(seen$exited)) {
    signal <- signal_name(seen$status %% 128L)
    kind <- if (signal %in% c("SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE")) "crash" else "killed"
    outcome(kind, paste("R was ended by", signal), signal)
  } else if (length(error)) {
    outcome("error", paste("an error:", error[[1L]]), error[[1L]])
  } else if (seen$status != 0L) {
    text <- sprintf("R ended with status %d.", seen$status)
    outcome("exit_status", text, text)
  } else if (!isTRUE(seen$ended) && !seen$unit$ends_in_quit) {
    outcome("quit", "R ended with status 0 before the last expression")
  } else if (!is.na(seen$unit$file) && is.null(seen$checks)) {
    outcome("unchecked", "the driver ran to its end, and the file checked nothing")
  } else {
    outcome("completed", "it ran to its end without a failure")
  }
}

signal_name <- function(number) {
  bus <- if (Sys.info()[["sysname"]] == "Linux") 7L else 10L
  numbers <- c(
    SIGHUP = 1L, SIGILL = 4L, SIGABRT = 6L, SIGBUS = bus, SIGFPE = 8L, SIGKILL = 9L, SIGSEGV = 11L,
    SIGTERM = 15L
  )
  c(names(numbers)[numbers == number], paste("signal", number))[[1L]]
}

# The kinds of outcome that bear out each recorded reason. This script does not watch guards or
# compare saved output, so for those it can only show that the code still does not fail.
kinds_for <- function(reason) {
  switch(reason,
    completed = , output_differs = , partial = "completed",
    guard = , no_assertions = c("completed", "unchecked"),
    missing_suggests = c("completed", "unchecked", "error", "assertion", "quit"),
    error = , assertion = , network = c("error", "assertion"),
    load_error = c("error", "crash", "exit_status", "quit"),
    exit_status = , crash = , killed = , quit = , timeout = reason
  )
}

# Temporary paths, addresses, stack sizes, colours and line breaks differ from run to run.
steady_text <- function(text) {
  text <- iconv(enc2utf8(text), "UTF-8", "ASCII", sub = "byte")
  changing <- "\033\\[[0-9;]*m|[^ '\"]*/(Rtmp|file[0-9a-f]{6})[^ '\"]*|0x[0-9a-f]+|usage +[0-9]+"
  gsub("[[:space:]]+", "", gsub(changing, "", text))
}

report <- function(manifest, seen, alone) {
  recorded <- manifest$recorded
  expected <- manifest$expected
  now <- outcome_of(seen)
  kinds <- kinds_for(expected$reason)
  # A record cuts long messages.
  has_same_text <- is.null(now$details) ||
    grepl(substr(steady_text(now$details), 1L, 500L), steady_text(expected$message), fixed = TRUE)
  alone <- if (!is.null(alone)) outcome_of(alone)
  is_same_kind <- now$kind %in% kinds && (is.null(alone) || alone$kind %in% kinds_for("guard"))
  recurs <- if (is.null(kinds)) NA else is_same_kind && has_same_text
  verdict <- if (is.na(recurs)) {
    "The record has no outcome of the unit's own to compare with."
  } else if (recurs) {
    "The recorded outcome recurs."
  } else if (is_same_kind) {
    "The recorded outcome does not recur exactly: it is of the same kind, but its text differs."
  } else {
    "The recorded outcome does not recur."
  }
  unwatched <- c("partial", "guard", "missing_suggests", "output_differs")
  lines <- c(
    sprintf("Recorded: %s (%s): %s", recorded$status, recorded$reason, recorded$message),
    paste("Now:", now$text),
    if (!is.null(alone)) paste("Alone:", alone$text),
    if (expected$reason %in% unwatched) "Not checked: guards, skips and saved output.",
    verdict
  )
  writeLines(iconv(enc2utf8(lines), "UTF-8", "", sub = "byte"))
  invisible(recurs)
}
