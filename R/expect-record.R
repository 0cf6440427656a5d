# Evaluates code once, and records its value and every side effect.

# `is_nested`: code is being recorded. `gather`: the function that takes each result, if any.
expecting <- list2env(list(is_nested = FALSE, gather = NULL), parent = emptyenv())

#' @rdname P
#' @export
R <- function(expr, ..., envir = parent.frame()) { # nolint: object_name_linter.
  if (missing(expr)) abort_in_base("argument", "`R()` needs code to evaluate.")
  if (!is.environment(envir)) abort_in_base("argument", "`envir` must be an environment.")
  if (sum(nzchar(...names())) < ...length()) {
    abort_in_base("argument", "The arguments that `R()` passes to `P()` must be named.")
  }
  code <- substitute(expr)
  # Without `envir`, the argument knows best where it was written, also if it came through `...`.
  seen <- observe(if (missing(envir)) expr else eval(code, envir), code)
  if (is.null(seen$value) && is.null(seen$sides$error)) seen <- with_null_from(seen, code)
  if (!...length()) return(seen)

  arguments <- c(seen["value"], seen$sides)
  arguments[...names()] <- list(...)
  prototype <- do.call(P, arguments, quote = TRUE)
  rest <- setdiff(names(seen), c("value", "sides"))
  prototype[rest] <- seen[rest]
  null_from <- if ("value" %in% ...names()) substitute(list(...))$value else attr(seen, "null_from")
  with_null_from(prototype, if (is.null(prototype$value)) null_from)
}

# Forces `value`, whose expression is `code`.
observe <- function(value, code) {
  conditions <- list(error = list(), warning = list(), message = list())
  keep <- function(effect, condition) {
    conditions[[effect]][[length(conditions[[effect]]) + 1L]] <<- condition
    NULL
  }
  was_nested <- expecting$is_nested
  capture <- start_capture()
  on.exit({
    expecting$is_nested <- was_nested
    if (!is.null(capture)) end_capture(capture)
  })
  expecting$is_nested <- TRUE
  # In a list, since the value may be the empty symbol, which no variable can hold.
  boxed <- tryCatch(
    withCallingHandlers(
      list(value),
      warning = function(warning) c(keep("warning", warning), tryInvokeRestart("muffleWarning")),
      message = function(message) c(keep("message", message), tryInvokeRestart("muffleMessage"))
    ),
    error = function(error) list(keep("error", error))
  )
  printed <- end_capture(capture)
  capture <- NULL

  conditions <- conditions[lengths(conditions) > 0L]
  texts <- if (length(conditions)) lapply(conditions, vapply, text_of_condition, "")
  seen <- c(
    list(value = boxed[[1L]], sides = c(texts, printed$text), expr = code),
    if (length(conditions)) list(conditions = conditions),
    if (length(printed$unwatched)) printed["unwatched"]
  )
  if (!length(seen$sides)) seen$sides <- NULL
  class(seen) <- "realtest_descriptor"
  seen
}

text_of_condition <- function(condition) paste(conditionMessage(condition), collapse = "\n")
