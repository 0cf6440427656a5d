#' Compare two records
#'
#' Shows what changed from one qualification to the next. The result prints, and knits as a section.
#'
#' @param old,new Records, or the paths of bundles or runs.
#' @return A list of class `valpack_comparison`, of four tibbles that hold only what differs:
#' * `units`: `package`, `type`, `unit`, the `change`, the `old` and the `new` status, and the
#'   latest `message`. A change is `"newly failing"` (also for a unit that is new), `"no longer
#'   executed"`, `"fixed"`, `"newly executed"`, `"no longer judged"` (from `skip` to `harness`),
#'   `"added"` or `"removed"`.
#' * `labels`: the expectations whose label changed, in files that both records have: `package`,
#'   `unit`, `case`, `description`, `line`, and the `old` and the `new` label, which is `NA` where
#'   it did not run. Expectations are paired by their code and description, and then by order.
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
  old <- as_record(old)
  new <- as_record(new)
  incidental <- c("started", "resumed", "ended", "dir", "jobs", "engine", "shard_of", "shares")
  fields <- setdiff(union(names(old$session), names(new$session)), incidental)
  structure(
    list(
      units = compare_units(old$details, new$details),
      labels = compare_labels(old, new),
      packages = compare_packages(old$packages, new$packages),
      environment = session_changes(old$session, new$session, fields)
    ),
    class = "valpack_comparison"
  )
}

# Each key's change is the name of the first rule that holds for it.
first_that_holds <- function(rules) {
  change <- rep(NA_character_, length(rules[[1L]]))
  for (name in rev(names(rules))) change[rules[[name]] %in% TRUE] <- name
  change
}

compare_units <- function(old, new) {
  both <- rbind(new, old)
  both <- both[!duplicated(unit_keys(both)), ]
  was <- old$status[match(unit_keys(both), unit_keys(old))]
  is <- new$status[match(unit_keys(both), unit_keys(new))]
  rules <- list(
    "newly failing" = is == "fail" & !was %in% "fail",
    "no longer executed" = was %in% c("pass", "fail") & is %in% c("skip", "harness"),
    "no longer judged" = was == "skip" & is == "harness",
    "fixed" = was == "fail" & is == "pass",
    "newly executed" = was %in% c("skip", "harness") & is == "pass",
    "removed" = is.na(is),
    "added" = is.na(was)
  )
  change <- first_that_holds(rules)
  units <- tibble::tibble(
    both[c("package", "type", "unit")],
    change = change, old = was, new = is, message = both$message
  )
  units[order(match(change, names(rules)), na.last = NA), ]
}

compare_labels <- function(old, new) {
  files <- intersect(unit_keys(old$details), unit_keys(new$details))
  keyed <- function(cases) {
    cases <- cases[!is.na(cases$label) & unit_keys(cases) %in% files, ]
    # Lines are no part of the key, since an edit further up moves them.
    cases$key <- make.unique(paste(unit_keys(cases), cases$case, cases$description, "", sep = "\n"))
    cases
  }
  old <- keyed(old$cases)
  new <- keyed(new$cases)
  both <- rbind(new, old[!old$key %in% new$key, ])
  labels <- tibble::tibble(
    both[c("package", "unit", "case", "description", "line")],
    old = old$label[match(both$key, old$key)], new = new$label[match(both$key, new$key)]
  )
  labels[is.na(labels$old) | is.na(labels$new) | labels$old != labels$new, ]
}

compare_packages <- function(old, new) {
  names <- union(new$package, old$package)
  was <- old[match(names, old$package), ]
  is <- new[match(names, new$package), ]
  change <- first_that_holds(list(
    removed = is.na(is$package), added = is.na(was$package),
    version = was$version != is$version, files = was$sha256 != is$sha256
  ))
  packages <- tibble::tibble(package = names, change = change, old = was$version, new = is$version)
  packages[!is.na(change), ]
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
    section("labels of expectations", printable(
      sprintf("%s: %s", name_expectations(x$labels), old_to_new(x$labels))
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

explain_package_changes <- function(packages) {
  if (!any(packages$change %in% c("added", "removed"))) return(NULL)
  "A record names only the packages that its run used. Others may have been installed."
}

# A tibble of the fields in which two sessions differ.
session_changes <- function(old, new, fields) {
  as_text <- function(session) {
    text <- function(field) if (length(session[[field]])) toString(session[[field]]) else "none"
    vapply(fields, text, "", USE.NAMES = FALSE)
  }
  changes <- tibble::tibble(field = fields, old = as_text(old), new = as_text(new))
  changes[changes$old != changes$new, ]
}

describe_changes <- function(changes) {
  sprintf("%s was %s and is %s", changes$field, changes$old, changes$new)
}
