# Part of the start-up file of each test script. It saves what testthat and tinytest return, since
# R CMD check only sees whether the whole suite failed.

local({
  keep <- function(file, kind, message) {
    rows <- data.frame(file = basename(file), kind = c("start", kind), message = c("", message))
    saveRDS(rows, tempfile(tmpdir = Sys.getenv("KEPT_RESULTS")))
  }
  wrap <- function(package, name, wrapper) {
    setHook(packageEvent(package, "onLoad"), function(...) {
      namespace <- asNamespace(package)
      original <- namespace[[name]]
      unlockBinding(name, namespace)
      assign(name, function(...) wrapper(original, ...), namespace)
    })
  }
  wrap("testthat", "test_files_check", function(original, results, ...) {
    for (test in Filter(function(test) length(test$file), results)) {
      kinds <- vapply(test$results, function(result) class(result)[[1L]], "")
      keep(test$file, sub("^expectation_", "", kinds), vapply(test$results, conditionMessage, ""))
    }
    original(results, ...)
  })
  wrap("tinytest", "run_test_file", function(original, file, ...) {
    on.exit(keep(file, "error", geterrmessage()))
    results <- original(file, ...)
    on.exit()
    kinds <- c("failure", "success")[vapply(results, isTRUE, NA) + 1L]
    keep(file, kinds, vapply(results, format, "", type = "long"))
    results
  })
})
