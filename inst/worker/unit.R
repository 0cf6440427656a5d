# The life of one unit: from handing its code to R to the account of what happened.

begin_unit <- function(unit) {
  the$unit <- list2env(list(
    source = unit$private, warnings = 0L, expressions_done = 0L,
    true_guards = integer(), false_guards = integer(),
    not_found = character(), just_not_found = character(), earlier_error_text = geterrmessage()
  ))
  if (!is.null(unit$group)) the$unit$state_before <- process_state()
  add_unwatched_guards(unit$private$foregone_guards)
  watch_names_in(unit$private$code)
  # Attaching the package, and the worker's own use of it between units, reach nothing.
  take_counts()
  for (guard in unit$guards) watch_guard(guard$id)
  send("started")
}

# The blank line ends a scan() that is still reading the script.
run_at_top_level <- function(unit) {
  write_lines(c(unit$private$code, "", next_call), "script.R")
  begin_unit(unit)
  the$unit$has_marks <- length(unit$guards) > 0L
  if (!unit$driven && the$batch$type %in% c("examples", "tests")) begin_results(is_echoed = TRUE)
  options(echo = TRUE)
}

end_unit <- function() {
  if (is.null(the$unit)) return()
  end_last_part()
  note_unseen_error(the$unit)
  handler_left_on <- goes_on_after_errors()
  options(echo = FALSE, error = NULL)
  if (catches_script_errors()) options(catch.script.errors = FALSE)
  for (diversion in seq_len(sink.number())) sink()
  sink(type = "message")
  if (!isTRUE(the$unit$source$is_compared)) print_cases(the$unit$cases)
  report_unit(
    "ended",
    handler_left_on = handler_left_on, package_attached = is_package_attached(),
    has_leftovers = has_left_something(the$unit$state_before)
  )
}

end_last_part <- function() if (is.null(the$unit$stretch)) end_part() else begin_stretch(NULL)

report_exit <- function(state) {
  unit <- the$unit
  if (is.null(unit) || is_forked()) return()
  end_last_part()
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
  uses <- if (is_watching()) uses_of(unit)
  save_attempts_trace(uses)
  save_results(unit)
  send_account(event, unit, reach_to_report(uses), ...)
}

# The engine refuses an account that lacks a field, so all are named here.
send_account <- function(event, unit, reach, handler_left_on, package_attached = FALSE,
                         has_leftovers = FALSE, final_quit = FALSE, last_error = NULL) {
  send(
    event,
    error = unit$error, handled_error = unit$handled_error, warnings = unit$warnings,
    cases = cases_to_report(unit$cases), used = as.list(newly_used()), reach = reach,
    calls = reach_to_report(calls_of(unit)), chunks = unit$chunks,
    unwatched_guards = as.list(unit$unwatched_guards),
    true_guards = as.list(unit$true_guards), false_guards = as.list(unit$false_guards),
    not_found = as.list(unit$not_found), just_not_found = as.list(unit$just_not_found),
    not_found_at_load = as.list(the$not_found_at_load),
    handler_left_on = handler_left_on, package_attached = package_attached,
    has_leftovers = has_leftovers, final_quit = final_quit, last_error = last_error
  )
}
