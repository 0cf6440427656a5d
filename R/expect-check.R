# E(), and what becomes of its result.

#' Expect one of several outcomes
#'
#' `E()` evaluates code once, records it as [R()] does, and compares the outcome with each
#' prototype. The expectation is met if any of them matches. Files written for the realtest package
#' use the same words.
#'
#' `failstop()` returns a result invisibly if it is met. Otherwise it prints the differences and
#' raises an error of class `valpack_error_unmet`. Inside a testthat test, it reports a success or a
#' failure to testthat instead, unless the `E()` is inside the code of another `E()` or `R()`.
#'
#' @section Labels:
#' The names of prototypes are yours to choose, such as `best`, `current` and `bad`. An expectation
#' gets the label of the first prototype that matches: `"pass"` if that has no name, and `"fail"` if
#' none does. In a record, `bad` means wrong but tolerated for now. It passes, and the conclusion
#' says so.
#'
#' @section NULL:
#' `E(a$typo, b$typo)` compares `NULL` with `NULL`, and shows nothing. So an expected `NULL` counts
#' only where it is written out, as in `E(code, NULL)`, `P(NULL)`, `P(stdout = TRUE)` or
#' `R(code, value = NULL)`. A match with any other `NULL` has the label `"skip"`, and `failstop()`
#' gives a warning of class `valpack_warning_unchecked` for it.
#'
#' @param expr The code to check.
#' @param ... Prototypes from [P()] or [R()]. Any other value stands for `P(value)`. Arguments whose
#'   names start with a dot, such as `.description`, are copied to the result instead.
#' @param value_comparer,sides_comparer Comparers for the prototypes that have none of their own;
#'   see [sides_similar()].
#' @param postprocessor A function that takes the result. `E()` returns what it returns.
#' @param result A result of `E()`.
#' @return A list of class `realtest_result`:
#' * `object`: the observed outcome.
#' * `prototypes`: the prototypes, each with any comparer that was not the usual one.
#' * `matches`: the indexes of all that matched, with their names.
#' * `differences`: if none matched, text for each.
#' * `unchecked`: if the match does not count, why.
#' @seealso [run_expectations()] for a folder of files, and `vignette("expectations")`.
#' @export
#' @examples
#' E(sqrt(4), 2)
#' E(sqrt(-1), P(NaN, warning = TRUE), .description = "no real root")
#' result <- E(mean(numeric()), best = P(error = TRUE), current = NaN)
#' result$matches
#' try(E(sqrt(2)^2, 2))
E <- function(expr, ..., # nolint: object_name_linter.
              value_comparer = getOption("realtest_value_comparer", identical),
              sides_comparer = getOption("realtest_sides_comparer", sides_similar),
              postprocessor = getOption("realtest_postprocessor", failstop)) {
  call <- sys.call()
  if (missing(expr)) abort_in_base("argument", "`E()` needs code to check.")
  is_metadata <- check_labels(call, ...names(), ...length())
  # These are read before the code runs, so that it cannot choose how it is judged.
  comparers <- c(
    if (!identical(value_comparer, identical)) list(value_comparer = as_function(value_comparer)),
    if (!identical(sides_comparer, sides_similar)) {
      list(sides_comparer = as_function(sides_comparer))
    }
  )
  as_function(postprocessor)

  object <- observe(expr, substitute(expr))
  given <- list(...)
  for (at in seq_along(given)) {
    if (!is.null(given[[at]]) || is_metadata[[at]]) next
    given[[at]] <- with_null_from(P(), substitute(list(...))[[at + 1L]])
  }
  prototypes <- lapply(given[!is_metadata], as_prototype, comparers)
  result <- new_result(object, prototypes, given[is_metadata])
  if (expecting$is_nested || is.null(expecting$gather)) return(postprocessor(result))
  expecting$gather(result, call)
  postprocess_gathered(result, postprocessor)
}

