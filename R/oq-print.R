#' @export
print.valpack_oq <- function(x, ...) {
  writeLines(format(x, ...))
  invisible(x)
}

#' @export
format.valpack_oq <- function(x, ..., accepted = NULL) {
  conclusion <- conclude(x, accepted)
  c(describe_record(x, conclusion, ...), "", describe_conclusion(conclusion))
}

describe_record <- function(x, conclusion, ...) {
  c(
    cli::rule(left = "valpack operational qualification"),
    describe_request(x$session),
    describe_counts(x),
    "",
    # A record from readRDS() has not loaded tibble.
    format(tibble::as_tibble(x$summary), ...),
    if (!is.null(x$installation)) c("", describe_installation(x$installation)),
    describe_requirements(x[["requirements"]]),
    describe_exports(x$exports),
    describe_rows(x$details, "fail", "Failures"),
    describe_rows(x$details, "harness", "Not judged"),
    describe_drift(x$drift),
    describe_tolerated(x$cases),
    describe_unexecuted(conclusion$unexecuted)
  )
}

describe_request <- function(session) {
  c(
    paste(session$r_version, "on", session$platform),
    if (!is.null(session[["plan"]])) printable(paste("plan:", session[["plan"]])),
    paste("evidence requested:", toString(session$types)),
    paste("per-package timeout:", as_seconds(session$timeout)),
    if (length(session$unit_timeout)) paste("per-unit timeout:", as_seconds(session$unit_timeout)),
    describe_protection(session),
    if (!is.null(session[["baseline"]])) printable(paste("baseline:", session[["baseline"]])),
    if (!is.null(session$max_topics)) {
      sprintf("topics capped at %d per package; later topics have no row", session$max_topics)
    }
  )
}

describe_protection <- function(session) {
  if (is.null(session$protection)) return(NULL)
  printable(paste0(
    "protection of other files: ", toString(session$protection),
    if (length(session$writable)) paste(", except", toString(session$writable)),
    " | network: ", if (session$network) "allowed" else "loopback only"
  ))
}

describe_counts <- function(oq) {
  count <- function(status) sum(oq$summary[[status]])
  elapsed <- difftime(oq$session$ended, oq$session$started, units = "secs")
  c(
    cli::col_green(sprintf("pass: %d", count("pass"))),
    (if (count("fail") > 0L) cli::col_red else identity)(sprintf("fail: %d", count("fail"))),
    sprintf(
      "skip: %d | harness (not judged): %d | total elapsed %s",
      count("skip"), count("harness"),
      if (is.na(elapsed)) "unknown" else as_seconds(round(as.double(elapsed), 1L))
    ),
    describe_hosts(oq$details$host),
    describe_labels(oq$cases$label)
  )
}

describe_hosts <- function(hosts) {
  hosts <- sort(unique(hosts))
  if (length(hosts) > 1L) printable(sprintf("%d hosts: %s", length(hosts), toString(hosts, 60L)))
}

describe_labels <- function(labels) {
  counts <- count_labels(labels)
  if (length(counts)) printable(paste("expectations by label:", format_label_counts(counts)))
}

as_seconds <- function(seconds) {
  if (is.infinite(seconds)) "none" else paste0(format(seconds, scientific = FALSE), "s")
}

# A row for each package, and a column for each kind of evidence.
count_exports <- function(exports) {
  kinds <- c(checked = "checked", run = "run", `not reached` = "not_reached")
  packages <- factor(exports$package, unique(exports$package))
  count <- function(kind) tabulate(packages[exports$evidence == kind], nlevels(packages))
  tibble::as_tibble(c(list(package = levels(packages)), lapply(kinds, count)))
}

describe_exports <- function(exports, most = 10L) {
  if (!NROW(exports)) return(NULL)
  counts <- count_exports(exports)
  shown <- utils::head(counts, most)
  c(
    "",
    cli::rule(left = "Exports"),
    sprintf(
      "%s: %d checked, %d run, %d not reached",
      shown$package, shown$checked, shown$run, shown[["not reached"]]
    ),
    if (nrow(counts) > most) sprintf("... and %d more in `$exports`.", nrow(counts) - most)
  )
}

describe_rows <- function(details, status, title, most = 5L) {
  rows <- details[details$status == status, ]
  if (!nrow(rows)) return(NULL)
  shown <- utils::head(rows, most)
  c(
    "",
    cli::rule(left = title),
    rbind(
      cli::style_bold(printable(sprintf(
        "%s, %s, %s (%s)", shown$package, shown$type, shown$unit, shown$reason
      ))),
      vapply(shown$message, excerpt, "", USE.NAMES = FALSE)
    ),
    if (nrow(rows) > most) sprintf("... and %d more in `$results`.", nrow(rows) - most)
  )
}

describe_tolerated <- function(cases, most = 5L) {
  rows <- cases[cases$label %in% tolerated_label, ]
  if (!nrow(rows)) return(NULL)
  shown <- utils::head(rows, most)
  c(
    "",
    cli::rule(left = "Tolerated, but labelled bad"),
    rbind(
      cli::style_bold(printable(name_expectations(shown))),
      vapply(shown$observed, excerpt, "", USE.NAMES = FALSE)
    ),
    if (nrow(rows) > most) sprintf("... and %d more in `$cases`.", nrow(rows) - most)
  )
}

name_expectations <- function(rows) {
  names <- ifelse(is.na(rows$description), rows$case, rows$description)
  sprintf("%s, %s, line %d, %s", rows$package, rows$unit, rows$line, names)
}

excerpt <- function(message, most = 6L) {
  lines <- printable(strsplit(message, "\n", fixed = TRUE)[[1L]])
  lines <- c(cli::ansi_strtrim(utils::head(lines, most), 300L), if (length(lines) > most) "...")
  paste0("  ", lines, collapse = "\n")
}

# A package's text must not steer the terminal.
printable <- function(text) gsub("[[:cntrl:]]", " ", cli::ansi_strip(text))

describe_unexecuted <- function(packages) {
  if (!length(packages)) return(NULL)
  title <- cli::pluralize("Nothing was executed in {length(packages)} package{?s}")
  c("", cli::rule(left = title), strwrap(toString(packages), cli::console_width()))
}
