# Part of the start-up file of each test script. It saves what testthat and tinytest return, since
# R CMD check only sees whether the whole suite failed.

local({
  keep <- function(file, kind, message) {
    rows <- data.frame(file = rep(file, length(kind)), kind, message)
    saveRDS(rows, tempfile(tmpdir = Sys.getenv("KEPT_RESULTS")))
  }
  keep_testthat <- function(tests) {
    for (test in tests) {
      kinds <- vapply(test$results, function(result) sub("^expectation_", "", class(result)[[1L]]), "")
      keep(file.path(basename(getwd()), test$file), kinds, vapply(test$results, conditionMessage, ""))
    }
  }
  keep_tinytest <- function(file, results) {
    file <- file.path("tinytest", basename(file))
    if (is.null(results)) return(keep(file, "error", geterrmessage()))
    kinds <- c("failure", "success")[vapply(results, isTRUE, NA) + 1L]
    keep(file, c("start", kinds), c("", vapply(results, format, "", type = "long")))
  }
  on_load <- function(package, name, ...) {
    setHook(packageEvent(package, "onLoad"), function(...) watch())
    arguments <- list(name, ..., print = FALSE)
    watch <- function() {
      suppressMessages(do.call(trace, c(arguments, where = asNamespace(package)), quote = TRUE))
    }
  }
  on_load("testthat", "test_files_check", tracer = bquote(.(keep_testthat)(results)))
  on_load("tinytest", "run_test_file", exit = bquote(.(keep_tinytest)(file, returnValue())))
})
