# Notes the outcomes of a unit's guards while it runs.

watch_guard <- function(id) {
  name <- paste0(guard_prefix, id)
  note <- function(value) {
    part <- end_part()
    if (missing(value)) report_reads("work")
    if (missing(value) || is.null(the$unit)) return(TRUE)
    note_as_asking(part)
    is_true <- tryCatch(if (value) TRUE else FALSE, condition = function(invalid) FALSE)
    seen <- if (is_true) "true_guards" else "false_guards"
    the$unit[[seen]] <- union(the$unit[[seen]], id)
  }
  if (!exists(name, .AutoloadEnv, inherits = FALSE)) makeActiveBinding(name, note, .AutoloadEnv)
}

add_unwatched_guards <- function(guards) {
  the$unit$unwatched_guards <- unique(c(the$unit$unwatched_guards, guards))
}

# scan() and its like read the script as data. So from a call of stdin() to the end of that
# expression, the rest of the script is as its author wrote it.
hide_marks <- function() {
  unit <- the$unit
  if (!isTRUE(unit$has_marks) || isTRUE(unit$are_marks_hidden) || is_forked()) return()
  unit$are_marks_hidden <- TRUE
  rewrite_rest_of_unit(unmarked)
}

restore_marks <- function(unit) {
  if (!isTRUE(unit$are_marks_hidden)) return()
  lines <- strsplit(paste0(unit$source$code, "\n\n"), "\n", fixed = TRUE)[[1L]]
  rewrite_rest_of_unit(function(rest) {
    marked <- lines[seq_along(rest) + length(lines) - length(rest)]
    if (identical(unmarked(marked), rest)) marked else rest
  })
  unit$are_marks_hidden <- FALSE
}
