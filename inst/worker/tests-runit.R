# Takes results from RUnit. It records failures and leaves it to the script to act on them.

watch_runit <- function() {
  add_step(".executeTestCase", asNamespace("RUnit"), function() {
    if (!is.null(the$unit)) begin_runit_test(parent.frame()$funcName)
  })
  intercept("RUnit", "runTestSuite", function(original) {
    function(...) {
      start_cases()
      results <- as_test(original(...))
      begin_runit_test(NULL)
      own_work(for (suite in results) lapply(suite$sourceFileResults, add_runit_file))
      results
    }
  })
}

# Its results come only at the end, so until then the parts are kept by the test's name.
begin_runit_test <- function(name) {
  unit <- the$unit
  part <- end_part()
  test <- unit$runit_test
  if (!is.null(test)) unit$runit_parts[[test]] <- c(unit$runit_parts[[test]], list(part))
  unit$runit_test <- name
}

add_runit_file <- function(tests) {
  for (name in names(tests)) {
    result <- tests[[name]]
    case <- new_case(name)
    parts <- the$unit$runit_parts[[name]]
    credit(case, unlist(parts[1L]))
    the$unit$runit_parts[[name]] <- parts[-1L]
    case$elapsed <- unname(result$time)
    # The count includes a check that failed.
    case$passed <- max(0L, as.integer(result$checkNum) - (result$kind == "failure"))
    kind <- c(failure = "failure", error = "error", deactivated = "skip")[result$kind]
    if (!is.na(kind)) add_problem(case, unname(kind), result$msg)
  }
}
