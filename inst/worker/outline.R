# Finds the guards in a unit's code, so that the engine can tell how much of it really ran.

guard_prefix <- ".valpack_if_"

# Calls that just run their first argument.
wrappers <- c(
  "(", "withAutoprint", "force", "local", "try", "invisible", "system.time", "tryCatch",
  "withCallingHandlers", "suppressWarnings", "suppressMessages", "suppressPackageStartupMessages"
)

# A unit that runs `code` at the top level, or NULL if there is only white space and comments.
script_unit <- function(name, code, ..., subjects = NULL) {
  starts <- gregexpr("(?<![[:alnum:]._])if(\\s|#[^\n]*\n)*[(]", code, perl = TRUE)[[1L]]
  places <- (starts + attr(starts, "match.length"))[starts > 0L]
  # Every match gets a marker for now. The parser then shows which of them are statements.
  statements <- parse_or_null(marked(code, places, seq_along(places)))
  if (!is.null(statements) && !length(statements)) return(NULL)

  found <- list2env(list(script = as_block(statements), guards = list(), subjects = subjects))
  found$flags <- unlist(lapply(Filter(is_guard_candidate, statements), flags_of))
  works <- is.null(statements) || survey_script(statements, found)
  ids <- sort(vapply(found$guards, function(guard) guard$id, 0L))
  code <- marked(code, places[ids], ids)
  # After a dangling `x <-`, the next line of the script would complete the expression.
  if (is.null(statements) && !is.null(parse_or_null(c(code, "NULL")))) code <- c(code, ";")

  private <- list(
    code = code, expressions = length(statements),
    can_quit = any(quitting %in% all.names(statements)),
    ends_in_quit = length(statements) > 0L && ends_in_quit(statements[[length(statements)]])
  )
  list(
    name = name, content = "code", size = sum(nchar(code, "bytes")), works = works,
    guards = as.list(found$guards), requires = as.list(found$requires), private = private, ...
  )
}

# A unit that is not run. `content` says what it holds instead of code, and `note` explains.
empty_unit <- function(name, note, content = "empty") {
  list(name = name, content = content, note = note)
}

marked <- function(code, places, ids) {
  if (!length(places)) return(code)
  pieces <- substring(code, c(1L, places), c(places - 1L, nchar(code)))
  paste0(pieces, c(paste0(guard_prefix, ids, " <<- "), ""), collapse = "")
}

unmarked <- function(text) gsub(paste0(guard_prefix, "[0-9]+ <<- "), "", text)

ends_in_quit <- function(statement) {
  at_end <- sum(vapply(last_steps(statement), is_call_of, NA, quitting))
  at_end > 0L && at_end == length(find_calls(statement, quitting))
}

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
