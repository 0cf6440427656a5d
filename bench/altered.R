# valpack has no switches for watching and recording, so their cost is seen beside an altered copy.

# The arguments replace objects of the worker. Returns the library.
altered_valpack <- function(...) {
  library <- tempfile()
  dir.create(library)
  file.copy(find.package("valpack"), library, recursive = TRUE)
  file <- file.path(library, "valpack", "bin", "worker.rds")
  worker <- readRDS(file)
  at_home <- function(part) if (is.function(part)) `environment<-`(part, worker) else part
  saveRDS(list2env(lapply(list(...), at_home), worker), file, compress = FALSE)
  library
}

# Returns the run's folder, and the seconds that it took.
record_with <- function(library, ...) {
  dir <- tempfile()
  arguments <- list(..., jobs = 1, network = FALSE, quiet = TRUE, dir = dir)
  script <- tempfile()
  writeLines(deparse(call("invisible", as.call(c(quote(valpack::oq_record), arguments)))), script)
  elapsed <- seconds(stopifnot(system2("Rscript", script, env = paste0("R_LIBS=", library)) == 0L))
  list(dir = dir, elapsed = elapsed)
}

# A machine's speed drifts by more than the difference, so the two run at once, with one job each.
side_by_side <- function(title, libraries, ...) {
  cat("\n", title, "\n", sep = "")
  for (round in seq_len(rounds)) {
    runs <- parallel::mclapply(libraries, record_with, ..., mc.cores = 2L)
    times <- vapply(runs, `[[`, 0, "elapsed")
    ratio <- times[[2L]] / times[[1L]]
    cat(sprintf("  %s %6.1f s,", names(times), times), sprintf("%.3fx\n", ratio))
  }
  invisible(lapply(runs, `[[`, "dir"))
}
