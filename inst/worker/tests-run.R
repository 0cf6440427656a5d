# Runs test scripts, and a framework's files from inside their driver.

prepare_for_tests <- function(batch) {
  # Under R CMD check, the installed package lies beside the tests.
  if (!file.exists(batch$package)) file.symlink(batch$path, batch$package)
  enter_copy_of_stage(batch, "tests")
  announce_check(batch)
  Sys.setenv(LANGUAGE = "C")
  if (batch$not_cran) Sys.setenv(NOT_CRAN = "true")
  # It has every test script start with this file, and so any R that the script starts.
  Sys.setenv(R_TESTS = file.path(R.home("share"), "R", "tests-startup.R"))
  sys.source(Sys.getenv("R_TESTS"), new.env())
  setHook(packageEvent("testthat", "onLoad"), function(...) own_work(watch_testthat()))
  setHook(packageEvent("tinytest", "onLoad"), function(...) own_work(watch_tinytest()))
  setHook(packageEvent("RUnit", "onLoad"), function(...) own_work(watch_runit()))
  setHook(packageEvent("svUnit", "onLoad"), function(...) own_work(watch_svunit()))
}

# Puts `replacement(original)` in the place of a framework's function. A call from inside a test,
# as in the framework's own suite, goes to the original.
intercept <- function(package, name, replacement) {
  original <- get(name, asNamespace(package), inherits = FALSE)
  outermost <- replacement(original)
  replace_binding(name, asNamespace(package), function(...) {
    if (isTRUE(the$in_test) || is.null(the$unit)) original(...) else outermost(...)
  })
}

as_test <- function(code) {
  the$in_test <- TRUE
  on.exit(the$in_test <- FALSE)
  code
}

is_driven <- function() !is.null(the$unit$source$file)

suite_folder <- function() normalizePath(file.path(the$work, the$unit$source$folder))

# Whether a driver that starts its framework on these files has come to the present unit.
is_units_suite <- function(folder, files) {
  source <- the$unit$source
  basename(normalizePath(folder)) == basename(suite_folder()) &&
    (source$serves || source$file %in% files)
}

# Frameworks write where their files are, and testthat also deletes there.
outside_library <- function(folder) {
  if (!startsWith(normalizePath(folder), normalizePath(the$batch$path))) return(folder)
  copy <- file.path(tempfile(), basename(folder))
  copy_into(copy, folder)
  copy
}

# Runs the present unit's file. Where the files share their driver, it goes on to take the engine's
# commands from here, so that the framework, helpers and set-up are paid for once.
serve_files <- function(files, run_file) {
  attach_package()
  driver <- as.list(the$unit)[c("true_guards", "false_guards")]
  repeat {
    source <- the$unit$source
    if (source$file %in% files) run_driven_file(source$file, run_file)
    if (!source$serves) return()
    leave_if_forked()
    the$unit$source$expressions <- NULL
    own_work(end_unit())
    command <- own_work(receive(c("run", "exit")))
    if (command$verb == "exit") break
    own_work(begin_unit(unit_to_run(command$numbers)))
    list2env(driver, the$unit)
  }
  # The suite's teardown and the rest of the driver are observed like a unit.
  own_work(begin_unit(list()))
}

run_driven_file <- function(file, run_file) {
  start_cases()
  # What the driver and the helpers have used and set is not the first file's doing.
  take_counts()
  the$unit$parts <- the$unit$asking <- NULL
  if (the$unit$source$serves) the$unit$state_before <- process_state()
  own_work(writeLines(paste(">", readLines(file.path(suite_folder(), file))), useBytes = TRUE))
  described <- NULL
  describe <- function(error) described <<- describe_top_level_error(error)
  tryCatch(
    withCallingHandlers(as_test(run_file(file)), error = describe),
    error = function(error) {
      # A stack overflow leaves no room for the calling handler.
      the$unit$error <- if (is.null(described)) describe_condition(error) else described
      message("Error: ", the$unit$error$message)
    }
  )
  if (is.null(the$unit$error)) own_work(note_guarded_file(file))
}

# A file that is all inside `if (requireNamespace("absent"))` gives the framework no reason to note.
note_guarded_file <- function(file) {
  # testthat 3.3 records an empty test for it.
  says_something <- function(case) {
    case$passed > 0L || any(vapply(case$problems, `[[`, "", "kind") != "unchecked")
  }
  if (!is.null(Find(says_something, the$unit$cases))) return()
  statements <- parse_or_null(read_code(file.path(suite_folder(), file), the$batch))
  for (guard in Filter(function(code) is_call_of(code, "if"), statements)) {
    probes <- find_calls(guard[[2L]], package_probes)
    named <- unlist(c(lapply(probes, strings_in), lapply(probes, all.vars)))
    the$unit$just_not_found <- intersect(named, the$unit$not_found)
    if (!length(the$unit$just_not_found)) next
    why <- sprintf("Nothing ran after `if (%s)`.", deparse1(guard[[2L]]))
    return(add_problem(outside_case(), "skip", why))
  }
}
