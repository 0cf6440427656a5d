# Runs a package's tests with the function that R CMD check calls, and reads the frameworks' own
# results. Nothing here uses valpack.

# One row for each script, and for each file that testthat or tinytest ran.
check_tests <- function(package, folder) {
  file.copy(list.files(folder, all.files = TRUE, full.names = TRUE, no.. = TRUE), ".", recursive = TRUE)
  for (file in list.files(".", "[.]gz$", recursive = TRUE)) system2("gzip", c("-dk", shQuote(file)))
  # R always installs a tinytest folder, and Debian does not always ship its driver.
  if (nzchar(system.file("tinytest", package = package)) && !length(dir(pattern = "^tinytest"))) {
    writeLines(sprintf("tinytest::test_package('%s')", package), "tinytest.R")
  }
  results <- tempfile()
  dir.create(results)
  startup <- c(file.path(R.home("share"), "R", "tests-startup.R"), file.path(here, "keep-results.R"))
  writeLines(unlist(lapply(startup, readLines)), "startup.Rs")
  Sys.setenv(KEPT_RESULTS = results, "_R_CHECK_ONE_TEST_ELAPSED_TIMEOUT_" = time_limit)
  suppressMessages(utils::capture.output(tools:::.runPackageTests(stop_on_error = FALSE)))

  scripts <- dir(pattern = "[.][rR]$")
  files <- lapply(list.files(results, full.names = TRUE), readRDS)
  c(sapply(scripts, script_finding, simplify = FALSE), file_findings(do.call(rbind, files)))
}

script_finding <- function(script) {
  failed <- sub("[rR]$", "Rout.fail", script)
  if (file.exists(failed)) finding("error", last_words(failed)) else finding(kind_of(readLines(script)))
}

file_findings <- function(results) {
  if (is.null(results)) return(list())
  lapply(split(results, results$file), function(file) {
    failures <- file$message[file$kind %in% c("failure", "error")]
    passed <- sum(file$kind == "success")
    finding(if (length(failures)) "error" else if (passed) "ran" else "empty", failures)
  })
}
