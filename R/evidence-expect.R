#' Expect packages to qualify, in a testthat test
#'
#' Fails unless the conclusion is "Qualified". Its message has the real errors, the gaps, and their
#' remedies.
#'
#' @param x A record, or the names of packages to run. Such a run is deleted afterwards.
#' @param ... Arguments for [oq_record()], if `x` names packages.
#' @inheritParams oq_bundle
#' @return The record, invisibly.
#' @export
#' @examplesIf requireNamespace("testthat", quietly = TRUE)
#' testthat::test_that("splines works on this machine", {
#'   expect_oq("splines")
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
  is_qualified <- conclusion$outcome == "qualified"
  testthat::expect(is_qualified, if (is_qualified) "" else describe_shortfall(x, conclusion, accepted))
  invisible(x)
}

describe_shortfall <- function(oq, conclusion, accepted, most = 20L) {
  open <- oq_deviations(oq, accepted = accepted)
  open <- open[is_open(open), ]
  shown <- utils::head(open, most)
  lines <- c(
    describe_conclusion(conclusion, "To accept what you can justify, see `?oq_deviations`."), "",
    rbind(printable(name_places(shown)), vapply(shown$problem, excerpt, "")),
    counted(nrow(open) - most, "... and {n} more.")
  )
  paste(cli::ansi_strip(lines), collapse = "\n")
}
