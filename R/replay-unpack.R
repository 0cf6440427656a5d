#' Turn a call into a project that replays and verifies it
#'
#' Runs a call once, and writes a folder with the code that ran, its inputs and its result.
#' `source("replay.R")` in that folder runs the extracted code without valpack, and checks the
#' result against the stored one and, if the package is installed, against a live call. A mismatch
#' is an error.
#'
#' @section The folder:
#' * `replay.R`: a header, the extracted functions, the inputs, the call and the verification.
#' * `customize.R`: a copy of the extracted functions, for editing.
#' * `compare.R`: runs the call with `customize.R`, and shows how the result differs.
#' * `data/`: the inputs, the package's constants, `result.rds` and `hidden_state.rds`.
#' * `insider_manifest.rds`: the header's facts, for programs.
#'
#' The inputs are the variables that the call names, and those that their functions, formulas and
#' stored calls name in turn. Look through them before you send the folder to anyone.
#'
#' @section Status:
#' `"full"` means that the replay needs only what was extracted, R itself, and the exports of other
#' packages that the header lists. `"partial"` comes with its reasons, such as compiled code, the
#' depth limit or state that cannot be saved. The replay then uses the installed package for the
#' rest. The status comes from reading the code and watching the call; only running `replay.R`
#' shows that the result recurs.
#'
#' @param expr A call, written as usual. Each argument is evaluated at most once, and those that
#'   the function quotes keep working. If it raises an error, that is the result.
#' @param output_dir The project's folder. If anything goes wrong, it stays as it was.
#' @param max_depth How many levels of helpers to extract from the function's own package.
#' @param overwrite Whether `output_dir` may hold files. Only the project's own are replaced.
#' @param dispatch For S3 dispatch inside the extracted code: `"candidates"` also extracts the
#'   package's methods that it could reach, and `"static"` does not.
#' @param eval_dispatch Whether a dispatch argument that is itself a call is evaluated, once, to
#'   find the method. The replay then loads its value. With `FALSE` the generic is analysed.
#' @return Invisibly, a list of class `insider_unpack`: the manifest, with `dir`, `script` and
#'   `result`. Among its parts are `status`, `reasons`, and the data frames `functions`, `inputs`
#'   and `risks`.
#' @seealso [oq_replay()] for a recorded unit.
#' @export
#' @examples
#' x <- c(2, 3, 5, 7, 11, 13)
#' dir <- tempfile()
#' unpack_call(stats::fivenum(x), dir)
#' source(file.path(dir, "replay.R"), local = new.env(), chdir = TRUE)
unpack_call <- function(expr, output_dir, max_depth = 5L, overwrite = FALSE,
                        dispatch = c("candidates", "static"), eval_dispatch = TRUE) {
  call <- check_call(if (!missing(expr)) substitute(expr))
  dir <- check_output_dir(output_dir, check_flag(overwrite))
  max_depth <- check_count(max_depth, least = 0L)
  if (identical(dispatch, c("candidates", "static"))) dispatch <- "candidates"
  dispatch <- check_choices(check_string(dispatch), c("candidates", "static"), "dispatch")
  check_flag(eval_dispatch)

  captured <- capture_call(call, parent.frame(), max_depth, dispatch, eval_dispatch)
  dir <- write_project(dir, overwrite, function(stage) {
    Map(write_file, captured$files, stage, names(captured$files))
    captured$manifest$checksums <<- checksums(stage, names(captured$files))
    scripts <- call_scripts(captured$manifest)
    Map(write_file, scripts, stage, names(scripts))
    saveRDS(captured$manifest, file.path(stage, manifest_file))
  })
  place <- list(dir = dir, script = file.path(dir, "replay.R"), result = captured$value)
  print(structure(c(captured$manifest, place), class = "insider_unpack"))
}

capture_call <- function(call, caller, max_depth, dispatch, eval_dispatch) {
  local_seed()
  target <- resolve_target(call, caller, eval_dispatch)
  if (is.null(code_text(target$call))) {
    abort("{.arg expr} holds an object that has no text. Assign it to a variable.", "argument")
  }
  found <- extract_call(target, max_depth, dispatch)
  found$files <- found$input_files <- found$object_files <- list()
  snapshot_new(found)

  outcome <- run_target(target)

  # The run shows methods and classes that the code did not.
  confirm_dispatch(found, target, outcome$used)
  add_used_methods(found, outcome$used)
  for (what in survey_value(found, outcome$value, NULL, 1L)) note_uncaptured(found, what, "result")
  extract_pending(found, 0L)
  snapshot_new(found)
  state <- state_to_store(outcome$state, found)
  found$files[[result_file]] <- freeze(outcome$value, found)$bytes
  found$files[[state_file]] <- freeze(state, found)$bytes
  list(
    manifest = call_manifest(target, found, call, outcome$value, state),
    files = found$files, value = outcome$value
  )
}

#' @export
print.insider_unpack <- function(x, ...) {
  writeLines(format(x, ...))
  invisible(x)
}

#' @export
format.insider_unpack <- function(x, ...) {
  counted <- function(label, names) {
    field(sprintf("%s (%d)", label, length(names)), some_of(names, 20L))
  }
  lines <- c(
    paste("Call:", gsub("\n *", " ", x$call)),
    describe_dispatch(x$dispatch),
    if (!is.null(x$error)) field("The call raised an error, which the replay verifies", x$error),
    paste("Folder:", x$dir),
    paste("Script:", x$script),
    counted("Extracted functions", x$functions$name),
    counted("Captured inputs", x$inputs$name),
    describe_status(x),
    describe_risks(x$risks, most = 3L),
    paste("Run it with:", how_to_run(x$dir))
  )
  c(cli::rule(left = "valpack unpacked call"), printable(lines))
}
