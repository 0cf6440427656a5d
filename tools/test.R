#!/usr/bin/env Rscript
# Runs the R tests against the installed valpack. An argument selects files by name.

filter <- commandArgs(trailingOnly = TRUE)
testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter)) filter[[1L]],
  package = "valpack", load_package = "installed", reporter = "check"
)
