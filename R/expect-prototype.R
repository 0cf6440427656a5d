# Prototypes: outcomes that are written down by hand.
#
# The expect-*.R files also run in child processes, so they use base R and abort_in_base() only.

effects <- c("error", "warning", "message", "stdout", "stderr")

#' Describe an outcome
#'
#' An outcome is a value and its side effects. `P()` writes one down, as a prototype for [E()].
#' `R()` evaluates code once and records its outcome, which can serve as a prototype too.
#'
#' @param value The value. That of code that raises an error is `NULL`. Any other `NULL` counts
#'   only where it is written out; see [E()].
#' @param error,warning,message,stdout,stderr What [sides_similar()] is to ask of each effect:
#'   `NULL` or `FALSE` if it must not occur, `TRUE` if it must, `NA` if it may, its exact text, or
#'   `effect_like()`. There is one string for each warning and message, and one for all that was
#'   printed. The text of a message ends with its newline.
#' @param value_comparer,sides_comparer Comparers for this prototype, in place of those of [E()].
#' @param expr The code to evaluate.
#' @param ... Named arguments for `P()`. They replace what was recorded.
#' @param envir Where to evaluate `expr`.
#' @param class Classes, of which every such condition must have one.
#' @param pattern A regular expression, which the text of every occurrence must match.
#' @return `P()` and `R()` give a list of class `realtest_descriptor`, with `value`, and with
#'   `sides` if there are effects. `R()` adds `expr`, and these where they apply:
#' * `conditions`: lists of the errors, warnings and messages themselves.
#' * `unwatched`: `"stdout"`, `"stderr"` or both, if the code removed the [sink()] that recorded it.
#'   What it printed there afterwards is missing.
#' @export
#' @examples
#' P(NaN, warning = TRUE)
#' P(error = effect_like(class = "simpleError", pattern = "non-numeric"))
#' R(sqrt(-1))
#' R(sqrt(-1), warning = NA)
P <- function(value = NULL, error = NULL, warning = NULL, # nolint: object_name_linter.
              message = NULL, stdout = NULL, stderr = NULL,
              value_comparer = NULL, sides_comparer = NULL) {
  sides <- without_nulls(
    list(error = error, warning = warning, message = message, stdout = stdout, stderr = stderr)
  )
  for (effect in names(sides)) check_effect(sides[[effect]], effect)
  prototype <- new_descriptor(value, sides)
  if (is.null(value) && !missing(value)) prototype <- with_null_from(prototype, substitute(value))
  if (!is.null(value_comparer)) prototype$value_comparer <- as_function(value_comparer)
  if (!is.null(sides_comparer)) prototype$sides_comparer <- as_function(sides_comparer)
  prototype
}

#' @rdname P
#' @export
effect_like <- function(class = NULL, pattern = NULL) {
  is_text <- function(x) is.character(x) && length(x) > 0L && !anyNA(x)
  if (is.null(class) && is.null(pattern)) {
    abort_in_base("argument", "`effect_like()` needs a `class`, a `pattern` or both.")
  }
  if (!is.null(class) && !is_text(class)) {
    abort_in_base("argument", "`class` must be one or more strings.")
  }
  if (!is.null(pattern) && !(is_text(pattern) && is_regular_expression(pattern))) {
    abort_in_base("argument", "`pattern` must be one valid regular expression.")
  }
  structure(without_nulls(list(class = class, pattern = pattern)), class = "valpack_effect_like")
}

is_regular_expression <- function(pattern) {
  tryCatch(is.logical(grepl(pattern, "")), condition = function(problem) FALSE)
}

is_effect_like <- function(x) inherits(x, "valpack_effect_like")

new_descriptor <- function(value, sides = NULL) {
  descriptor <- if (length(sides)) list(value = value, sides = sides) else list(value = value)
  class(descriptor) <- "realtest_descriptor"
  descriptor
}

# A misspelt `x$name` gives NULL too, so a prototype remembers the code that its NULL came from.
# A NULL that is written out leaves no attribute.
with_null_from <- function(prototype, code) `attr<-`(prototype, "null_from", code)

without_nulls <- function(items) items[!vapply(items, is.null, NA)]

check_effect <- function(wanted, effect) {
  if (is_effect_like(wanted)) {
    if (startsWith(effect, "std") && !is.null(wanted$class)) {
      abort_in_base("argument", "`", effect, "` is only text, so it has no class to ask for.")
    }
  } else if (!(is.logical(wanted) && length(wanted) == 1L) && !is.character(wanted)) {
    abort_in_base(
      "argument", "`", effect, "` must be NULL, TRUE, FALSE, NA, text or `effect_like()`, not ",
      as_code(wanted, 60L), "."
    )
  }
}

as_function <- function(value, name = deparse(substitute(value))) {
  if (is.function(value)) return(value)
  abort_in_base("argument", "`", name, "` must be a function, not ", as_code(value, 60L), ".")
}
