#' Check that the right software is installed
#'
#' Holds the library against a plan, an `renv.lock` or a bundle, and runs no example. A run with a
#' plan does this first.
#'
#' Against a plan or a lockfile, it checks R's version, and that each package is there in its
#' version, from its source and commit, is not hidden by another copy, loads, and finds its shared
#' libraries. For those and all that they need, it checks the version bounds, the R that they were
#' built for, and the files that dpkg or conda recorded.
#'
#' Against a bundle, it checks that R, every package and every shared library has the fingerprint
#' that was qualified, and names the files that differ. It loads nothing, so it is quick enough for
#' the first line of a script: `oq_installation("oq-2027-q1", stop = TRUE)`.
#'
#' @param against A plan's file, a lockfile whose name ends in `.lock`, a bundle, a run's folder or
#'   a record.
#' @param lib.loc The libraries to check, which come before [.libPaths()]. The default is those
#'   that the plan names, if any.
#' @param ... Must be empty.
#' @param stop Whether to raise an error, of class `valpack_error_installation`, unless every check
#'   holds. The result is then returned invisibly.
#' @return A tibble with `package`, `check`, `expected`, `found` and `status`. Its attribute
#'   `outcome` is `"qualified"`, `"failures"` or `"incomplete"`.
#' @export
#' @examples
#' oq <- oq_record("splines", max_topics = 1, dir = tempfile())
#' oq_installation(oq)
oq_installation <- function(against,
                            lib.loc = NULL, # nolint: object_name_linter. Named as in library().
                            ..., stop = FALSE) {
  check_no_dots(...)
  check_flag(stop)
  if (inherits(against, "valpack_oq")) against <- against$session$dir
  check <- if (dir.exists(check_string(against))) check_against_record else check_against_plan
  checks <- check(against, lib.loc)
  if (!stop) return(checks)
  if (attr(checks, "outcome") == "qualified") return(invisible(checks))
  lines <- describe_checks(checks)
  rlang::abort(
    c("The installation is not as expected.", rlang::set_names(lines, "x")),
    error_class("installation"), checks = checks, call = NULL
  )
}

check_against_record <- function(dir, libraries) {
  if (!file.exists(file.path(dir, "journal.jsonl"))) {
    abort("{.path {dir}} is neither a run's folder nor a bundle.", "read")
  }
  request <- new_request(list(), bare_settings(libraries))
  as_installation(engine(rs_check_against_bundle, normalizePath(dir), request))
}

# This is a run without packages, since loading one needs a child process like any unit.
check_against_plan <- function(file, libraries) {
  scratch <- local_scratch()
  file <- check_file(file, "against")
  if (is_lockfile(file)) {
    text <- engine(rs_plan_of_lockfile, file)
    writeLines(text, file <- file.path(scratch, "locked.yml"), useBytes = TRUE)
  }
  plan <- read_plan(file)
  settings <- c(
    bare_settings(if (is.null(libraries)) plan$arguments$lib.loc else libraries), plan$settings,
    list(env = child_variables(plan$arguments$env), network = !isFALSE(plan$arguments$network))
  )
  settings$protection <- engine(rs_best_protection, warden_path(), scratch, settings$network)
  request <- new_request(list(), settings)
  dir <- file.path(local_scratch(), "run")
  wait_for(start_run(dir, request, new_launch(request, scratch), NULL), dir, request, quiet = TRUE)
  as_installation(engine(rs_read_record, dir)$installation)
}

is_lockfile <- function(path) grepl("[.]lock$", path, ignore.case = TRUE)

bare_settings <- function(libraries) {
  list(
    types = "examples", lib.loc = check_libraries(c(libraries, .libPaths())), timeout = 600,
    unit_timeout = NULL, engine = "local", donttest = FALSE, not_cran = FALSE
  )
}

as_installation <- function(answer) {
  structure(
    answer$checks,
    outcome = answer$outcome, class = c("valpack_installation", class(answer$checks))
  )
}

#' @export
print.valpack_installation <- function(x, ...) {
  is_whole <- all(c("package", "check", "expected", "found", "status") %in% names(x))
  if (is_whole) writeLines(c(describe_installation(x, most = 50L), ""))
  NextMethod()
}

describe_installation <- function(checks, most = 10L) {
  if (is.null(checks)) return(NULL)
  c(
    cli::rule(left = "Installation"),
    sprintf("%d of %d checks held.", sum(checks$status == "pass"), nrow(checks)),
    paste("*", describe_checks(checks, most), recycle0 = TRUE)
  )
}

describe_checks <- function(checks, most = 20L) {
  open <- checks[checks$status != "pass", ]
  lines <- sprintf(
    "%s, %s%s: expected %s, found %s", open$package, open$check,
    ifelse(open$status == "harness", " (not judged)", ""), open$expected, open$found
  )
  c(printable(utils::head(lines, most)), counted(length(lines) - most, "... and {n} more."))
}
