# Every function and shell command that works on a record, on 10, 25,000 and 250,000 units.

source("bench/measure.R")
source("bench/synthetic.R")

# As if the run had been killed just before it closed.
cut_short <- function(dir) {
  journal <- file.path(dir, "journal.jsonl")
  stopifnot(system2("sed", c("-i", "'$d'", shQuote(journal))) == 0L)
}

# For a new process, so that the peak is this size's own.
time_each_step <- function(lib, cut_short) {
  source("bench/measure.R")
  times <- c()
  timed <- function(name, code) {
    times[[name]] <<- seconds(utils::capture.output(value <- suppressMessages(code)))
    value
  }
  program <- system.file("exec", "valpack", package = "valpack")
  shell <- function(...) stopifnot(system2(program, c(...), FALSE, FALSE) < 2L)
  packages <- list.files(lib)
  bundle <- tempfile()
  oq <- timed("oq_record()", record(packages, lib.loc = lib))
  stopifnot(oq$results$status != "harness")
  timed("oq_read()", valpack::oq_read(oq$session$dir))
  timed("print(), summary()", c(print(oq), print(summary(oq))))
  timed("oq_log()", valpack::oq_log(oq, "copy1", "topic5"))
  timed("oq_replay()", valpack::oq_replay(oq, "copy1", "topic5", tempfile()))
  timed("oq_bundle()", valpack::oq_bundle(oq, bundle))
  timed("oq_verify()", valpack::oq_verify(bundle))
  timed("oq_compare()", print(valpack::oq_compare(bundle, oq)))
  peak <- peak_mb()
  loadNamespace("testthat")
  timed("expect_oq()", tryCatch(valpack::expect_oq(oq), expectation_failure = identity))
  cut_short(oq$session$dir)
  timed("oq_resume()", valpack::oq_resume(oq$session$dir, quiet = TRUE))

  root <- tempfile()
  shares <- file.path(root, 1:2)
  timed("valpack record", for (share in 1:2) {
    place <- c("--shard", paste0(share, "/2"), "--dir", shares[[share]])
    shell("record", "--all", "--lib", lib, "--jobs", 2L, place)
  })
  cut_short(oq$session$dir)
  timed("valpack resume", shell("resume", oq$session$dir))
  timed("valpack merge", shell("merge", shares, "--dir", tempfile()))
  timed("valpack verify", shell("verify", bundle))
  timed("valpack compare", shell("compare", bundle, bundle))
  timed("oq_merge()", valpack::oq_merge(shares, dir = tempfile()))
  stopifnot(nrow(timed("oq_runs()", valpack::oq_runs(root))) == 2L)
  stopifnot(nrow(timed("oq_prune()", valpack::oq_prune(0, root = root))) == 2L)
  c(unlist(times), "peak memory, MB" = peak)
}

sizes <- list("10" = c(2L, 5L), "25,000" = c(25L, 1000L), "250,000" = c(250L, 1000L))
cat("\nSeconds, by the number of units\n")
print(round(digits = 2L, do.call(cbind, lapply(sizes, function(size) {
  callr::r(time_each_step, list(synthetic_library(size[[1L]], size[[2L]]), cut_short))
}))))
