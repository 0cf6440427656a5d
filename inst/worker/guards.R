# Finds the guards in a unit's code, so that the engine can tell how much of it really ran.

guard_prefix <- ".valpack_if_"

# Calls that just run their first argument.
wrappers <- c(
  "(", "withAutoprint", "force", "local", "try", "invisible", "system.time", "tryCatch",
  "withCallingHandlers", "suppressWarnings", "suppressMessages", "suppressPackageStartupMessages"
)

marked <- function(code, places, ids) {
  if (!length(places)) return(code)
  pieces <- substring(code, c(1L, places), c(places - 1L, nchar(code)))
  paste0(pieces, c(paste0(guard_prefix, ids, " <<- "), ""), collapse = "")
}

unmarked <- function(text) gsub(paste0(guard_prefix, "[0-9]+ <<- "), "", text)

# Once one statement is known to work, only those that may hold a guard need a closer look.
survey_script <- function(statements, found) {
  works <- FALSE
  for (statement in as.list(statements)) {
    if (!works || any(c("if", "require") %in% all.names(statement))) {
      works <- survey(statement, found)$works || works
    }
  }
  works
}

# Says whether a statement does work when it is reached (`works`), and whether it can (`can_work`).
# Guards and bare require() calls are collected in `found`.
survey <- function(code, found, is_printed = TRUE) {
  if (is_call_of(code, "{")) {
    parts <- lapply(with_returns_as_guards(parts_of(code)), survey, found, is_printed)
    any_part <- function(field) any(vapply(parts, `[[`, NA, field))
    list(works = any_part("works"), can_work = any_part("can_work"))
  } else if (is_guard_candidate(code)) {
    survey_if(code, found, is_printed)
  } else if (is_wrapper(code)) {
    survey(parts_of(code)[[1L]], found, is_printed)
  } else if (encloses_probe(code)) {
    survey(code[[length(code)]], found, is_printed)
  } else if (is_call_of(code, c("<-", "=")) && is.symbol(code[[2L]])) {
    value <- survey(code[[3L]], found, is_printed = FALSE)
    list(works = value$works && !sets_flag(code, found), can_work = value$can_work)
  } else {
    if (is_printed && is_call_of(code, "require") && length(code) > 1L) {
      found$requires <- c(found$requires, as.character(code[[2L]])[[1L]])
    }
    if (is.symbol(code) || is_printed && is_call_of(code, c("[", "[[", "$"))) {
      return(list(works = is_printed, can_work = is_printed))
    }
    list(works = !is_set_up(code, is_printed, found$subjects), can_work = !is_inert(code))
  }
}

# `run <- has_it(); if (run) f()` does no more work than `if (has_it()) f()`.
flags_of <- function(guard) {
  condition <- guard[[2L]][[3L]]
  flags <- all.vars(condition)
  is_plain <- all(all.names(condition) %in% c(flags, "(", "!", "&&", "||", "&", "|", "isTRUE"))
  is_check <- any(vapply(last_steps(guard), is_call_of, NA, halting))
  if (is_plain && !is_check && !all(vapply(as.list(guard)[-(1:2)], is_inert, NA))) flags
}

sets_flag <- function(code, found) {
  is_call_of(code, c("<-", "=")) && is.symbol(code[[2L]]) &&
    as.character(code[[2L]]) %in% found$flags
}

# `if (a) return(); b` guards `b` as `if (a) return() else b` would.
with_returns_as_guards <- function(statements) {
  returns <- function(code) {
    is_guard_candidate(code) && length(code) == 3L &&
      is_call_of(last_steps(code[[3L]])[[1L]], "return")
  }
  at <- Position(returns, statements)
  if (is.na(at) || at == length(statements)) return(statements)
  statements[[at]][[4L]] <- as_block(statements[-seq_len(at)])
  statements[seq_len(at)]
}

# Loops and with_*() run their last argument. Watching slows a hot loop, so it takes a probe.
encloses_probe <- function(code) {
  isTRUE(grepl("^(for|while|with_.+)$", call_name(code))) && length(code) > 2L &&
    any(vapply(find_calls(code, "if"), function(guard) any(all.names(guard[[2L]]) %in% probes), NA))
}

is_guard_candidate <- function(code) {
  is_call_of(code, "if") && is_call_of(code[[2L]], "<<-") &&
    startsWith(deparse(code[[2L]][[2L]])[[1L]], guard_prefix)
}

# roxygen2 writes `(if (...) withAutoprint else force)({ ... })` for @examplesIf.
is_wrapper <- function(code) {
  is.call(code) && (is_call_of(code, wrappers) || "withAutoprint" %in% all.names(code[[1L]])) &&
    length(parts_of(code)) > 0L
}

survey_if <- function(code, found, is_printed) {
  condition <- code[[2L]][[3L]]
  bodies <- list(code[[3L]], if (length(code) > 3L) code[[4L]])
  meaning <- inline_probes(condition, found$script)
  available <- available_branch(meaning)
  branches <- lapply(1:2, function(side) {
    branch <- survey(bodies[[side]], found, is_printed)
    # `if (wrong) stop()` is a check that passed, not code that was left out.
    is_check <- all(vapply(last_steps(bodies[[side]]), is_call_of, NA, halting))
    if (is_check && side != available) list(works = FALSE, can_work = FALSE) else branch
  })
  can_work <- vapply(branches, `[[`, NA, "can_work")
  # An else that does other work is an alternative, unless it stands in for what is unavailable.
  missed <- can_work & !rev(can_work) | 1:2 == available & !vapply(bodies, is.null, NA)

  if (any(can_work | missed)) {
    branch <- function(side) list(works = branches[[side]]$works, missed = missed[[side]])
    found$guards[[length(found$guards) + 1L]] <- list(
      id = as.integer(substring(code[[2L]][[2L]], nchar(guard_prefix) + 1L)),
      condition = shorten(unmarked(paste(trimws(deparse(condition)), collapse = " ")), 200L),
      packages = as.list(unlist(lapply(find_calls(meaning, package_probes), strings_in))),
      when_true = branch(1L), when_false = branch(2L)
    )
    list(works = FALSE, can_work = TRUE)
  } else {
    works <- !is_inert(condition) && !any(vapply(last_steps(code), sets_flag, NA, found))
    list(works = works, can_work = works)
  }
}

# If a condition asks whether something is available, the branch that runs when it is: 1 or 2.
available_branch <- function(condition) {
  asks <- any(all.names(condition) %in% probes) || isFALSE(condition) ||
    "NOT_CRAN" %in% strings_in(condition)
  if (!asks) return(0L)
  while (is_call_of(condition, c("(", "{", "&&", "||"))) condition <- condition[[2L]]
  if (is_call_of(condition, "!")) 2L else 1L
}
