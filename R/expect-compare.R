# Comparers, and what is made of their answers.

#' Compare an outcome with a prototype
#'
#' A comparer takes the prototype's value or effects, and then the observed ones. Any answer but
#' `TRUE` is a difference, and text describes it. So [identical()] and [all.equal()] are comparers.
#'
#' * `sides_similar()` holds each effect against what the prototype asks of it; see [P()].
#' * `ignore_differences()` accepts anything.
#' * `within_tolerance()` makes a comparer of values. Each number may differ from the expected one
#'   by `abs`, or by `rel` times the size of the expected one, whichever is more. Lists, data
#'   frames and S4 objects are compared part by part. Everything else must be identical: lengths,
#'   names and other attributes, `NA`, `NaN` and infinities. Integers count as doubles.
#'
#' @param x,y What is expected, and what was observed.
#' @param abs,rel The absolute and the relative bound. Give one or both.
#' @return `TRUE`, or text. `within_tolerance()` returns a function.
#' @export
#' @examples
#' sides_similar(list(warning = TRUE), R(sqrt(-1))$sides)
#' sides_similar(NULL, R(sqrt(-1))$sides)
#' E(sqrt(2)^2, 2, value_comparer = within_tolerance(rel = 1e-15))
#' within_tolerance(abs = 0.01)(c(1, 2), c(1, 2.5))
sides_similar <- function(x, y) {
  if (!length(x) && !length(y)) return(TRUE)
  differences <- unlist(lapply(effects, function(effect) {
    effect_difference(effect, x[[effect]], y[[effect]], attr(y, "conditions")[[effect]])
  }))
  if (is.null(differences)) TRUE else differences
}

#' @rdname sides_similar
#' @export
ignore_differences <- structure(function(x, y) TRUE, accepts_anything = TRUE)

accepts_anything <- function(comparer) isTRUE(attr(comparer, "accepts_anything"))

effect_difference <- function(effect, wanted, seen, conditions) {
  is_right <- if (is_effect_like(wanted)) {
    is_like(wanted, seen, conditions)
  } else if (is.logical(wanted)) {
    is.na(wanted) || wanted == (length(seen) > 0L)
  } else {
    identical(as.character(wanted), as.character(seen))
  }
  if (is_right) return(NULL)
  both <- if (is.character(wanted)) from_first_difference(wanted, seen) else list(wanted, seen)
  observed <- format_effect(both[[2L]], if (is_effect_like(wanted)) conditions)
  paste0(effect, ": expected ", format_effect(both[[1L]]), ", observed ", observed)
}

is_like <- function(wanted, seen, conditions) {
  has_class <- is.null(wanted$class) ||
    length(conditions) > 0L && all(vapply(conditions, inherits, NA, wanted$class))
  length(seen) > 0L && has_class && (is.null(wanted$pattern) || all(grepl(wanted$pattern, seen)))
}

# The answers of a prototype's two comparers. Each is TRUE if it found no difference.
compare_outcome <- function(prototype, object) {
  # `$sides` would find `sides_comparer` in a prototype without effects.
  wanted <- prototype[["sides"]]
  sides <- object[["sides"]]
  # Only then, so that identical() and all.equal() can compare the effects as plain lists.
  if (!is.null(object$conditions) && any(vapply(wanted, is_effect_like, NA))) {
    attr(sides, "conditions") <- object$conditions
  }
  list(
    value = ask_comparer(prototype$value_comparer, identical, prototype$value, object$value),
    sides = ask_comparer(prototype$sides_comparer, sides_similar, wanted, sides)
  )
}

# A comparer for numbers may choke on the NULL that an error leaves. That is a difference too.
ask_comparer <- function(comparer, default, expected, observed) {
  if (is.null(comparer)) return(default(expected, observed))
  tryCatch(comparer(expected, observed), error = function(error) {
    paste("the comparer raised an error:", text_of_condition(error))
  })
}

explain_answers <- function(answers, prototype, object) {
  value <- answers$value
  if (isFALSE(value) && is.null(prototype$value_comparer)) {
    value <- why_not_identical(prototype$value, object$value)
  }
  explain <- function(answer) {
    if (is.character(answer) && length(answer)) return(clip(answer, 1500L))
    paste("the comparer answered", as_code(answer, 60L))
  }
  # The value of an error is no news.
  has_only_error <- !isTRUE(answers$sides) && !is.null(object$sides$error)
  c(
    if (!isTRUE(value) && !has_only_error) paste("value:", explain(value)),
    if (is.character(answers$sides) && length(answers$sides)) {
      explain(answers$sides)
    } else if (!isTRUE(answers$sides)) {
      paste("effects:", explain(answers$sides))
    }
  )
}
