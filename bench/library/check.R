# Runs the rows that are to be adjudicated in R CMD check's way, and saves what it finds.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
for (file in c("common.R", "check-examples.R", "check-tests.R")) source(file.path(here, file))

time_limit <- 1800

# `outcome` is "ran", "empty", "unclear" (one of those two), "error", "quit", "timeout" or "not_run".
finding <- function(outcome, errors = character()) list(outcome = outcome, errors = errors)

# What R wrote after the last line of code that it echoed.
last_words <- function(file) {
  lines <- iconv(readLines(file, warn = FALSE), "UTF-8", "UTF-8", sub = "byte")
  paste(utils::tail(lines[-seq_len(max(1L, grep("^[>+] ", lines)))], 40L), collapse = "\n")
}

check <- function(rows) {
  package <- rows$package[[1L]]
  type <- rows$type[[1L]]
  # The findings do not depend on valpack, so they can serve more than one of its runs.
  saved <- findings_file(package, type)
  if (file.exists(saved) && all(rows$unit %in% names(readRDS(saved)))) return()
  message("Checking ", type, " of ", package)
  work <- tempfile()
  dir.create(work)
  setwd(work)
  Sys.setenv("_R_CHECK_PACKAGE_NAME_" = package)
  found <- if (type == "examples") check_examples(package, rows$unit) else check_tests(package, rows$suite[[1L]])
  found[setdiff(rows$unit, names(found))] <- list(finding("not_run"))
  saveRDS(found, saved)
}

Sys.setenv(LC_COLLATE = "C", R_BROWSER = "false", R_PDFVIEWER = "false")
dir.create(output("check"), showWarnings = FALSE)
rows <- recorded_rows()
rows <- rows[rows$chosen, ]
done <- parallel::mclapply(
  split(rows, paste(rows$package, rows$type)), check,
  mc.cores = 2L, mc.preschedule = FALSE
)
for (error in Filter(function(result) inherits(result, "try-error"), done)) stop(error)
