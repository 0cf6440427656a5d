# base cannot be watched, so a plan's requirements of it rest on the calls in a unit's own code.

# What is inside these may never run, or is a case of its own.
unsure_calls <- c(
  "function", "~", "quote", "bquote", "expression", "substitute", "alist", "delayedAssign", "E",
  "try", "tryCatch", "for", "repeat"
)
# Of these, only the first part is sure to run.
branching_calls <- c("if", "switch", "&&", "||", "while")

# An assignment to names(x) calls `names<-`.
sure_calls <- function(code, is_assigned = FALSE) {
  name <- call_name(code)
  if (!is.call(code) || isTRUE(name %in% unsure_calls)) return(name)
  parts <- parts_of(code)
  if (isTRUE(name %in% branching_calls)) parts <- parts[1L]
  assigns <- is_assigned || isTRUE(name %in% c("<-", "=", "<<-"))
  inner <- Map(sure_calls, parts, assigns & seq_along(parts) == 1L)
  c(if (is_assigned && length(name)) paste0(name, "<-") else name, unlist(inner, use.names = FALSE))
}

with_sure_calls <- function(unit) {
  if (unit$content != "code") return(unit)
  unit$private$calls <- lapply(parse_or_null(unit$private$code), sure_calls)
  unit
}

# In the shape of uses_of(). NULL for any other package.
calls_of <- function(unit) {
  statements <- unit$source[["calls"]]
  if (is.null(statements)) return(NULL)
  begun <- statements[seq_len(min(length(statements), unit$expressions_done + 1L))]
  of_cases <- lapply(reported_cases(unit$cases), function(case) sure_calls(case$code))
  names <- lapply(c(list(unlist(begun)), of_cases), intersect, names(baseenv()))
  count <- sum(lengths(names))
  list(
    name = as.character(unlist(names)), case = rep(seq_along(names) - 1L, lengths(names)),
    direct = !logical(count), is_asking = logical(count)
  )
}
