#!/usr/bin/env Rscript
# Lints all R code, except the fixtures, which are broken on purpose, and generated code.

# lintr reads one file at a time, so it has to be shown what a file's neighbours define.
lint_with <- function(folders, neighbours = character()) {
  defined <- attach(NULL, name = "neighbours")
  on.exit(detach("neighbours"))
  for (file in Sys.glob(neighbours)) sys.source(file, defined)
  files <- setdiff(Sys.glob(file.path(folders, "*.R")), "R/extendr-wrappers.R")
  unlist(lapply(files, lintr::lint), recursive = FALSE)
}

library(testthat)
helpers <- "tests/testthat/helper-*.R"
for_benchmarks <- sprintf("bench/%s.R", c("measure", "altered", "synthetic", "defects/seed"))
lints <- c(
  lint_with(c("R", "src", "tools")),
  lint_with("inst/worker", c("R/package-exports.R", "R/trace-functions.R", "inst/worker/*.R")),
  lint_with(c("tests", "tests/testthat"), helpers),
  lint_with("bench", c(for_benchmarks, "bench/reference/*.R", helpers)),
  lint_with(c("bench/defects", "tools/reference", "inst/reference/*")),
  lint_with("bench/reference", c(for_benchmarks, "bench/reference/*.R")),
  lint_with("bench/library", sprintf("bench/library/%s.R", c("common", "findings", "check-*")))
)
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0L))
