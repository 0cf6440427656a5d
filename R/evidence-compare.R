#' Compare two records
#'
#' Shows what changed from one qualification to the next: in the results of the code, in the
#' verdicts, and in what was installed. The result prints, plots, and knits as a section.
#'
#' Every run keeps what each top-level expression of its examples, scripts and vignettes printed,
#' its warnings, and its values. Expressions are paired by their code. Times, temporary paths and
#' addresses are set aside, and counted. A record of format 1 is compared by its logs. See
#' `vignette("upgrade", "valpack")`.
#'
#' @param old,new Records, or the paths of bundles or runs.
#' @param tolerance The largest relative change in a number that counts as none.
#' @param html A new file, for a page with the old and the new results side by side.
#' @return A list of class `valpack_comparison`. Its attribute `notes` says how much was compared.
#'   Its tibbles hold only what differs:
#' * `results`: a row for each `expression` whose result changed, with its `package`, `type` and
#'   `unit`. The `kind` is `"numbers"`, `"structure"` or `"text"`. `where`, `old` and `new` show
#'   its gravest difference, and `change` is the relative size of that. `suspects` is what the
#'   package's units used that has changed, and rows with one `cause` belong together. Numbers
#'   come first, by the largest change in their unit, and then in the order of the code.
#' * `causes`: each `cause`, with its `kind`, its counts of `units`, of `expressions`, and of those
#'   that `printed` something else, its largest `change`, and the `row` of `results` that shows it.
#' * `set_aside`: the expressions with a difference that is no finding, and `why`.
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
oq_compare <- function(old, new, tolerance = 1.5e-8, html = NULL) {
  if (!rlang::is_bare_numeric(tolerance, 1L) || !is.finite(tolerance) || tolerance < 0) {
    refuse(tolerance, "tolerance", "a number that is not negative")
  }
  if (!is.null(html)) html <- absolute_path(check_string(html))
  old <- as_record(old)
  new <- as_record(new)
  dirs <- c(old$session$dir, new$session$dir)
  if (!all(file.exists(file.path(dirs, "journal.jsonl")))) dirs <- NULL
  found <- engine(rs_compare, compared(old), compared(new), dirs, as.double(tolerance), html)
  structure(
    with_notes(c(found$tables, found$changes)),
    outcome = found$outcome, class = "valpack_comparison"
  )
}

compared <- function(oq) {
  list(
    units = oq$results[c("package", "type", "unit", "status", "message")],
    cases = oq$cases[!names(oq$cases) %in% c("message", "elapsed", "passed", "failed", "skipped")],
    packages = oq$packages,
    session = session_for_engine(oq$session)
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
    if (!nrow(x$units)) no_unit_changed(x),
    strwrap(attr(x, "notes"), cli::console_width()),
    section("findings in the results", describe_causes(x)),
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

no_unit_changed <- function(x) {
  if (nrow(x$results)) "No unit has another status." else "No unit changed."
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
