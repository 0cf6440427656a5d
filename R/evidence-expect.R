#' Expect packages to qualify, in a testthat test
#'
#' Fails, with the real errors, if the record has a `fail` or a `harness` row, or a package in which
#' nothing was executed.
#'
#' @param x A record, or the names of packages to run. Such a run is deleted afterwards.
#' @param ... Arguments for [oq_record()], if `x` names packages.
#' @inheritParams oq_bundle
#' @return The record, invisibly.
#' @export
#' @examplesIf requireNamespace("testthat", quietly = TRUE)
#' testthat::test_that("splines works on this machine", {
#'   expect_oq("splines", max_topics = 2)
#' })
expect_oq <- function(x, ..., accepted = NULL) {
  rlang::check_installed("testthat")
  accepted <- read_accepted(accepted)
  if (is.character(x)) {
    defaults <- list(dir = file.path(local_scratch(environment()), "run"), quiet = TRUE)
    x <- do.call(oq_record, c(list(x, ...), defaults[!names(defaults) %in% ...names()]))
  } else {
    check_no_dots(...)
  }
  conclusion <- conclude(check_record(x), accepted)
  testthat::expect(conclusion$outcome == "qualified", describe_shortfall(x, conclusion))
  invisible(x)
}

describe_shortfall <- function(oq, conclusion) {
  entries <- conclusion$accepted
  open <- oq$details[!unit_keys(oq$details) %in% unit_keys(entries[entries$state == "used", ]), ]
  lines <- c(
    paste0(conclusion$title, "."), conclusion$findings,
    describe_rows(open, "fail", "Failures", most = 20L),
    describe_rows(open, "harness", "Not judged", most = 20L),
    describe_unexecuted(oq),
    describe_idle_entries(entries)
  )
  paste(cli::ansi_strip(lines), collapse = "\n")
}

describe_idle_entries <- function(entries) {
  idle <- entries[entries$state != "used", ]
  if (!nrow(idle)) return(NULL)
  lines <- sprintf(
    "%s %s, %s, %s: %s. %s", idle$package, idle$version, idle$type, idle$unit, idle$state, idle$note
  )
  c("", cli::rule(left = "Known failures that were not applied"), printable(lines))
}
