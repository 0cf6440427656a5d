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

# A machine's speed drifts by more than the difference, so the two run at once, with one job each.
side_by_side <- function(title, ...) {
  run <- as.call(c(quote(valpack::oq_record), list(..., jobs = 1, network = FALSE, quiet = TRUE)))
  run$dir <- quote(tempfile())
  script <- tempfile()
  writeLines(deparse(call("invisible", run)), script)
  with_copy <- function(library) {
    seconds(stopifnot(system2("Rscript", script, env = paste0("R_LIBS=", library)) == 0L))
  }
  times <- replicate(rounds, unlist(parallel::mclapply(copies, with_copy, mc.cores = 2L)))
  cat("\n", title, "\n", sep = "")
  cat(sep = "", sprintf(
    "  unwatched %6.1f s, watched %6.1f s: %.3fx\n",
    times["unwatched", ], times["watched", ], times["watched", ] / times["unwatched", ]
  ))
}

suites <- readLines("bench/suites.txt")
side_by_side("Examples of 30 packages", benchmark_packages)
side_by_side("Tests of 24 packages", suites, types = "tests", sources = debian_sources(suites))
