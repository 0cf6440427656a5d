# What the worker's reports show, as a `kind`, a `text` and the `details` to compare with the record.
outcome_of <- function(seen) {
  outcome <- function(kind, text, details = NULL) list(kind = kind, text = text, details = details)
  has_ended <- !is.null(seen$ended)
  account <- if (has_ended) seen$ended else seen$exiting
  # A script has a process of its own, which has to end well too.
  status <- if (has_ended && !is.null(seen$unit$group)) 0L else seen$status
  # Code that only demonstrates errors puts its option back, or has them in its saved output.
  is_excused <- status == 0L && (!isTRUE(account$handler_left_on) || length(seen$unit$output_file))
  error <- c(
    account$error$message, if (!is_excused) account$handled_error$message,
    if (status == 1L) account$last_error$message
  )
  problems <- unlist(lapply(account$cases, `[[`, "problems"), recursive = FALSE)
  failures <- Filter(function(problem) problem$kind %in% c("failure", "error"), problems)
  failures <- vapply(failures, `[[`, "", "message")
  passed <- sum(vapply(account$cases, `[[`, 0, "passed"))

  if (seen$timed_out && !has_ended) {
    outcome("timeout", "it was still running at the time limit")
  } else if (is.null(seen$started)) {
    outcome("unstarted", "R ended before it came to the unit")
  } else if (length(failures)) {
    outcome("assertion", paste("a test failed:", failures[[1L]]), failures)
  } else if (is.null(account) || has_ended && status > 128L) {
    signal <- signal_name(status %% 128L)
    is_crash <- signal %in% c("SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE")
    outcome(if (is_crash) "crash" else "killed", paste("R was ended by", signal), signal)
  } else if (length(error)) {
    outcome("error", paste("an error:", error[[1L]]), error[[1L]])
  } else if (status != 0L) {
    text <- sprintf("R ended with status %d.", status)
    outcome("exit_status", text, text)
  } else if (!has_ended && !account$final_quit) {
    outcome("quit", "R ended with status 0 before the last expression")
  } else if (passed == 0 && (seen$unit$driven || !is.null(account$cases))) {
    outcome("unchecked", "it ran to its end, and checked nothing")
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
    guard = , dontrun = , package_unused = , no_assertions = c("completed", "unchecked"),
    missing_suggests = c("completed", "unchecked", "error", "assertion", "quit"),
    error = , assertion = , network = c("error", "assertion"),
    load_error = c("error", "crash", "exit_status", "quit"),
    exit_status = , crash = , killed = , quit = , timeout = reason
  )
}

# Temporary paths, addresses, colours and line breaks differ from run to run.
steady_text <- function(text) {
  text <- iconv(enc2utf8(text), "UTF-8", "ASCII", sub = "byte")
  # Which of R's two limits an endless recursion meets first depends on the watching.
  text <- gsub("(C stack usage|evaluation nested too deeply)[^\n]*", "stack overflow", text)
  changing <- "\033\\[[0-9;]*m|[^ '\"]*/(Rtmp|file[0-9a-f]{6})[^ '\"]*|0x[0-9a-f]+"
  gsub("[[:space:]]+", "", gsub(changing, "", text))
}

# "same", "similar" if only the text differs, or "other".
likeness <- function(outcome, expected) {
  if (!outcome$kind %in% kinds_for(expected$reason)) return("other")
  if (is.null(outcome$details)) return("same")
  # A record cuts long messages.
  starts <- substr(steady_text(outcome$details), 1L, 500L)
  is_quoted <- vapply(starts, grepl, NA, steady_text(expected$message), fixed = TRUE)
  if (any(is_quoted)) "same" else "similar"
}

# `in_order` is NULL if the unit did not have to run after its predecessors.
report <- function(manifest, alone, in_order) {
  recorded <- manifest$recorded
  expected <- manifest$expected
  now <- if (is.null(in_order)) alone else in_order
  found <- likeness(now, expected)
  if (recorded$reason == "inconsistent" && !alone$kind %in% kinds_for("guard")) found <- "other"
  if (is.null(kinds_for(expected$reason))) found <- "unknown"
  unwatched <- c("partial", "guard", "missing_suggests", "output_differs", "package_unused")
  lines <- c(
    sprintf("Recorded: %s (%s): %s", recorded$status, recorded$reason, recorded$message),
    if (!is.null(in_order)) paste("Alone:", alone$text),
    paste(if (is.null(in_order)) "Now:" else "After the earlier units:", now$text),
    if (expected$reason %in% unwatched) "Not checked: guards, skips and saved output.",
    switch(found,
      same = "The recorded outcome recurs.",
      similar = "The recorded outcome does not recur exactly: only the text differs.",
      other = "The recorded outcome does not recur.",
      unknown = "The record has no outcome of the unit's own to compare with."
    )
  )
  writeLines(iconv(enc2utf8(lines), "UTF-8", "", sub = "byte"))
  invisible(if (found == "unknown") NA else found == "same")
}
