#' Draft the log of failures and gaps
#'
#' Lists all that keeps a record from being "Qualified", each with its remedy. Mend what you can.
#' For the rest, fill in `justification` and `by`, and give the table or the file as `accepted` to
#' [summary()][summary.valpack_oq], `print()`, [oq_bundle()] or [expect_oq()].
#'
#' @section What an entry accepts:
#' An entry accepts one problem, in one version of one package, and never changes a status. It
#' lapses with another version, or when the problem becomes another one. Times, memory addresses
#' and temporary paths in an error do not count as a change. A row without both `justification` and
#' `by` accepts nothing. Further columns are kept, and shown in the report.
#'
#' With `*` as its package, an entry accepts one kind of gap in all packages, and never a failure.
#' If the drafted row names a unit of the package, empty `unit` and `case` as well.
#'
#' No entry accepts a run that did not finish, or during which a library changed.
#'
#' @param x A record, or the path of a run or a bundle.
#' @param path A new `.xlsx` or `.csv` file to write the table to. No file is written over.
#' @param accepted An earlier log, as a data frame or a file. Entries that still apply are carried
#'   over. For a bundle, the default is the log that it was filed with.
#' @return A tibble of text, with a row for each failure and gap: `package`, `version`, `type`,
#'   `unit`, `case`, `problem`, `remedy`, and empty `id`, `justification`, `by` and `date`. With an
#'   earlier log it has that log's further columns too, and `previously`, which is `"accepted"` or
#'   says why an entry lapsed. With a `path`, it is returned invisibly.
#' @export
#' @examples
#' oq <- oq_record("splines", max_topics = 2, dir = tempfile())
#' log <- oq_deviations(oq)
#' log[c("package", "problem", "remedy")]
#'
#' log$justification <- "A quick check after a restart. The full run is on file."
#' log$by <- "QA"
#' summary(oq, accepted = log)
oq_deviations <- function(x, path = NULL, accepted = NULL) {
  if (!is.null(path)) path <- absolute_path(check_string(path))
  log <- engine(rs_draft_deviations, assessment_of(as_record(x)), read_accepted(accepted), path)
  if (is.null(path)) return(log)
  cli::cli_alert_success("Wrote {nrow(log)} row{?s} to {.path {path}}.")
  if ("previously" %in% names(log)) {
    cli::cli_alert_info(paste(
      "Carried over: {sum(log$previously == 'accepted')}.",
      "Lapsed: {sum(startsWith(log$previously, 'lapsed'))}."
    ))
  }
  if (any(is_open(log))) {
    cli::cli_alert_info(paste(
      "To accept a row, fill in {.field justification} and {.field by}.",
      "Then give the file as {.arg accepted}."
    ))
  }
  invisible(log)
}

is_open <- function(log) !nzchar(log$justification) | !nzchar(log$by)

# Returns a tibble of text, or NULL where no log is given.
read_accepted <- function(accepted) {
  loadNamespace("tibble")
  if (is.null(accepted)) return(NULL)
  if (rlang::is_string(accepted)) {
    if (!utils::file_test("-f", accepted)) abort("There is no file {.path {accepted}}.", "accepted")
    return(engine(rs_read_accepted, absolute_path(accepted)))
  }
  if (!is.data.frame(accepted)) {
    refuse(accepted, "accepted", "a data frame, or the path of an .xlsx or CSV file")
  }
  columns <- lapply(accepted, as.character)
  engine(rs_read_accepted, rlang::set_names(columns, as_utf8(rlang::names2(columns))))
}
