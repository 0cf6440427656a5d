# Takes results from RUnit. It records failures and leaves it to the script to act on them.

watch_runit <- function() {
  intercept("RUnit", "runTestSuite", function(original) {
    function(...) {
      start_cases()
      results <- as_test(original(...))
      own_work(for (suite in results) lapply(suite$sourceFileResults, add_runit_file))
      results
    }
  })
}

add_runit_file <- function(tests) {
  for (name in names(tests)) {
    result <- tests[[name]]
    case <- new_case(name)
    case$elapsed <- unname(result$time)
    # The count includes a check that failed.
    case$passed <- max(0L, as.integer(result$checkNum) - (result$kind == "failure"))
    kind <- c(failure = "failure", error = "error", deactivated = "skip")[result$kind]
    if (!is.na(kind)) add_problem(case, unname(kind), result$msg)
  }
}
