# Takes results from tinytest, whose failures raise no error.

watch_tinytest <- function() {
  intercept("tinytest", "run_test_file", function(original) {
    the$run_test_file <- original
    function(file, ...) {
      as_test(run_tinytest_file(file.path(outside_library(dirname(file)), basename(file)), ...))
    }
  })
  intercept("tinytest", "run_test_dir", function(original) {
    function(dir = "inst/tinytest", pattern = "^test.*\\.[rR]$", at_home = TRUE, ...,
             cluster = NULL, lc_collate = NULL) {
      at_home <- at_home || the$batch$not_cran
      if (!is_driven()) return(original(outside_library(dir), pattern, at_home, ...))
      run_tinytest_suite(dir, pattern, at_home = at_home, ...)
    }
  })
  tinytest <- asNamespace("tinytest")
  for (name in grep("^expect_", getNamespaceExports(tinytest), value = TRUE)) {
    replace_binding(name, tinytest, keeping_result(tinytest[[name]]))
  }
  # A file's results are kept in what output() returns, and would be lost with it on an error.
  new_output <- get("output", asNamespace("tinytest"))
  replace_binding("output", asNamespace("tinytest"), function() {
    output <- new_output()
    if (is.null(the$tinytest_output)) the$tinytest_output <- watch_lines(output)
    output
  })
}

# tinytest notes there the first line of each expression, just before it runs that.
watch_lines <- function(output) {
  line <- output$fst
  output$parts <- new.env()
  output$end_line <- function() {
    part <- end_part()
    output$parts[[as.character(line)]] <- c(parts_at(output, line), part)
  }
  rm("fst", envir = output)
  makeActiveBinding("fst", env = output, function(value) {
    if (missing(value)) return(line)
    output$end_line()
    line <<- value
  })
  output
}

parts_at <- function(output, line) output$parts[[as.character(line)]]

# tinytest collects a result only in its own files, and only if the call has no `tinytest::`.
# Any other is just a value that may get printed.
keeping_result <- function(expectation) {
  force(expectation)
  function(...) {
    # Such as tinytest's own collector, or an expectation that is built on this one.
    is_called_by_package <- isNamespace(topenv(parent.frame(), NULL))
    if (is.null(the$unit) || isTRUE(the$in_expectation)) return(expectation(...))
    the$in_expectation <- TRUE
    on.exit(the$in_expectation <- FALSE)
    result <- expectation(...)
    if (!is_called_by_package) keep_result(result, if (isTRUE(the$in_test)) the$tinytest_output)
    result
  }
}

keep_result <- function(result, output) {
  if (is.null(output)) {
    the$unit$loose_results <- c(the$unit$loose_results, list(result))
  } else if (!is_kept_for_a_look(output$call)) {
    output$uncollected <- c(
      output$uncollected, list(structure(result, fst = output$fst, call = output$call))
    )
  }
}

is_kept_for_a_look <- function(expression) is_call_of(expression, c("<-", "="))

add_loose_results <- function(unit, expression, part) {
  if (is.null(unit$loose_results)) return()
  results <- lapply(unit$loose_results, `attr<-`, "call", expression)
  unit$loose_results <- NULL
  if (!is_kept_for_a_look(expression)) add_tinytest_results(results, part)
}

run_tinytest_suite <- function(folder, pattern, ..., verbose = NULL) {
  files <- list.files(suite_folder(), pattern)
  results <- list()
  if (is_units_suite(folder, files)) {
    back <- setwd(suite_folder())
    on.exit(setwd(back))
    serve_files(files, function(file) {
      results <<- c(results, unclass(run_tinytest_file(file, ..., verbose = 0)))
    })
  }
  structure(results, class = "tinytests", duration = 0)
}

run_tinytest_file <- function(file, ...) {
  start_cases()
  the$tinytest_output <- NULL
  on.exit(own_work(add_tinytest_output(the$tinytest_output)))
  the$run_test_file(file, ...)
}

# The expectations of one top-level expression make one case.
add_tinytest_output <- function(output) {
  if (is.null(output)) return()
  output$end_line()
  results <- Filter(Negate(is.na), c(output$gimme(), output$uncollected))
  for (group in split(results, vapply(results, function(one) as.integer(attr(one, "fst")), 0L))) {
    add_tinytest_results(group, parts_at(output, attr(group[[1L]], "fst")))
  }
  if (output$exit) add_problem(new_case("exit_file()", output$fst), "skip", output$exit_msg())
}

add_tinytest_results <- function(results, parts) {
  name <- paste(trimws(deparse(attr(results[[1L]], "call"), 200L, nlines = 2L)), collapse = " ")
  case <- new_case(unmarked(name), attr(results[[1L]], "fst"))
  credit(case, parts)
  for (result in results) {
    notes <- c(attr(result, "diff"), attr(result, "info"))
    if (isFALSE(result)) {
      add_problem(case, "failure", notes[!is.na(notes)])
    } else if (isTRUE(startsWith(as.character(attr(result, "info")), "Stored value in "))) {
      add_problem(case, "unchecked", "There was no stored reference to compare with.")
    } else {
      case$passed <- case$passed + 1L
    }
  }
}
