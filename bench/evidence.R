# Requalifying an unchanged library, and writing and verifying a large bundle.

source("bench/measure.R")

quietly <- function(code) suppressMessages(code)

bundle <- tempfile()
quietly(valpack::oq_bundle(record(benchmark_packages), bundle))
race(
  "Requalifying 30 unchanged packages",
  "reusing a bundle" = function() {
    stopifnot(all(record(benchmark_packages, reuse = bundle)$details$reused))
  },
  "first run" = function() record(benchmark_packages)
)

# A run of 500 packages with 50 units each, every one with a log, and one in a hundred failing.
synthetic_run <- function(packages = 500L, units = 50L) {
  real <- record("whisker")
  opening <- jsonlite::parse_json(readLines(file.path(real$session$dir, "journal.jsonl"), 1L))
  names <- sprintf("package%d", seq_len(packages))
  opening$request$packages <- lapply(names, function(name) {
    list(name = name, version = "1.0", path = file.path("/library", name))
  })
  topics <- sprintf("topic%d", seq_len(units))
  batch <- rep(seq_len(packages) - 1L, each = units)
  logs <- sprintf("logs/%s/examples/%s.log", names[batch + 1L], topics)
  reason <- ifelse(seq_along(batch) %% 100L == 0L, "error", "completed")
  verdict <- sprintf('"batch":%d,"unit":"%s","reason":"%s"', batch, topics, reason)
  verdict <- paste0(verdict, ',"message":"A.","host":"a"')
  timing <- '"number":1,"role":"in_order","started":1.8e9,"elapsed":0.1,"warnings":0'

  dir <- tempfile()
  for (folder in unique(dirname(logs))) dir.create(file.path(dir, folder), recursive = TRUE)
  text <- valpack::oq_log(real, "whisker", "iteratelist")
  for (log in logs) writeLines(text, file.path(dir, log))
  writeLines(con = file.path(dir, "journal.jsonl"), c(
    jsonlite::toJSON(opening, auto_unbox = TRUE, null = "null", digits = NA),
    sprintf('{"entry":"listed","batch":%d,"units":%s}', unique(batch), jsonlite::toJSON(topics)),
    sprintf('{"entry":"attempt",%s,%s,"log":"%s"}', verdict, timing, logs),
    sprintf('{"entry":"row",%s,"attempt":1}', verdict),
    '{"entry":"closed","at":1.9e9,"interrupted":false}'
  ))
  valpack::oq_read(dir)
}

large <- synthetic_run()
race(
  sprintf("A bundle of %d units", nrow(large$results)),
  written = function() quietly(valpack::oq_bundle(large, bundle <<- tempfile())),
  verified = function() quietly(valpack::oq_verify(bundle))
)
