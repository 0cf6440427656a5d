# The life of one unit: from handing its code to R to the account of what happened.

begin_unit <- function(unit) {
  the$unit <- list2env(list(
    source = unit$private, warnings = 0L, expressions_done = 0L,
    true_guards = integer(), false_guards = integer(),
    not_found = character(), just_not_found = character(), earlier_error_text = geterrmessage()
  ))
  drop_stray_entries()
  for (guard in unit$guards) watch_guard(guard$id)
  send("started")
}

# The blank line ends a scan() that is still reading the script.
run_at_top_level <- function(unit) {
  write_lines(c(unit$private$code, "", next_call), "script.R")
  begin_unit(unit)
  options(echo = TRUE)
}

end_unit <- function() {
  if (is.null(the$unit)) return()
  note_unseen_error(the$unit)
  handler_left_on <- goes_on_after_errors()
  options(echo = FALSE, error = NULL)
  if (catches_script_errors()) options(catch.script.errors = FALSE)
  for (diversion in seq_len(sink.number())) sink()
  sink(type = "message")
  if (!isTRUE(the$unit$source$is_compared)) print_cases(the$unit$cases)
  report_unit("ended", handler_left_on = handler_left_on, package_attached = is_package_attached())
}

report_exit <- function(state) {
  unit <- the$unit
  if (is.null(unit) || is_forked()) return()
  is_last <- identical(unit$expressions_done + 1L, unit$source$expressions)
  final_quit <- is_last && unit$source$ends_in_quit
  report_unit(
    "exiting",
    final_quit = final_quit, last_error = halting_error(unit),
    handler_left_on = goes_on_after_errors()
  )
  # The engine looks at the process before it lets it go.
  receive()
}

report_unit <- function(event, ...) {
  unit <- the$unit
  on.exit(the$unit <- NULL)
  save_attempts_trace()
  send_account(event, unit, used = newly_used(), ...)
}

# The engine refuses an account that lacks a field, so all are named here.
send_account <- function(event, unit, used = NULL, handler_left_on = FALSE,
                         package_attached = FALSE, final_quit = FALSE, last_error = NULL,
                         difference = NULL) {
  send(
    event,
    error = unit$error, handled_error = unit$handled_error, warnings = unit$warnings,
    cases = cases_to_report(unit$cases), used = as.list(used),
    true_guards = as.list(unit$true_guards), false_guards = as.list(unit$false_guards),
    not_found = as.list(unit$not_found), just_not_found = as.list(unit$just_not_found),
    not_found_at_load = as.list(the$not_found_at_load),
    handler_left_on = handler_left_on, package_attached = package_attached,
    final_quit = final_quit, last_error = last_error, difference = difference
  )
}

# `if (.valpack_if_1 <<- condition)` shows us the value without adding a call frame.
watch_guard <- function(id) {
  name <- paste0(guard_prefix, id)
  note <- function(value) {
    if (missing(value) || is.null(the$unit)) return(NULL)
    is_true <- tryCatch(if (value) TRUE else FALSE, condition = function(invalid) FALSE)
    seen <- if (is_true) "true_guards" else "false_guards"
    the$unit[[seen]] <- union(the$unit[[seen]], id)
  }
  if (!exists(name, .AutoloadEnv, inherits = FALSE)) makeActiveBinding(name, note, .AutoloadEnv)
}
