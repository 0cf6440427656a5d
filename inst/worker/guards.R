# Finds the guards in a unit's code. They explain why part of it did not run. Whether it passes
# follows from what it used.

guard_prefix <- ".valpack_if_"

# `if (a)` becomes `if (.valpack_if_1 <<- if (.valpack_if_1) a)`, which shows where the condition
# begins and what it gives, without adding a call frame.
marked <- function(code, places, ids) {
  if (!length(places)) return(code)
  pieces <- substring(code, c(1L, places), c(places - 1L, nchar(code)))
  paste0(pieces, c(sprintf("%1$s%2$d <<- if (%1$s%2$d) ", guard_prefix, ids), ""), collapse = "")
}

unmarked <- function(text) {
  gsub(sprintf("%1$s[0-9]+ <<- if [(]%1$s[0-9]+[)] ", guard_prefix), "", text)
}

guard_id <- function(code) {
  if (!is_call_of(code, "if") || !is_call_of(code[[2L]], "<<-")) return(NULL)
  name <- deparse(code[[2L]][[2L]])[[1L]]
  if (startsWith(name, guard_prefix)) as.integer(substring(name, nchar(guard_prefix) + 1L))
}

without_marks <- function(code) {
  if (!is.call(code) || !"<<-" %in% all.names(code)) return(code)
  if (!is.null(guard_id(code))) code[2L] <- list(code[[2L]][[3L]][[3L]])
  for (at in seq_along(code)) if (is.call(code[[at]])) code[[at]] <- without_marks(code[[at]])
  code
}

# The `if` statements that R runs at its top level. One inside a function's arguments could be seen
# by that function, so it gets no mark.
top_level_ifs <- function(code) {
  inside <- switch(c(call_name(code), "")[[1L]],
    "{" = , "(" = parts_of(code),
    "if" = as.list(code)[-(1:2)],
    "<-" = , "=" = list(code[[3L]])
  )
  # roxygen2 used to write `(if (...) withAutoprint else force)({ ... })` for @examplesIf.
  if (is.call(code) && is_call_of(code[[1L]], "(")) inside <- list(code[[1L]])
  c(if (!is.null(guard_id(code))) list(code), unlist(lapply(inside, top_level_ifs), FALSE))
}

# NULL for an `if` that leaves nothing unrun, whichever way it goes.
guard_of <- function(marked_if, script) {
  code <- without_marks(marked_if)
  meaning <- inline_probes(code[[2L]], script)
  missed <- missed_branches(code, available_branch(meaning))
  if (!any(missed)) return(NULL)
  list(
    id = guard_id(marked_if), condition = condition_text(code[[2L]]),
    packages = as.list(packages_asked_for(meaning)),
    misses_when_false = missed[[1L]], misses_when_true = missed[[2L]]
  )
}

condition_text <- function(code) shorten(paste(trimws(deparse(code)), collapse = " "), 200L)

packages_asked_for <- function(code) unlist(lapply(find_calls(code, package_probes), strings_in))

# For each of the two branches, whether not taking it leaves part of the unit unrun.
missed_branches <- function(code, available) {
  bodies <- list(code[[3L]], if (length(code) > 3L) code[[4L]])
  can_work <- vapply(1:2, FUN.VALUE = NA, function(side) {
    # `if (wrong) stop()` is a check that passed, not code that was left out.
    is_check <- all(vapply(last_steps(bodies[[side]]), is_call_of, NA, halting))
    is_printed <- is.symbol(bodies[[side]]) && !identical(bodies[[side]], quote(force))
    (is_printed || !is_inert(bodies[[side]])) && (!is_check || side == available)
  })
  # An else that does other work is an alternative, unless it stands in for what is unavailable.
  can_work & !rev(can_work) | 1:2 == available & !vapply(bodies, is.null, NA)
}

# If a condition asks whether something is available, the branch that runs when it is: 1 or 2.
available_branch <- function(condition) {
  asks <- any(all.names(condition) %in% probes) || isFALSE(condition) ||
    "NOT_CRAN" %in% strings_in(condition)
  if (!asks) return(0L)
  while (is_call_of(condition, c("(", "{", "&&", "||"))) condition <- condition[[2L]]
  if (is_call_of(condition, "!")) 2L else 1L
}

# `run <- has_it(); if (run) f()` does no more work than `if (has_it()) f()`. These are the places
# of the statements that set such a flag.
flag_statements <- function(statements, guards) {
  flags <- unlist(lapply(guards, function(guard) flags_in(without_marks(guard)[[2L]])))
  sets_flag <- function(code) {
    is_call_of(code, c("<-", "=")) && is.symbol(code[[2L]]) && as.character(code[[2L]]) %in% flags
  }
  sets_one <- function(code) any(vapply(last_steps(code), sets_flag, NA))
  if (length(flags)) which(vapply(statements, sets_one, NA))
}

flags_in <- function(condition) {
  if (is.symbol(condition)) return(as.character(condition))
  is_logic <- is_call_of(condition, c("(", "!", "&&", "||", "&", "|", "isTRUE"))
  if (is_logic) unlist(lapply(parts_of(condition), flags_in))
}

# The conditions that have no mark, and whose outcome is sure all the same.
foregone_guards <- function(code) {
  if (!any(all.names(code) %in% c(asking_for_a_person, loading_probes))) return(list())
  is_unmarked <- function(part) is_call_of(part, "if") && is.null(guard_id(part))
  # As a statement, `a && b` is `if (a) b`.
  shortcuts <- Filter(function(part) is_call_of(part, "&&"), parts_of(code))
  shortcuts <- lapply(shortcuts, `[[<-`, 1L, quote(`if`))
  guards <- lapply(c(find_parts(code, is_unmarked), shortcuts), function(guard) {
    outcome <- foregone_outcome(guard[[2L]])
    if (is.na(outcome)) return(NULL)
    returns <- outcome && is_call_of(last_steps(guard[[3L]])[[1L]], "return")
    if (returns || missed_branches(guard, available_branch(guard[[2L]]))[[outcome + 1L]]) {
      unwatched_guard(guard[[2L]], outcome)
    }
  })
  Filter(Negate(is.null), guards)
}

unwatched_guard <- function(condition, outcome) {
  packages <- as.list(packages_asked_for(condition))
  list(condition = condition_text(condition), outcome = outcome, packages = packages)
}

asking_for_a_person <- c("interactive", "is_interactive")
loading_probes <- c("requireNamespace", "require", "is_installed")

# NA where it depends on more than that nobody is there and that a package is absent.
foregone_outcome <- function(condition) {
  name <- c(call_name(condition), "")[[1L]]
  if (name %in% c("(", "!", "&&", "||")) {
    do.call(name, unname(lapply(parts_of(condition), foregone_outcome)))
  } else if (name %in% loading_probes && length(condition) > 1L) {
    if (is.character(condition[[2L]]) && length(not_installed(condition[[2L]]))) FALSE else NA
  } else if (name %in% asking_for_a_person) {
    FALSE
  } else {
    NA
  }
}
