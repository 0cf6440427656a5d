# Watches R's real top level for errors, and keeps R alive after one.
#
# Without options(error), R halts on any jump to its top level, so an unforeseen jump can never
# pass for success. The option is therefore set only once an error is on its way there.

watch_top_level <- function() {
  if (!any(vapply(globalCallingHandlers(), identical, NA, on_condition))) {
    globalCallingHandlers(condition = on_condition)
  }
  if (!"valpack" %in% getTaskCallbackNames()) addTaskCallback(after_expression, name = "valpack")
}

on_condition <- function(condition) {
  unit <- the$unit
  if (is.null(unit) || is_forked()) return()
  # stop() halts on any condition, but rlang's is an empty stand-in for the error that it has just
  # signalled. An error that is only signalled lets the code go on.
  is_raised <- identical(sys.function(-1L), stop) && !inherits(condition, "rlang_error")
  if (inherits(condition, "error") || is_raised) {
    if (is.null(unit$signalled)) unit$own_error_option <- getOption("error")
    unit$signalled <- condition
    options(error = as.call(list(on_top_level_error)))
  } else if (inherits(condition, "warning")) {
    unit$warnings <- unit$warnings + 1L
    unit$last_warning <- condition
    note_condition(condition)
  } else if (inherits(condition, "message")) {
    note_condition(condition)
  } else if (inherits(condition, "expectation_success") && the$batch$type == "tests") {
    add_expectation(condition)
  }
}

on_top_level_error <- function() {
  unit <- the$unit
  # source(catch.aborts = TRUE) has this restart, at which R stops on its way to the top level.
  if (!is.null(findRestart("abort")$exit)) return(eval(unit$own_error_option, globalenv()))
  if (!is.null(unit$own_error_option) || catches_script_errors()) return(leave_error_to_unit(unit))
  options(error = NULL, echo = FALSE)
  if (is.null(unit$error)) unit$error <- unit$chunk_error
  if (is.null(unit$error)) unit$error <- describe_top_level_error(unit$signalled)
  unit$has_marks <- FALSE
  if (rewrite_rest_of_unit(function(lines) NULL)) options(error = as.call(list(on_top_level_error)))
}

catches_script_errors <- function() {
  isTRUE(getOption("catch.script.errors")) && getRversion() >= "4.4.0"
}

goes_on_after_errors <- function() !is.null(getOption("error")) || catches_script_errors()

# The unit has set one of those options itself, so R does what that says, and then goes on.
leave_error_to_unit <- function(unit) {
  option <- unit$own_error_option
  if (is.null(unit$handled_error)) unit$handled_error <- describe_top_level_error(unit$signalled)
  after_expression(quote(stop()), visible = FALSE)
  eval(option, globalenv())
}

# stdin() is the script, so this reads on to the unit's end and adds what is to run in its place.
# Returns FALSE if the unit has read all of the script. R then has to halt.
rewrite_rest_of_unit <- function(rewrite) {
  settings <- options(echo = FALSE)
  on.exit(options(settings))
  lines <- character()
  repeat {
    line <- readLines(stdin(), n = 1L, warn = FALSE)
    if (!length(line)) return(FALSE)
    if (identical(line, next_call)) break
    lines[[length(lines) + 1L]] <- line
  }
  write_lines(c(rewrite(lines), next_call), "script.R")
  TRUE
}

# R would evaluate `value` again if it were code.
after_expression <- function(expression, value, succeeded, visible) {
  unit <- the$unit
  if (is.null(unit) || identical(expression, quote(.valpack_next()))) return(TRUE)
  note_top_level_result(unit, expression, visible)
  part <- end_part()
  sets_flag <- (unit$expressions_done + 1:2) %in% unit$source$flag_statements
  if (sets_flag[[1L]]) note_as_asking(part) else if (sets_flag[[2L]]) report_reads("work")
  add_loose_results(unit, expression, part)
  restore_marks(unit)
  if (goes_on_after_errors()) unit$outlives_errors <- TRUE
  if (!is.null(unit$signalled)) options(error = unit$own_error_option)
  unit$expressions_done <- unit$expressions_done + 1L
  unit$earlier_error_text <- geterrmessage()
  unit$just_not_found <- character()
  unit$signalled <- unit$last_warning <- NULL
  TRUE
}

# With an error option in force, R also goes on after errors that no handler sees, such as an
# overflow of the C stack. An expression is then missing from the count.
note_unseen_error <- function(unit) {
  outlives_errors <- isTRUE(unit$outlives_errors) || goes_on_after_errors()
  is_short <- isTRUE(unit$expressions_done < unit$source$expressions)
  if (is.null(unit$error) && outlives_errors && is_short) unit$error <- describe_last_error()
}

# If R halts on an error that no handler saw, the text is only in its buffer.
halting_error <- function(unit) {
  is_new <- !identical(geterrmessage(), unit$earlier_error_text)
  if (is_new && !isTRUE(unit$source$can_quit)) describe_last_error()
}
