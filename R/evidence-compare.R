#' Compare two records
#'
#' Shows what changed from one qualification to the next. The result prints, and knits as a section.
#'
#' @param old,new Records, or the paths of bundles or runs.
#' @return A list of class `valpack_comparison`, of five tibbles that hold only what differs:
#' * `units`: `package`, `type`, `unit`, the `change`, the `old` and the `new` status, and the
#'   latest `message`. A change is `"newly failing"` (also for a unit that is new), `"no longer
#'   executed"`, `"fixed"`, `"newly executed"`, `"no longer judged"` (from `skip` to `harness`),
#'   `"added"`, `"removed"`, or `"expectation changed"`, where a file passes because an unmet
#'   expectation was edited or removed.
#' * `cases`: the same for the tests in files that both records have, with `case` in the place of
#'   `type` and `message`.
#' * `labels`: the expectations whose label changed, in files that both records have: `package`,
#'   `unit`, `case`, `change`, `description`, `line`, and the `old` and the `new` label, which is
#'   `NA` where it did not run. Expectations are paired by their code and description, and then by
#'   order.
#' * `packages`: `package`, the `change`, and the `old` and the `new` version. A change is
#'   `"version"`, `"files"` (the same version with another fingerprint), `"added"` or `"removed"`.
#'   Dependencies are included. The last two say that only one of the runs used the package, and
#'   not whether it was installed.
#' * `environment`: the `field` of the session, and its `old` and `new` value.
#' @export
#' @examples
#' old <- oq_record("splines", max_topics = 1, dir = tempfile())
#' new <- oq_record("splines", max_topics = 2, dir = tempfile())
#' oq_compare(old, new)
oq_compare <- function(old, new) {
  comparison <- engine(rs_compare, compared(as_record(old)), compared(as_record(new)))
  structure(comparison$tables, outcome = comparison$outcome, class = "valpack_comparison")
}

compared <- function(oq) {
  if (!is.null(oq$session[["env"]])) oq$session$env <- as.list(oq$session$env)
  list(
    units = oq$results[c("package", "type", "unit", "status", "message")],
    cases = oq$cases[!names(oq$cases) %in% c("message", "elapsed", "passed", "failed", "skipped")],
    packages = oq$packages,
    session = oq$session
  )
}

#' @export
print.valpack_comparison <- function(x, ...) {
  writeLines(format(x, ...))
  invisible(x)
}

#' @export
format.valpack_comparison <- function(x, ..., n = 20L) {
  section <- function(title, lines) {
    if (!length(lines)) return(NULL)
    more <- if (length(lines) > n) sprintf("... and %d more.", length(lines) - n)
    c("", cli::rule(left = sprintf("%s: %d", title, length(lines))), utils::head(lines, n), more)
  }
  units <- lapply(unique(x$units$change), function(change) {
    rows <- x$units[x$units$change == change, ]
    lines <- sprintf("%s, %s, %s: %s", rows$package, rows$type, rows$unit, old_to_new(rows))
    lines <- printable(lines)
    if (change %in% changes_for_the_worse) {
      lines <- paste(lines, vapply(rows$message, excerpt, "", 3L), sep = "\n")
    }
    section(change, lines)
  })
  c(
    cli::rule(left = "valpack comparison"),
    if (!nrow(x$units)) "No unit changed.",
    unlist(units),
    section("tests within files", printable(
      sprintf("%s, %s, %s: %s", x$cases$package, x$cases$unit, x$cases$case, with_change(x$cases))
    )),
    section("labels of expectations", printable(
      sprintf("%s: %s", name_expectations(x$labels), with_change(x$labels))
    )),
    section("packages", printable(
      sprintf("%s (%s): %s", x$packages$package, x$packages$change, old_to_new(x$packages))
    )),
    explain_package_changes(x$packages),
    section("environment", printable(describe_changes(x$environment)))
  )
}

changes_for_the_worse <- c("newly failing", "no longer executed", "no longer judged")

old_to_new <- function(rows) {
  shown <- function(value) ifelse(is.na(value), "not in the record", value)
  sprintf("%s -> %s", shown(rows$old), shown(rows$new))
}

with_change <- function(rows) sprintf("%s (%s)", old_to_new(rows), rows$change)

explain_package_changes <- function(packages) {
  if (!any(packages$change %in% c("added", "removed"))) return(NULL)
  "A record names only the packages that its run used. Others may have been installed."
}

describe_changes <- function(changes) {
  sprintf("%s was %s and is %s", changes$field, changes$old, changes$new)
}
