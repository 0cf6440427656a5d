# Holds what oq_plan() finds in the library's scripts and vignettes against what a real run of each
# looks up. Run it in isolate.sh.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
scripts_wanted <- 200L
seconds_for_each <- 4

roots <- find.package(readLines(file.path(here, "packages.txt")), quiet = TRUE)
vignettes <- Sys.glob(file.path(roots, "doc", "*.R"))
is_markdown <- file.exists(paste0(vignettes, "md"))
tests <- Sys.glob(sprintf("/usr/share/doc/r-cran-%s/tests/*.R", tolower(basename(roots))))
tests <- grep("testthat|tinytest|test-all", tests, invert = TRUE, value = TRUE)
# The drafting was tuned on the first of these, and not on the second.
files <- switch(c(commandArgs(trailingOnly = TRUE), "others")[[1L]],
  tuned = c(Sys.glob(file.path(roots, "demo", "*.R")), paste0(vignettes[is_markdown], "md")),
  others = c(vignettes[!is_markdown], tests)
)
set.seed(1L)
files <- sample(files)

measure <- function(file) {
  study <- tempfile()
  dir.create(study)
  file.copy(file, study)
  log <- tempfile()
  file.create(log)
  ran <- processx::run(
    "Rscript", c(file.path(here, "lookups.R"), sub("md$", "", file), log),
    wd = study, timeout = seconds_for_each, error_on_status = FALSE, stdout = NULL, stderr = NULL
  )
  called <- readLines(log)
  if (length(called) < 3L) return(NULL)
  unlink(setdiff(dir(study, full.names = TRUE), file.path(study, basename(file))), recursive = TRUE)
  uses <- suppressMessages(valpack::oq_plan(study, tempfile()))
  uses <- uses[!is.na(uses$package) & !is.na(uses[["function"]]), ]
  found <- paste0(uses$package, "::", uses[["function"]])
  is_whole <- identical(ran$status, 0L)
  list(
    called = called, missed = setdiff(called, found),
    found = if (is_whole) found, uncalled = if (is_whole) setdiff(found, called)
  )
}

results <- list()
for (file in files) if (length(results) < scripts_wanted) results[[file]] <- measure(file)
all_of <- function(part) unlist(lapply(results, `[[`, part), use.names = FALSE)
share <- function(part, whole) {
  counts <- c(length(all_of(part)), length(all_of(whole)))
  sprintf("%d of %d (%.1f%%)", counts[[1L]], counts[[2L]], 100 * counts[[1L]] / counts[[2L]])
}
cat(length(results), "scripts, with", sum(grepl("/doc/[^/]*$", names(results))), "vignettes\n")
cat("Called, and not found:", share("missed", "called"), "\n")
cat("Found and not called, in those that ran to their end:", share("uncalled", "found"), "\n")
for (part in c("missed", "uncalled")) print(utils::head(sort(-table(all_of(part))) * -1L, 40L))
