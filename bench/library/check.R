# Runs the rows that are to be adjudicated in R CMD check's way, and saves what it finds.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
for (file in c("common.R", "findings.R", "check-examples.R", "check-tests.R")) {
  source(file.path(here, file))
}

check <- function(rows) {
  package <- rows$package[[1L]]
  type <- rows$type[[1L]]
  # The findings do not depend on valpack, so they can serve more than one of its runs.
  saved <- findings_file(package, type)
  wanted <- rows$unit[rows$chosen]
  if (all(wanted %in% if (file.exists(saved)) names(readRDS(saved)))) return()
  message("Checking ", type, " of ", package)
  work <- tempfile()
  dir.create(work)
  setwd(work)
  Sys.setenv("_R_CHECK_PACKAGE_NAME_" = package)
  found <- switch(type,
    examples = check_examples(package, wanted),
    tests = check_tests(package, rows$suite[[1L]], rows$unit, file.path(here, "keep-results.R"))
  )
  saveRDS(found, saved)
}

Sys.setenv(LC_COLLATE = "C", R_BROWSER = "false", R_PDFVIEWER = "false")
dir.create(output("check"), showWarnings = FALSE)
rows <- recorded_rows()
done <- parallel::mclapply(
  split(rows, paste(rows$package, rows$type)), check,
  mc.cores = 2L, mc.preschedule = FALSE
)
for (error in Filter(function(result) inherits(result, "try-error"), done)) stop(error)
