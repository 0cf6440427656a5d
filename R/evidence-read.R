#' Open or finish a stored run
#'
#' `oq_read()` opens a run's folder, finished or not, or a bundle, which it verifies first. Units
#' without a verdict read as `harness`.
#'
#' `oq_resume()` runs those units, with the settings that the run was started with. It refuses if
#' R, the expectations, or any package or shared library that the run has used, has changed since.
#' The time budgets start anew.
#'
#' @param path A run's folder or a bundle.
#' @param dir A run's folder. The default is the last unfinished one of [oq_runs()].
#' @inheritParams oq_record
#' @return A record, as from [oq_record()].
#' @export
#' @examples
#' dir <- tempfile()
#' oq <- oq_record("splines", max_topics = 2, dir = dir)
#' identical(oq_read(dir), oq)
oq_read <- function(path) read_record(check_stored(path))

#' @rdname oq_read
#' @export
oq_resume <- function(dir = NULL, ..., jobs = NULL, quiet = FALSE) {
  check_no_dots(...)
  check_flag(quiet)
  dir <- check_stored(if (is.null(dir)) last_unfinished_run() else dir, "dir")
  if (is_bundle(dir)) abort("{.path {dir}} is a bundle. Resume the run's folder.", "argument")
  if (engine(rs_inspect_runs, list(dir))$state == "finished") return(read_record(dir))

  request <- engine(rs_read_request, dir)
  request$session <- recorded_session(request)
  refuse_changed_machine(request)
  if (is.null(jobs)) jobs <- min(request$session$jobs, check_jobs(NULL))
  request$session$jobs <- check_jobs(jobs)
  scratch <- local_scratch()
  request$packages <- lapply(request$packages, with_recorded_source, scratch)
  for (package in request$packages) refuse_changed_expectations(package, request$session)
  run <- engine(rs_run_resume, dir, new_launch(request, scratch))
  run_to_end(run, dir, request, quiet)
}

is_bundle <- function(path) any(file.exists(file.path(path, c("SHA256SUMS", "bundle.json"))))

# Returns the folder's full path. A bundle is verified.
check_stored <- function(path, name = "path") {
  path <- normalizePath(check_string(path, name), mustWork = FALSE)
  if (is_bundle(path)) {
    engine(rs_verify_bundle, path, NULL)
  } else if (!file.exists(file.path(path, "journal.jsonl"))) {
    abort("{.path {path}} is neither a run's folder nor a bundle.", "read")
  }
  path
}

as_record <- function(x, name = deparse(substitute(x))) {
  if (is.character(x)) read_record(check_stored(x, name)) else check_record(x, name)
}

last_unfinished_run <- function() {
  runs <- oq_runs()
  dirs <- runs$dir[runs$state == "unfinished"]
  if (!length(dirs)) abort("There is no unfinished run in {.path {runs_root()}}.", "argument")
  dirs[[1L]]
}

# The engine compares the files. This covers what it may not have got as far as recording.
refuse_changed_machine <- function(request) {
  now <- describe_machine(request$session$lib.loc)
  versions <- function(version_of) {
    names <- vapply(request$packages, function(package) package$name, "")
    rlang::set_names(lapply(request$packages, version_of), names)
  }
  recorded <- versions(function(package) package$version)
  installed <- versions(function(package) {
    if (dir.exists(package$path)) installed_version(package$path)
  })
  changes <- rbind(
    session_changes(request$session, now, machine_fields),
    session_changes(recorded, installed, names(recorded))
  )
  if (nrow(changes)) abort("The run cannot be resumed: {describe_changes(changes)}.", "changed")
}

with_recorded_source <- function(package, scratch) {
  path <- package$source$path
  if (is.null(path)) return(package)
  if (!file.exists(path) || engine(rs_source_digest, path) != package$source$sha256) {
    abort("The run cannot be resumed: the source {.path {path}} has changed.", "changed")
  }
  package$source <- read_source(path, scratch)
  package
}

# The folder to take rows from, or NULL if none of them can stand.
reusable_run <- function(reuse, session, quiet) {
  if (inherits(reuse, "valpack_oq")) reuse <- reuse$session$dir
  dir <- check_stored(reuse, "reuse")
  earlier <- recorded_session(engine(rs_read_request, dir))
  changes <- session_changes(earlier, session, reuse_fields)
  if (!nrow(changes)) return(dir)
  if (!quiet) cli::cli_alert_info("Nothing can be reused: {describe_changes(changes)}.")
  NULL
}
