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
  sessions <- lapply(dirs, function(share) recorded_session(engine(rs_read_request, share)))
  refuse_foreign_shares(dirs, sessions)
  places <- vapply(sessions, function(session) session$shard[[1L]], 0L)
  refuse_incomplete_shares(dirs, places, sessions[[1L]]$shard[[2L]])

  sessions <- sessions[order(places)]
  packages <- as.list(sessions[[1L]]$shard_of)
  engine(rs_merge_runs, as.list(dirs[order(places)]), packages, merged_session(sessions), dir)
  read_record(dir)
}

share_folders <- function(dirs) {
  if (inherits(dirs, "valpack_oq")) dirs <- list(dirs)
  if (!is.vector(dirs) || !length(dirs)) refuse(dirs, "dirs", "the folders of the shares")
  folder <- function(share) {
    check_stored(if (inherits(share, "valpack_oq")) share$session$dir else share, "dirs")
  }
  vapply(dirs, folder, "", USE.NAMES = FALSE)
}

# In these, shares of one run may differ.
share_own_fields <- c("host", "user", "jobs", "engine")

refuse_foreign_shares <- function(dirs, sessions) {
  wholes <- dirs[vapply(sessions, function(session) is.null(session$shard), NA)]
  if (length(wholes)) {
    abort("{.path {wholes}} {?was/were} not recorded with {.arg shard}.", "merge")
  }
  first <- sessions[[1L]]
  fields <- setdiff(names(first), c(share_own_fields, "shard", "shard_of"))
  for (place in seq_along(dirs)) {
    other <- sessions[[place]]
    both <- intersect(first$shard_of, other$shard_of)
    unshared <- setdiff(c(first$shard_of, other$shard_of), both)
    differences <- c(
      if (other$shard[[2L]] != first$shard[[2L]]) {
        sprintf("the number of shares was %d and is %d", first$shard[[2L]], other$shard[[2L]])
      },
      if (length(unshared)) paste("only one of them was asked for", toString(unshared, 200L)),
      describe_changes(session_changes(first, other, fields))
    )
    if (length(differences)) {
      abort("{.path {dirs[place]}} does not belong with {.path {dirs[1]}}: {differences}.", "merge")
    }
  }
}

refuse_incomplete_shares <- function(dirs, places, count) {
  repeated <- places[anyDuplicated(places)]
  if (length(repeated)) {
    abort("Share {repeated} of {count} is repeated: {.path {dirs[places == repeated]}}.", "merge")
  }
  missing <- as.character(setdiff(seq_len(count), places))
  if (length(missing)) abort("Of the {count} shares, {missing} {?is/are} missing.", "merge")
  unfinished <- dirs[!is_finished(dirs)]
  if (length(unfinished)) {
    abort(c("{.path {unfinished}} {?has/have} not finished.", i = "See {.fn oq_resume}."), "merge")
  }
}

merged_session <- function(sessions) {
  session <- sessions[[1L]]
  all_values <- function(field) unique(unlist(lapply(sessions, `[[`, field)))
  session[share_own_fields] <- lapply(share_own_fields, all_values)
  c(session[!names(session) %in% c("shard", "shard_of")], shares = length(sessions))
}
