# Outcomes and results as text, for the console and for the record.

# R code for a value, on one line. Numbers get as many digits as it takes to tell them apart.
as_code <- function(value, limit = 500L, digits = "digits17") {
  control <- c("keepNA", "keepInteger", "niceNames", "showAttributes", digits)
  lines <- deparse(value, 500L, backtick = TRUE, control = control, nlines = 40L)
  if (length(lines) > 1L) lines <- join_lines(lines, is_cut = length(lines) == 40L)
  clip(without_idle_digits(clip(lines, 2L * limit)), limit)
}

# deparse() writes 0.3 as 0.29999999999999999. What is inside quotes must stay as it is.
without_idle_digits <- function(code) {
  if (!grepl("[0-9.]{17}", code, perl = TRUE, useBytes = TRUE)) return(code)
  quoted <- "([\"`])(?:\\\\.|(?!\\1).)*+(?:\\1|$)(*SKIP)(*FAIL)"
  places <- gregexpr(paste0(quoted, "|(?<![\\w.])\\d+[.]\\d+(e[-+]\\d+)?"), code, perl = TRUE)
  long <- regmatches(code, places)[[1L]]
  short <- sprintf("%.15g", as.double(long))
  regmatches(code, places) <- list(ifelse(as.double(short) == as.double(long), short, long))
  code
}

# deparse() ends a line with a space where a statement goes on.
join_lines <- function(lines, is_cut) {
  goes_on <- grepl("[ {]$", lines) | grepl("^ *([}]|else )", c(lines[-1L], "}"))
  ends <- ifelse(goes_on, "", ";")
  paste(c(paste0(trimws(lines), ends), if (is_cut) "[...]"), collapse = " ")
}

clip <- function(text, limit = 500L) {
  if (!any(nchar(text, "bytes") > limit, na.rm = TRUE)) return(text)
  text <- as_valid_utf8(text)
  ifelse(nchar(text) > limit, paste(substr(text, 1L, limit), "[...]"), text)
}

as_valid_utf8 <- function(text) iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")

code_of <- function(result) as_code(result$object$expr, digits = NULL)

description_of <- function(result) {
  description <- result[[".description"]]
  if (!length(description)) return(NULL)
  if (is.character(description)) clip(paste(description, collapse = " ")) else as_code(description)
}

format_effect <- function(effect, conditions = NULL) {
  if (is_effect_like(effect)) {
    class <- if (!is.null(effect$class)) paste("of class", paste(effect$class, collapse = " or "))
    pattern <- if (!is.null(effect$pattern)) paste("matching", as_code(effect$pattern))
    return(paste(c("any", class, pattern), collapse = " "))
  }
  if (!length(effect) || isFALSE(effect)) return("none")
  if (is.logical(effect)) return(if (is.na(effect)) "any or none" else "any")
  classes <- unique(vapply(conditions, function(condition) class(condition)[[1L]], ""))
  paste0(as_code(clip(effect)), if (length(classes)) sprintf(" (%s)", toString(classes)))
}

# A reader must see when something other than the usual comparer has been at work.
format_comparer <- function(comparer) {
  if (is.null(comparer) || identical(comparer, identical) || identical(comparer, sides_similar)) {
    NULL
  } else if (accepts_anything(comparer)) {
    "ignored"
  } else if (identical(comparer, all.equal)) {
    "by all.equal()"
  } else if (is.character(attr(comparer, "wording"))) {
    attr(comparer, "wording")
  } else {
    paste("by", as_code(comparer, 200L, digits = NULL))
  }
}

format_outcome <- function(outcome) {
  outcome <- unclass(outcome)
  sides <- outcome[["sides"]]
  error <- sides$error
  is_error <- is.null(outcome$value) && length(error) > 0L && (isTRUE(error) || !is.logical(error))
  effect <- function(name) {
    paste0(name, ": ", format_effect(sides[[name]], outcome$conditions[[name]]))
  }
  value <- if (accepts_anything(outcome$value_comparer)) {
    "any value"
  } else {
    c(as_code(outcome$value), sprintf("(%s)", format_comparer(outcome$value_comparer)))
  }
  paste(collapse = "; ", c(
    if (!is_error) paste(value, collapse = " "),
    unlist(lapply(names(sides), effect)),
    sprintf("effects %s", format_comparer(outcome$sides_comparer)),
    sprintf("%s not watched to the end", outcome$unwatched)
  ))
}

# "label: " for each prototype that has a label, or else its number if there are several.
prototype_prefixes <- function(prototypes) {
  labels <- names(prototypes)
  if (is.null(labels)) labels <- character(length(prototypes))
  if (identical(labels, "")) return("")
  sprintf("%s: ", ifelse(nzchar(labels), labels, seq_along(labels)))
}

# A line for each prototype.
format_expected <- function(result) {
  paste0(prototype_prefixes(result$prototypes), vapply(result$prototypes, format_outcome, ""))
}

format_differences <- function(result) {
  prefixes <- rep(prototype_prefixes(result$prototypes), lengths(result$differences))
  paste0(prefixes, unlist(result$differences))
}

#' @export
format.realtest_descriptor <- function(x, ...) format_outcome(x)

#' @export
format.realtest_result <- function(x, ...) {
  titled <- function(title, lines) {
    sprintf("  %-9s %s", c(title, character(length(lines)))[seq_along(lines)], lines)
  }
  place <- if (!is.null(x[[".file"]])) paste0(x[[".file"]], ":", x[[".line"]])
  verdict <- if (is_met(x)) sprintf("Met (%s)", label_of(x)) else "Unmet"
  c(
    paste0(if (is_unchecked(x)) "Unchecked" else verdict, ": ", code_of(x)),
    titled("about", description_of(x)),
    titled("at", place),
    titled("expected", format_expected(x)),
    titled("observed", format_outcome(x$object)),
    if (!is_met(x)) titled("differs", format_differences(x)),
    titled("because", x[["unchecked"]])
  )
}

#' @export
print.realtest_descriptor <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

#' @export
print.realtest_result <- print.realtest_descriptor

# The counts of the labels, most frequent first.
count_labels <- function(labels) {
  distinct <- unique(labels[!is.na(labels)])
  counts <- structure(tabulate(match(labels, distinct), length(distinct)), names = distinct)
  counts[order(-counts)]
}

format_label_counts <- function(counts) paste(names(counts), counts, collapse = ", ")
