# Runs a package's tests with the function that R CMD check calls, and reads the frameworks' own
# results. Nothing here uses valpack.

# One finding for each of the suite's `units`.
check_tests <- function(package, folder, units, result_keeper) {
  file.copy(dir(folder, all.files = TRUE, full.names = TRUE, no.. = TRUE), ".", recursive = TRUE)
  for (file in dir(pattern = "[.]gz$", recursive = TRUE)) {
    system2("gzip", c("-d", if (!grepl("[.][rR][.]gz$", file)) "-k", shQuote(file)))
  }
  supply_driver(package, is_installed = startsWith(folder, find.package(package)))
  results <- tempfile()
  dir.create(results)
  startup <- c(file.path(R.home("share"), "R", "tests-startup.R"), result_keeper)
  writeLines(unlist(lapply(startup, readLines)), "startup.Rs")
  Sys.setenv(KEPT_RESULTS = results, "_R_CHECK_ONE_TEST_ELAPSED_TIMEOUT_" = time_limit)
  suppressMessages(utils::capture.output(tools:::.runPackageTests(stop_on_error = FALSE)))

  scripts <- sapply(dir(pattern = "[.][rR]$"), script_finding, package, simplify = FALSE)
  results <- do.call(rbind, lapply(dir(results, full.names = TRUE), readRDS))
  sapply(units, simplify = FALSE, function(unit) {
    if (unit %in% names(scripts)) return(scripts[[unit]])
    if (!is.null(results)) return(file_finding(results[results$file == basename(unit), ]))
    # No framework got as far as its results.
    errors <- unlist(lapply(scripts, `[[`, "errors"))
    finding(if (length(errors)) "error" else "empty", errors)
  })
}

# R installs inst/tinytest and inst/tests without the script that starts them.
supply_driver <- function(package, is_installed) {
  scripts <- dir(pattern = "[.][rR]$")
  code <- unlist(lapply(scripts, readLines, warn = FALSE))
  if (any(grepl("test_(check|package|dir)[(]", code, useBytes = TRUE))) return()
  if (nzchar(system.file("tinytest", package = package))) {
    writeLines(sprintf("tinytest::test_package('%s')", package), "driver.R")
  } else if (is_installed && any(startsWith(code, "test_that("))) {
    files <- dir()
    dir.create("testthat")
    file.rename(files, file.path("testthat", files))
    writeLines(sprintf("testthat::test_check('%s')", package), "driver.R")
  }
}

script_finding <- function(script, package) {
  failed <- sub("[rR]$", "Rout.fail", script)
  if (file.exists(failed)) return(finding("error", last_words(failed)))
  finding(kind_of(readLines(script, warn = FALSE), package))
}

file_finding <- function(results) {
  failures <- results$message[results$kind %in% c("failure", "error")]
  passed <- "success" %in% results$kind
  finding(if (length(failures)) "error" else if (passed) "ran" else "empty", failures, passed)
}