# Says which of the arguments in `...` are metadata.
check_labels <- function(call, names, count) {
  # R would take such an argument for `expr`, and the code for a prototype.
  if (any(names(call) %in% c("e", "ex", "exp")) && !"expr" %in% names(call)) {
    abort_in_base("argument", "A label cannot be `e`, `ex` or `exp`, which R reads as `expr`.")
  }
  is_metadata <- if (is.null(names)) logical(count) else startsWith(names, ".")
  if (all(is_metadata)) {
    abort_in_base("argument", "`E()` needs a prototype to compare with, as in `E(sqrt(4), 2)`.")
  }
  is_metadata
}

as_prototype <- function(given, comparers) {
  prototype <- if (inherits(given, "realtest_descriptor")) given else new_descriptor(given)
  for (name in names(comparers)) {
    if (is.null(prototype[[name]])) prototype[[name]] <- comparers[[name]]
  }
  prototype
}

new_result <- function(object, prototypes, metadata = NULL) {
  answers <- prototypes
  is_match <- logical(length(prototypes))
  for (at in seq_along(prototypes)) {
    # Without their class, `$` does not search for a method.
    answers[[at]] <- answer <- compare_outcome(unclass(prototypes[[at]]), unclass(object))
    is_match[[at]] <- isTRUE(answer$value) && isTRUE(answer$sides)
  }
  names(is_match) <- names(prototypes)
  matches <- if (any(is_match)) which(is_match) else integer()
  result <- list(object = object, prototypes = prototypes, matches = matches)
  if (!length(matches)) {
    result$differences <- Map(explain_answers, answers, prototypes, list(object))
  } else {
    result$unchecked <- why_unchecked(prototypes[[matches[[1L]]]], object)
  }
  result <- c(result, metadata)
  class(result) <- "realtest_result"
  result
}

# NULL unless the match rests on a NULL that nobody wrote.
why_unchecked <- function(prototype, object) {
  code <- attr(prototype, "null_from")
  if (is.null(code) || !is.null(object$sides$error) || accepts_anything(prototype$value_comparer)) {
    return(NULL)
  }
  paste0(
    "The expected value, `", as_code(code, 200L, digits = NULL), "`, is NULL, as a misspelt name ",
    "would be, so the match shows nothing. If NULL is meant, write it out: ",
    if ("expr" %in% names(prototype)) "`R(code, value = NULL)`." else "`E(code, NULL)`."
  )
}

is_unchecked <- function(result) !is.null(result[["unchecked"]])

is_met <- function(result) length(result$matches) > 0L

label_of <- function(result) {
  if (!is_met(result)) return("fail")
  if (is_unchecked(result)) return("skip")
  label <- names(result$matches)[1L]
  if (isTRUE(nzchar(label))) label else "pass"
}

# The result is on record by now, and an unmet one must not stop its file.
postprocess_gathered <- function(result, postprocessor) {
  if (identical(postprocessor, failstop)) return(invisible(result))
  if (is_met(result)) return(postprocessor(result))
  tryCatch(postprocessor(result), error = function(error) invisible(result))
}

#' @rdname E
#' @export
failstop <- function(result) {
  if (!inherits(result, "realtest_result")) {
    abort_in_base("argument", "`result` must be a result of `E()`.")
  }
  is_test <- !expecting$is_nested && isNamespaceLoaded("testthat") && testthat::is_testing()
  if (is_unchecked(result)) {
    text <- paste0("Unchecked expectation: ", code_of(result), "\n", result$unchecked)
    warning(warningCondition(text, class = "valpack_warning_unchecked"))
    return(invisible(result))
  }
  if (is_met(result)) {
    if (is_test) testthat::succeed()
    return(invisible(result))
  }
  lines <- format(result)
  writeLines(lines)
  if (!is_test) abort_in_base("unmet", "Unmet expectation: ", code_of(result))
  testthat::fail(paste(lines, collapse = "\n"))
  invisible(result)
}
