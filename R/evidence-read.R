#' Open or finish a stored run
#'
#' `oq_read()` opens a run's folder, finished or not, or a bundle, which it verifies first. Units
#' without a verdict read as `harness`. A bundle gives the conclusion that it was filed with.
#'
#' `oq_resume()` runs those units, and any that were killed, with the settings and variables that
#' the run was started with. It refuses if R, the expectations, or any package or shared library
#' that the run has used, has changed since. The time budgets start anew.
#'
#' @param path A run's folder or a bundle.
#' @param dir A run's folder. The default is the last unfinished one of [oq_runs()].
#' @param engine `"local"` or `"future"`, as in [oq_record()]. The default is the one that the run
#'   was started with.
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
oq_resume <- function(dir = NULL, ..., jobs = NULL, engine = NULL, quiet = FALSE) {
  check_no_dots(...)
  check_flag(quiet)
  if (!is.null(engine)) check_engine(engine)
  dir <- check_stored(if (is.null(dir)) last_unfinished_run() else dir, "dir")
  if (is_bundle(dir)) abort("{.path {dir}} is a bundle. Resume the run's folder.", "argument")
  if (!engine(rs_is_resumable, dir)) return(read_record(dir))

  tryCatch(resume_run(dir, engine, jobs, quiet), valpack_error_changed = function(error) {
    abort("The run cannot be resumed: {error$message}", "changed", dir = dir)
  })
}

resume_run <- function(dir, chosen_engine, jobs, quiet) {
  scratch <- local_scratch()
  request <- resumable_request(dir, scratch, is_for_another_host = FALSE)
  started_with <- request$session$engine
  request$session$engine <- check_engine(c(chosen_engine, started_with, "local")[[1L]])
  if (is.null(jobs) && identical(request$session$engine, started_with)) {
    jobs <- request$session$jobs
    if (started_with == "local") jobs <- min(jobs, check_jobs(NULL))
  }
  request$session["jobs"] <- list(if (!is.null(jobs)) check_jobs(jobs))
  warn_if_unprotected(request$session)
  run <- engine(rs_run_resume, dir, new_launch(request, scratch), request$session$engine)
  run_to_end(run, dir, request, quiet)
}

# The run's request, if this host is as it says. Otherwise, an error that is the differences.
resumable_request <- function(dir, scratch, is_for_another_host) {
  request <- engine(rs_read_request, dir)
  request$session <- recorded_session(request)
  refuse_changed_machine(request, is_for_another_host)
  request$packages <- lapply(request$packages, with_recorded_source, request$types, scratch)
  for (package in request$packages) refuse_changed_expectations(package, request$session)
  request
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
refuse_changed_machine <- function(request, is_for_another_host) {
  now <- describe_machine(request$session$lib.loc)
  version_change <- function(package) {
    installed <- if (dir.exists(package$path)) installed_version(package$path) else "none"
    if (installed == package$version) return(NULL)
    paste(package$name, "was", package$version, "and is", installed)
  }
  changes <- c(
    engine(rs_machine_changes, request$session, now, is_for_another_host),
    unlist(lapply(request$packages, version_change))
  )
  if (length(changes)) abort("{changes}.", "changed")
}

with_recorded_source <- function(package, types, scratch) {
  path <- package$source$path
  if (is.null(path)) return(package)
  if (!file.exists(path) || source_digest(path, types) != package$source$sha256) {
    abort("the source {.path {path}} has changed.", "changed")
  }
  package$source <- read_source(path, types, scratch)
  package
}

# The folder to take rows from, or NULL if none of them can stand.
reusable_run <- function(reuse, session, quiet) {
  dir <- check_earlier(reuse, "reuse")
  changes <- engine(rs_reuse_obstacles, dir, session)
  if (!length(changes)) return(dir)
  if (!quiet) cli::cli_alert_info("Nothing can be reused: {changes}.")
  NULL
}
