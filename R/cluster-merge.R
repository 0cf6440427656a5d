#' Join the shares of a run
#'
#' `oq_record(shard = c(i, n))` runs one of `n` shares of the packages, for a job array or a CI
#' matrix. `oq_merge()` copies all the shares into one record, with the rows in the order that a
#' single run would give. The shares stay as they are.
#'
#' It refuses, by name, a share that is missing, repeated or unfinished, and one that does not
#' belong with the others: because it divided other packages, had other settings, or ran with
#' another R, valpack or fingerprint of a package. `jobs`, `engine`, the host and the user may
#' differ.
#'
#' @param dirs The shares, in any order: their folders or bundles, or a list of records.
#' @inheritParams oq_record
#' @return A record, as from [oq_record()]. `$session$shares` is their number, and `$details$host`
#'   says where each unit ran.
#' @export
#' @examples
#' dirs <- c(tempfile(), tempfile())
#' for (i in 1:2) oq_record(c("splines", "stats4"), max_topics = 2, shard = c(i, 2), dir = dirs[i])
#' oq_merge(dirs, dir = tempfile())
oq_merge <- function(dirs, ..., dir = NULL) {
  check_no_dots(...)
  dirs <- share_folders(dirs)
  dir <- check_run_dir(dir)
  engine(rs_merge_runs, as.list(dirs), dir)
  read_record(dir)
}

share_folders <- function(dirs) {
  if (inherits(dirs, "valpack_oq")) dirs <- list(dirs)
  if (!is.vector(dirs) || !length(dirs)) refuse(dirs, "dirs", "the folders of the shares")
  vapply(dirs, check_earlier, "", "dirs", USE.NAMES = FALSE)
}
