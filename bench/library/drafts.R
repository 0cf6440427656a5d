# Holds what oq_plan() finds in the library's demos and vignettes against what a real run of each
# looks up. Run it in isolate.sh.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
scripts_wanted <- 200L
seconds_for_each <- 6

roots <- find.package(readLines(file.path(here, "packages.txt")), quiet = TRUE)
vignettes <- Sys.glob(file.path(roots, "doc", "*.Rmd"))
vignettes <- vignettes[file.exists(sub("md$", "", vignettes))]
set.seed(1L)
# The drafting was tuned on those at the start of this order.
files <- rev(sample(c(Sys.glob(file.path(roots, "demo", "*.R")), vignettes)))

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
cat(length(results), "scripts, of which", sum(endsWith(names(results), "md")), "are vignettes\n")
cat("They are the last", match(names(results)[[length(results)]], files), "of", length(files), "\n")
cat("Called, and not found:", share("missed", "called"), "\n")
cat("Found and not called, in those that ran to their end:", share("uncalled", "found"), "\n")
for (part in c("missed", "uncalled")) print(utils::head(sort(-table(all_of(part))) * -1L, 40L))
