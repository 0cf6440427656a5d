#' List the known answers that come with valpack
#'
#' `oq_record(types = "reference")` checks functions of base, stats, survival and other packages
#' against answers that were computed without R. Each file is one of [E()] calls, so a copy makes a
#' start for your own `expectations`.
#'
#' @param packages Names of packages. The default is all that have any.
#' @return A tibble of each `package`, `function` and `file`, with the number of `checks`.
#' @export
#' @examples
#' covered <- oq_reference("survival")
#' covered
#'
#' own <- file.path(tempfile("expectations"), "survival")
#' dir.create(own, recursive = TRUE)
#' file.copy(covered$file[covered[["function"]] == "coxph"], own)
oq_reference <- function(packages = NULL) {
  index <- utils::read.csv(file.path(reference_root(), "index.csv"), check.names = FALSE)
  index$file <- file.path(reference_root(), index$package, index$file)
  if (!is.null(packages)) index <- index[index$package %in% check_strings(packages), ]
  tibble::as_tibble(index)
}

reference_root <- function() normalizePath(system.file("reference", package = "valpack"))
