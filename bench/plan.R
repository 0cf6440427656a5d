# Checking an installation against a bundle, and drafting a plan from many scripts.

source("bench/measure.R")

packages <- utils::head(unique(rownames(utils::installed.packages())), 300L)
bundle <- tempfile()
# No unit is needed for the fingerprints.
oq <- record(packages, types = "reference", timeout = 0.001)
suppressMessages(valpack::oq_bundle(oq, bundle))
folders <- tempfile()
writeLines(oq$packages$path, folders)
hashing <- "xargs -d '\\n' sh -c 'find -L \"$@\" -type f -print0' sh < %s | xargs -0 sha256sum"
race(
  sprintf("%d packages against their bundle", nrow(oq$packages)),
  sha256sum = function() system(sprintf(hashing, folders), ignore.stdout = TRUE),
  `oq_installation()` = function() valpack::oq_installation(bundle, stop = TRUE)
)

scripts <- Sys.glob(outer(.libPaths(), c("*/demo/*.R", "*/doc/*.R", "*/doc/*.Rmd"), file.path))
scripts <- rep_len(scripts, 1000L)
study <- tempfile()
dir.create(study)
stopifnot(file.copy(scripts, file.path(study, paste0(seq_along(scripts), "-", basename(scripts)))))
lines <- sum(lengths(lapply(scripts, readLines, warn = FALSE)))
times <- replicate(rounds, seconds(suppressMessages(valpack::oq_plan(study, tempfile()))))
cat(sprintf("\nDrafting from 1,000 scripts, with %d lines: %.1f s\n", lines, stats::median(times)))
