#' Count how often each expression runs
#'
#' Runs tests against instrumented code, and counts each statement, branch and condition. Only R
#' code is traced, not compiled code. `code_coverage()` and `file_coverage()` work in this R
#' process. `package_coverage()` installs a source package into a scratch library, and runs its
#' tests or examples in parallel child processes, as [oq_record()] does.
#'
#' A test that fails does not stop the others. It gives a warning and marks the result as
#' incomplete. Lines marked with `# nocov`, or between `# nocov start` and `# nocov end`, are left
#' out.
#'
#' @section Which test reached which code:
#' With `record_tests = TRUE`, `attr(x, "tests")` lists the call stacks that led into the traced
#' code. A stack keeps only the calls in the package's test files, if it has any, and always the
#' call of the traced function. Each element of `x` gains `tests`, an integer matrix with a row for
#' each hit: `test` is the index into that list, `depth` the stack depth within the traced code, and
#' `i` the order of the hit within that test.
#'
#' @param source_code,test_code Lines of R code. The first defines functions, and the second uses
#'   them.
#' @param source_files,test_files The same, as files.
#' @param record_tests Whether to record which test reached each expression.
#' @param max_hits Recording stops after this many hits, or after a million tests, and the result is
#'   marked as incomplete. The counts go on. A hit takes 20 bytes.
#' @param parent_env The environment that encloses the code.
#' @param path A source package's folder. It is not changed.
#' @param type What to run: `"tests"`, `"examples"`, `"vignettes"`, several of these, or `"all"`.
#' @param timeout,... Passed to [oq_record()], for instance `jobs` or `not_cran`.
#' @param quiet Whether to hide the progress messages.
#' @return A list of class `coverage`, which covr's functions accept. It has an element for each
#'   expression, named by its place, with the count in `value`, a `srcref`, and the names of the
#'   enclosing `functions`. `attr(x, "incomplete")` gives the reasons why it is, if any.
#'   `as.data.frame()` gives a row for each expression.
#' @export
#' @examples
#' coverage <- code_coverage(
#'   c("sign_of <- function(x) {", "  if (x < 0)", "    'minus'", "  else", "    'plus'", "}"),
#'   "sign_of(1)",
#'   record_tests = TRUE
#' )
#' coverage
#' as.data.frame(coverage)[c("first_line", "value")]
#' coverage[[1]]$tests
code_coverage <- function(source_code, test_code,
                          record_tests = getOption("covr.record_tests", FALSE), max_hits = 5e7,
                          parent_env = parent.frame()) {
  cover_scripts(
    list(parse_script(source_code, "source.R", "source_code")),
    list(parse_script(test_code, "test.R", "test_code")),
    check_flag(record_tests), check_count(max_hits), parent_env
  )
}

#' @rdname code_coverage
#' @export
file_coverage <- function(source_files, test_files,
                          record_tests = getOption("covr.record_tests", FALSE), max_hits = 5e7,
                          parent_env = parent.frame()) {
  cover_scripts(
    lapply(check_strings(source_files), read_script),
    lapply(check_strings(test_files), read_script),
    check_flag(record_tests), check_count(max_hits), parent_env
  )
}

read_script <- function(file) {
  if (!utils::file_test("-f", file)) abort("There is no file {.path {file}}.", "argument")
  connection <- file(file, encoding = "UTF-8-BOM")
  on.exit(close(connection))
  lines <- withCallingHandlers(readLines(connection, warn = FALSE), warning = function(warning) {
    abort("{.path {file}} is not UTF-8 text.", "argument")
  })
  parse_script(lines, file)
}

parse_script <- function(lines, file, argument) {
  if (!is.character(lines) || anyNA(lines)) refuse(lines, argument, "lines of R code")
  tryCatch(
    parse(text = lines, srcfile = srcfilecopy(file, lines), keep.source = TRUE),
    error = function(error) abort("{.path {file}} is not R code.", "argument", parent = error)
  )
}

cover_scripts <- function(sources, tests, record_tests, max_hits, parent_env) {
  if (!is.environment(parent_env)) refuse(parent_env, "parent_env", "an environment")
  env <- new.env(parent = parent_env)
  # S4 then keeps its classes and methods there.
  back <- options(topLevelEnvironment = env)
  on.exit(options(back))
  for (source in sources) eval(source, env)

  tracer <- new_tracer(record_tests)
  sites <- new_sites(tracer)
  srcfiles <- lapply(sources, attr, "srcfile")
  is_own <- function(srcfile) any(vapply(srcfiles, identical, NA, srcfile))
  walk <- new_walk(coverage_rewriter(sites, is_own))
  walk$border <- parent_env
  replace_in_env(env, walk)
  for (table in dispatch_tables(env)) replace_in_env(table, walk)
  compile_when_used(env)

  start_tracer(tracer, sites$count, max_hits)
  on.exit(stop_tracer(tracer), add = TRUE)
  failures <- unlist(lapply(tests, run_test_script, env))
  new_coverage(site_list(sites), take_trace(tracer), failures)
}

# Returns a line for each expression that failed.
run_test_script <- function(script, env) {
  failures <- character()
  at <- 0L
  run_rest <- function() {
    while (at < length(script)) {
      at <<- at + 1L
      eval(script[at], env)
    }
  }
  note_failure <- function(error) {
    place <- paste0(attr(script, "srcfile")$filename, ":", attr(script, "srcref")[[at]][[1L]])
    failures <<- c(failures, paste0(place, " failed: ", conditionMessage(error)))
  }
  while (at < length(script)) tryCatch(run_rest(), error = note_failure)
  failures
}
