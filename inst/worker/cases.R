# Collects what test frameworks record, in one shape: a case is one test inside a file.

# A framework has run, even if it goes on to record nothing.
start_cases <- function() {
  if (is.null(the$unit$cases)) the$unit$cases <- list()
}

new_case <- function(name, line = NULL) {
  # With this frame as its parent, each case would keep a reference to the list, and force a copy.
  case <- list2env(hash = FALSE, parent = emptyenv(), list(
    name = shorten(name, 500L), line = line, passed = 0L, problems = list(), not_found = character()
  ))
  unit <- the$unit
  # Taking the list out first lets R grow it in place.
  cases <- unit$cases
  unit$cases <- NULL
  cases[[length(cases) + 1L]] <- case
  unit$cases <- cases
  case
}

outside_case <- function() {
  if (is.null(the$unit$outside_case)) the$unit$outside_case <- new_case("(outside any test)")
  the$unit$outside_case
}

# `kind` is "failure", "error", "skip", or "unchecked" where nothing was compared.
add_problem <- function(case, kind, message, lacks = character()) {
  message <- shorten(trimws(as_utf8(message)), message_limit %/% 4L)
  problem <- list(kind = kind, message = message, lacks = as.list(lacks))
  case$problems[[length(case$problems) + 1L]] <- problem
  case$not_found <- union(case$not_found, the$unit$just_not_found)
}

reported_cases <- function(cases) Filter(function(case) !isTRUE(case$only_groups), cases)

cases_to_report <- function(cases) {
  if (!is.null(cases)) structure(reported_cases(cases), class = "cases")
}

# Gives a case what was used in that part of the unit.
credit <- function(case, part) {
  if (!is.null(part) && !is.null(case)) case$parts <- c(case$parts, part)
}

# A driver's reporter may print nothing until the last file, so each file's log gets this.
print_cases <- function(cases) {
  for (case in cases) {
    problems <- vapply(case$problems, function(one) paste0("  ", one$kind, ": ", one$message), "")
    writeLines(c(sprintf("%s: %d passed", case$name, case$passed), problems), useBytes = TRUE)
  }
}
