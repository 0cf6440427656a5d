# Finds where two values differ, exactly or beyond a tolerance.

#' @rdname sides_similar
#' @export
within_tolerance <- function(abs = NULL, rel = NULL) {
  bounds <- without_nulls(list(abs = abs, rel = rel))
  if (!length(bounds)) abort_in_base("argument", "`within_tolerance()` needs `abs`, `rel` or both.")
  for (name in names(bounds)) check_bound(bounds[[name]], name)
  wording <- paste("within", paste(names(bounds), "=", bounds, collapse = " or "))

  compare_leaves <- function(expected, observed, place) {
    if (!is_numbers(expected) || !is_numbers(observed)) {
      return(compare_exactly(expected, observed, place))
    }
    found <- difference_beyond(max(abs, 0), max(rel, 0), expected, observed, place)
    if (!is.null(found)) paste0(found, "; not ", wording)
  }
  comparer <- function(x, y) {
    found <- value_difference(x, y, compare_leaves)
    if (is.null(found)) TRUE else found
  }
  structure(comparer, wording = wording)
}

check_bound <- function(bound, name) {
  if (!is.numeric(bound) || length(bound) != 1L || !is.finite(bound) || bound < 0) {
    abort_in_base(
      "argument", "`", name, "` must be a finite number from 0 up, not ", as_code(bound, 60L), "."
    )
  }
}

# The doubles inside an integer64 are not its numbers.
is_numbers <- function(x) (is.numeric(x) || is.complex(x)) && !inherits(x, "integer64")

difference_beyond <- function(absolute, relative, expected, observed, place) {
  # Adding a double keeps integers from overflowing.
  expected <- as.vector(unclass(expected)) + 0
  observed <- as.vector(unclass(observed)) + 0
  distance <- abs(observed - expected)
  is_near <- is.finite(distance) & distance <= pmax(absolute, relative * abs(expected))
  at <- match(FALSE, is_near %in% TRUE | are_same(expected, observed))
  if (is.na(at)) return(NULL)
  paste0(
    element_mismatch(place, at, expected, observed),
    if (is.finite(distance[[at]])) sprintf(", off by %.3g", distance[[at]])
  )
}

# Element by element. NA is not NaN.
are_same <- function(x, y) {
  (x == y) %in% TRUE | is.na(x) & is.na(y) & is.nan(x) == is.nan(y)
}

# Long values are cut short where they are shown, so this has to say where to look.
why_not_identical <- function(expected, observed) {
  # Lists can be nested deeper than R can recurse.
  found <- unless_error(value_difference(expected, observed, compare_exactly))
  if (is.null(found)) "not identical" else found
}

compare_exactly <- function(expected, observed, place) {
  if (typeof(expected) != typeof(observed) || !is.atomic(expected)) {
    typed <- function(x) paste0(as_code(x, 200L), if (!is.null(x)) sprintf(" (%s)", typeof(x)))
    return(mismatch(place, NULL, typed(expected), typed(observed)))
  }
  expected <- as.vector(unclass(expected))
  observed <- as.vector(unclass(observed))
  element_mismatch(place, match(FALSE, are_same(expected, observed), 1L), expected, observed)
}

# The first difference between two values, or NULL. `compare_leaves` gets those that are no lists.
value_difference <- function(expected, observed, compare_leaves, place = "") {
  if (identical(expected, observed)) return(NULL)
  if (typeof(expected) == "S4" && identical(class(expected), class(observed))) {
    return(slots_difference(expected, observed, compare_leaves, place))
  }
  shape <- shape_difference(expected, observed, place)
  if (!is.null(shape)) return(shape)
  if (typeof(expected) != "list" || typeof(observed) != "list") {
    return(compare_leaves(expected, observed, place))
  }
  names <- attr(expected, "names")
  for (at in seq_along(unclass(expected))) {
    step <- if (isTRUE(nzchar(names[at]))) paste0("$", names[[at]]) else sprintf("[[%d]]", at)
    found <- value_difference(
      .subset2(expected, at), .subset2(observed, at), compare_leaves, paste0(place, step)
    )
    if (!is.null(found)) return(found)
  }
  NULL
}

slots_difference <- function(expected, observed, compare_leaves, place) {
  of_slot <- function(name) {
    both <- lapply(list(expected, observed), attr, name, exact = TRUE)
    value_difference(both[[1L]], both[[2L]], compare_leaves, paste0(place, "@", name))
  }
  unlist(lapply(union(names(attributes(expected)), names(attributes(observed))), of_slot))[1L]
}

shape_difference <- function(expected, observed, place) {
  is_data <- function(x) !is.null(x) && (is.atomic(x) || is.list(x))
  if (!is_data(expected) || !is_data(observed)) return(NULL)
  for (name in union(names(attributes(expected)), names(attributes(observed)))) {
    both <- list(attr(expected, name, exact = TRUE), attr(observed, name, exact = TRUE))
    if (!identical(both[[1L]], both[[2L]])) {
      aspect <- paste("attribute", name, "=")
      return(mismatch(place, aspect, as_code(both[[1L]], 200L), as_code(both[[2L]], 200L)))
    }
  }
  lengths <- c(length(unclass(expected)), length(unclass(observed)))
  if (lengths[[1L]] != lengths[[2L]]) mismatch(place, "length", lengths[[1L]], lengths[[2L]])
}

element_mismatch <- function(place, at, expected, observed) {
  if (length(expected) > 1L) place <- sprintf("%s[%.0f]", place, at)
  both <- list(expected[at], observed[at])
  if (is.character(expected)) both <- from_first_difference(both[[1L]], both[[2L]])
  mismatch(place, NULL, as_code(both[[1L]], 200L), as_code(both[[2L]], 200L))
}

# Two strings without a long start that they share, which would push their difference out of sight.
from_first_difference <- function(x, y) {
  is_long <- function(text) length(text) == 1L && !is.na(text) && nchar(text, "bytes") > 100L
  if (!is_long(x) || !is_long(y)) return(list(x, y))
  texts <- as_valid_utf8(c(x, y))
  points <- lapply(texts, utf8ToInt)
  shared <- seq_len(min(lengths(points)))
  at <- match(TRUE, points[[1L]][shared] != points[[2L]][shared], length(shared) + 1L)
  if (at <= 60L) list(x, y) else as.list(paste("[...]", substr(texts, at - 30L, at + 200L)))
}

mismatch <- function(place, aspect, expected, observed) {
  words <- c(if (nzchar(place)) paste0("at ", place, ","), "expected", aspect, expected)
  paste0(paste(words, collapse = " "), ", observed ", observed)
}
