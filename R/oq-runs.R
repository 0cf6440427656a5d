#' List and remove stored runs
#'
#' Unless it is given a `dir`, [oq_record()] keeps each run in a folder of its own under
#' `tools::R_user_dir("valpack")`. valpack never deletes one unasked.
#'
#' @param root The folder that holds the runs. The default is where [oq_record()] puts them.
#' @param older_than Remove the runs that started more than this many days ago.
#' @param keep Keep at least this many of the newest runs, however old they are.
#' @return A tibble, newest first, of the runs that are there (`oq_runs()`) or were removed
#'   (`oq_prune()`, invisibly): `dir`, `started`, `state` (`"finished"`, `"unfinished"`,
#'   `"running"` or `"unreadable"`), `packages` (a count) and `size`, in bytes. Runs that are
#'   running or unreadable are never removed.
#' @export
#' @examples
#' root <- tempfile()
#' oq <- oq_record("splines", max_topics = 1, dir = file.path(root, "first"))
#' oq_runs(root)
#' oq_prune(older_than = 0, root = root)
oq_runs <- function(root = NULL) {
  root <- if (is.null(root)) runs_root() else absolute_path(check_string(root))
  dirs <- list.dirs(root, recursive = FALSE)
  # A bundle has a journal too, and must never be pruned.
  dirs <- Filter(Negate(is_bundle), dirs[file.exists(file.path(dirs, "journal.jsonl"))])
  dirs <- normalizePath(dirs)
  columns <- c(
    engine(rs_inspect_runs, as.list(dirs)),
    list(dir = dirs, size = vapply(dirs, folder_size, 0))
  )
  runs <- as_table(
    columns, list(dir = "", started = .POSIXct(0), state = "", packages = 0L, size = 0)
  )
  runs[order(runs$started, decreasing = TRUE), ]
}

#' @rdname oq_runs
#' @export
oq_prune <- function(older_than = 30, keep = 0, root = NULL) {
  if (!is_number(older_than) || older_than < 0) refuse(older_than, "older_than", "a number of days")
  keep <- check_count(keep, least = 0L)
  runs <- oq_runs(root)
  age <- difftime(Sys.time(), runs$started, units = "days")
  removable <- runs$state %in% c("finished", "unfinished") & seq_len(nrow(runs)) > keep
  old <- runs[removable & age >= older_than, ]
  for (dir in old$dir) engine(rs_remove_run, dir)
  cli::cli_alert_success("Removed {nrow(old)} run{?s} ({round(sum(old$size) / 1e6, 1)} MB).")
  invisible(old)
}

runs_root <- function() absolute_path(file.path(tools::R_user_dir("valpack"), "runs"))

new_run_dir <- function() {
  tempfile(format(Sys.time(), "%Y%m%dT%H%M%SZ-", tz = "UTC"), tmpdir = runs_root())
}

folder_size <- function(dir) {
  files <- list.files(dir, all.files = TRUE, recursive = TRUE, full.names = TRUE)
  sum(file.size(files), na.rm = TRUE)
}
