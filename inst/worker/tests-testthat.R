# Takes results from testthat, through a reporter of our own beside the driver's.

watch_testthat <- function() {
  # For test_that() in a plain script, which would otherwise act as in an interactive session.
  testthat::set_reporter(case_reporter())
  # Unless an edition is set, testthat searches for one at every expectation.
  if (!is_driven()) testthat::local_edition(testthat::edition_get(), .env = new.env())
  intercept("testthat", "test_files", function(original) {
    function(...) run_testthat_files(original, ...)
  })
  intercept("testthat", "test_one_file", function(original) {
    function(path, ...) {
      if (!is_driven()) return(as_test(original(path, ...)))
      serve_files(the$testthat_files, function(file) original(file, ...))
    }
  })
  # Here, since the test may suppress the warning.
  warn <- get("testthat_warn", asNamespace("testthat"))
  replace_binding("testthat_warn", asNamespace("testthat"), function(message, ...) {
    note_new_reference(message)
    warn(message, ...)
  })
  # It looks in the library, where a supplied suite is not.
  intercept("testthat", "test_package", function(original) {
    function(...) if (is_driven()) testthat::test_check(...) else original(...)
  })
}

# test_check(), test_dir() and test_file() all end in test_files(), with the filter applied.
run_testthat_files <- function(original, test_dir, test_paths, reporter, parallel = FALSE,
                               load_package = "none", stop_on_failure = FALSE, ...) {
  if (is_driven()) {
    if (!is_units_suite(test_dir, test_paths)) return(structure(list(), class = "testthat_results"))
    the$testthat_files <- test_paths
    test_dir <- suite_folder()
    test_paths <- test_paths[[1L]]
    stop_on_failure <- FALSE
  } else {
    start_cases()
  }
  # Ours comes last, since the driver's may add assertions at the end of a test.
  both <- testthat::MultiReporter$new(list(testthat:::find_reporter(reporter), case_reporter()))
  original(
    test_dir = outside_library(test_dir), test_paths = test_paths, reporter = both,
    load_package = sub("source", "installed", load_package[[1L]]),
    stop_on_failure = stop_on_failure, ...
  )
}

case_reporter <- function() {
  if (is.null(the$reporter_class)) {
    the$reporter_class <- R6::R6Class(inherit = testthat::Reporter, public = list(
      start_test = function(context, test) open_test(test),
      add_result = function(context, test, result) add_expectation(result),
      end_test = function(context, test) close_test()
    ))
  }
  the$reporter_class$new()
}

# Tests nest, in describe() and since testthat 3.3 also in test_that().
open_test <- function(name) {
  unit <- the$unit
  if (is.null(unit)) return()
  credit(unit$open_case, end_part())
  case <- new_case(name, line_of_test())
  case$started <- proc.time()[[3L]]
  case$parent <- unit$open_case
  if (!is.null(case$parent)) case$parent$has_children <- TRUE
  unit$open_case <- case
  unit$just_not_found <- character()
}

close_test <- function() {
  case <- the$unit$open_case
  if (is.null(case)) return()
  credit(case, end_part())
  case$elapsed <- round(proc.time()[[3L]] - case$started, 3L)
  case$only_groups <- isTRUE(case$has_children) && case$passed + length(case$problems) == 0L
  the$unit$open_case <- case$parent
}

line_of_test <- function() {
  is_in_file <- function(call) {
    file <- attr(attr(call, "srcref"), "srcfile")$filename
    is.character(file) && startsWith(basename(file), "test")
  }
  call <- Find(is_in_file, sys.calls(), right = TRUE)
  if (!is.null(call)) attr(call, "srcref")[[1L]]
}

add_expectation <- function(result) {
  unit <- the$unit
  if (is.null(unit)) return()
  if (inherits(result, "expectation_warning")) return(add_warning(result))
  case <- if (is.null(unit$open_case)) outside_case() else unit$open_case
  if (!inherits(result, "expectation_success")) {
    add_testthat_problem(case, result)
  } else if (isTRUE(unit$has_no_reference)) {
    add_problem(case, "unchecked", "There was no stored snapshot to compare with.")
  } else {
    case$passed <- case$passed + 1L
  }
  unit$has_no_reference <- FALSE
}

add_warning <- function(result) {
  text <- message_of(result)
  message("Warning: ", text)
  the$unit$warnings <- the$unit$warnings + 1L
  note_new_reference(text)
}

# testthat warns when it creates a snapshot, and then counts a success.
note_new_reference <- function(warning) {
  is_new <- grepl("^(Adding new (file )?snapshot|Creating reference|No recorded hash)", warning)
  if (any(is_new) && !is.null(the$unit)) the$unit$has_no_reference <- TRUE
}

# For an error, the frames that raised it are still on the stack.
add_testthat_problem <- function(case, result) {
  text <- sub("^Reason: ", "", message_of(result))
  if (inherits(result, "expectation_failure")) {
    add_problem(case, "failure", text)
  } else if (inherits(result, "expectation_error")) {
    add_problem(case, "error", text, packages_behind_error())
  } else if (grepl("^[{].*[}] is not installed[.]$", text) && is_inside_stop()) {
    # testthat 3.3 turns the error for any absent package into a skip, declared or not.
    add_problem(case, "error", text, gsub("^[{]|[}].*", "", text))
  } else {
    add_problem(case, if (text == "empty test") "unchecked" else "skip", text)
  }
}

# skip() ends in a stop() of its own.
is_inside_stop <- function() sum(vapply(sys.calls(), is_call_of, NA, "stop")) > 1L
