# Keeps what each top-level expression gives: its output, its warnings and its values.

most_warnings <- 20L

prepare_results <- function(batch) {
  load_probe()
  watch_secrets(names(batch$env)[batch$env == "<masked>"])
  watch_readers()
  the$keeps_results <- TRUE
}

# `is_echoed` says that R prints the code and its output at the top level.
begin_results <- function(is_echoed) {
  if (!isTRUE(the$keeps_results)) return()
  the$unit$results <- new.env()
  the$unit$results$is_echoed <- is_echoed
  take_readings()
  .Call(probe$begin_results, if (is_echoed) file.path(the$home, "output"), globalenv())
}

# This does not dispatch conditionMessage().
note_condition <- function(condition) {
  results <- the$unit$results
  text <- if (is.list(condition)) .subset2(condition, "message")
  if (is.null(results) || !is.character(text)) return()
  if (is_loading() || inherits(condition, "packageStartupMessage")) {
    results$greetings <- c(results$greetings, unclass(text))
  } else if (inherits(condition, "warning") && length(results$warnings) < most_warnings) {
    results$warnings <- c(results$warnings, unclass(text))
  }
}

# `value` is looked at only if it is visible.
note_result <- function(code, is_visible, value, env = globalenv(), printed = NULL) {
  results <- the$unit$results
  if (is.null(results) || is_forked()) return()
  readings <- take_readings()
  # Without the attributes, which would tell code with source references from the same code without.
  text <- .Internal(deparse(code, 500L, TRUE, 65L, -1L))
  seen <- list(text, printed, results$warnings, readings$clock, readings$machine, readings$secret)
  results$warnings <- NULL
  .Call(probe$note_result, code, env, is_visible, if (is_visible) value, seen)
}

note_top_level_result <- function(unit, code, is_visible) {
  if (!isTRUE(unit$results$is_echoed)) return()
  # Compiled code may have printed into the buffer.
  .Internal(flush(stdout()))
  if (isTRUE(unit$has_marks)) code <- without_marks(code)
  note_result(code, is_visible, baseenv()$.Last.value)
}

save_results <- function(unit) {
  if (is.null(unit$results)) return()
  names <- list(
    temporary = c(tempdir(), basename(tempdir())), process = the$home, work = dirname(the$start),
    scratch = the$scratch, library = c(.libPaths(), .Library), R = R.home()
  )
  .Call(
    probe$save_results, file.path(the$home, "results"), unit$source$code, unit$results$greetings,
    rep(names(names), lengths(names)), unlist(names, use.names = FALSE)
  )
}
