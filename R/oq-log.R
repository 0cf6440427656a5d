#' Show what a unit printed
#'
#' The log holds the unit's code, as R echoed it, between its output. Of a very long log, the first
#' and the last 128 KiB are kept, and a line between them says how much was left out.
#'
#' @param oq A record from [oq_record()].
#' @param package,unit The row, as named in `oq$results`.
#' @param type The row's type. It is needed only if two types have a unit of this name.
#' @param attempt The number of an attempt in `oq$attempts`. The default is the one that the row
#'   shows.
#' @return The lines of the log: a character vector of class `valpack_log`, which prints as text.
#'   It is empty for a unit that was not run.
#' @export
#' @examples
#' oq <- oq_record("splines", max_topics = 1, dir = tempfile())
#' oq_log(oq, "splines", "asVector")
oq_log <- function(oq, package, unit, type = NULL, attempt = NULL) {
  row <- find_row(check_record(oq), package, unit, type)
  file <- row$log
  if (!is.null(attempt)) {
    tried <- oq$attempts
    tried <- tried[tried$package == package & tried$type == row$type & tried$unit == row$unit, ]
    file <- tried$log[tried$attempt == check_count(attempt)]
    if (!length(file)) abort("{.val {unit}} had {nrow(tried)} attempt{?s}.", "argument")
  }
  if (!is.na(file) && !file.exists(file)) {
    abort("The log {.path {file}} is gone. Was the run moved or pruned?", "read")
  }
  text <- rawConnection(charToRaw(if (is.na(file)) "" else engine(rs_read_log, file)))
  on.exit(close(text))
  structure(readLines(text, encoding = "UTF-8", warn = FALSE), class = "valpack_log")
}

#' @export
print.valpack_log <- function(x, ...) {
  writeLines(if (length(x)) x else "(nothing was run or printed)")
  invisible(x)
}

find_row <- function(oq, package, unit, type) {
  narrow <- function(rows, column, value) {
    known <- unique(rows[[column]])
    value <- as_utf8(check_string(value, column))
    # In a C locale, R does not know that what was typed is UTF-8.
    Encoding(value) <- "UTF-8"
    if (!value %in% known) {
      abort("The record has no {column} {with_near_matches(value, known)}.", "argument")
    }
    rows[rows[[column]] == value, ]
  }
  rows <- narrow(oq$details, "package", package)
  if (!is.null(type)) rows <- narrow(rows, "type", type)
  rows <- narrow(rows, "unit", unit)
  if (nrow(rows) > 1L) {
    abort("{.val {unit}} is a unit of {.val {rows$type}}. Choose with {.arg type}.", "argument")
  }
  rows
}
