# What keeping results costs in time, room and memory, and how long comparing them takes.

source("bench/measure.R")
source("bench/altered.R")
source("tests/testthat/helper-packages.R")

copies <- list(without = altered_valpack(prepare_results = identity), with = altered_valpack())
runs <- side_by_side("Examples of 30 packages, and their results", copies, benchmark_packages)

bundle_size <- function(run) {
  bundle <- tempfile()
  suppressMessages(valpack::oq_bundle(valpack::oq_read(run), bundle))
  sum(file.size(dir(bundle, recursive = TRUE, full.names = TRUE))) / 1e6
}
sizes <- vapply(runs, bundle_size, 0)
cat(sprintf("  %s %6.1f MB,", names(sizes), sizes), sprintf("%.2fx\n", sizes[[2L]] / sizes[[1L]]))

# The same run so many times over, with other names for its packages.
multiplied <- function(run, times) {
  lines <- readLines(file.path(run, "journal.jsonl"))
  opening <- jsonlite::parse_json(lines[[1L]])
  packages <- opening$request$packages
  rename <- function(package, copy) `[[<-`(package, "name", paste0(package$name, copy))
  renamed <- function(copy) lapply(packages, rename, copy)
  opening$request$packages <- do.call(c, lapply(seq_len(times), renamed))
  of_batch <- grepl("^[{]\"entry\":\"(listed|attempt|row|uses)\",\"batch\"", lines)
  batch <- as.integer(sub("^[^,]*,\"batch\":([0-9]+).*", "\\1", lines[of_batch]))
  before <- sub("[0-9].*", "", lines[of_batch])
  after <- sub("^[^0-9]*[0-9]+", "", lines[of_batch])
  offsets <- rep((seq_len(times) - 1L) * length(packages), each = length(batch))
  dir <- tempfile()
  dir.create(dir)
  file.symlink(file.path(run, "logs"), dir)
  writeLines(con = file.path(dir, "journal.jsonl"), c(
    jsonlite::toJSON(opening, auto_unbox = TRUE, null = "null", digits = NA),
    paste0(before, batch + offsets, after), lines[[length(lines)]]
  ))
  valpack::oq_read(dir)
}

# With another seed, every example that draws random numbers has other results.
reseeded <- record_with(altered_valpack(example_seed = 2L), benchmark_packages)$dir
cat("\nComparing with a run from another seed\n")
for (times in c(15L, 30L, 60L)) {
  records <- lapply(c(runs$with, reseeded), multiplied, times)
  elapsed <- seconds(comparison <- valpack::oq_compare(records[[1L]], records[[2L]]))
  cat(sprintf(
    "  %d units, %d changed expressions: %.2f s\n",
    nrow(records[[1L]]$results), nrow(comparison$results), elapsed
  ))
}

lib <- install_package("large", list(a = c(
  "x <- runif(twice(62500000))", "x[1] <- 2",
  "writeLines(grep('VmHWM', readLines('/proc/self/status'), value = TRUE))"
)))
oq <- record("large", lib.loc = lib)
cat(sprintf(
  "\nA value of 1,000 MB: %.1f s, and at most %.0f MB\n", oq$results$elapsed,
  as.double(gsub("\\D", "", utils::tail(valpack::oq_log(oq, "large", "a"), 1L))) * 1024 / 1e6
))
