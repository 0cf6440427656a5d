# What watching the package costs. valpack has no switch for that, so the peer is an altered copy.

source("bench/measure.R")
source("bench/debian-sources.R")

copy_of_valpack <- function(is_watching) {
  library <- tempfile()
  dir.create(library)
  file.copy(find.package("valpack"), library, recursive = TRUE)
  file <- file.path(library, "valpack", "bin", "worker.rds")
  worker <- readRDS(file)
  if (!is_watching) worker$can_be_watched <- `environment<-`(function(batch) FALSE, worker)
  saveRDS(worker, file, compress = FALSE)
  library
}
copies <- lapply(c(unwatched = FALSE, watched = TRUE), copy_of_valpack)

race_copies <- function(title, ...) {
  run <- as.call(c(quote(record), list(...)))
  script <- tempfile()
  writeLines(c("source('bench/measure.R')", deparse(call("invisible", run))), script)
  with_copy <- function(library) {
    function() stopifnot(system2("Rscript", script, env = paste0("R_LIBS=", library)) == 0L)
  }
  do.call(race, c(title, lapply(copies, with_copy)))
}

suites <- readLines("bench/suites.txt")
race_copies("Examples of 30 packages", benchmark_packages)
race_copies("Tests of 24 packages", suites, types = "tests", sources = debian_sources(suites))
