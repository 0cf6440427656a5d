# Makes a `valpack_oq` from a run's journal.

read_record <- function(dir) {
  # The engine's tables are tibbles, and subsetting them takes tibble's methods.
  loadNamespace("tibble")
  dir <- normalizePath(dir)
  record <- engine(rs_read_record, dir)
  record$details$log <- in_folder(dir, record$details$log)
  record$attempts$log <- in_folder(dir, record$attempts$log)

  session <- recorded_session(record$request)
  session$altered <- if (length(record$altered)) record$altered
  times <- lapply(record[c("started", "resumed", "ended")], as_utc)
  structure(
    c(
      list(
        results = record$details[c("package", "type", "unit", "status", "message", "elapsed")],
        summary = record$summary,
        session = c(session, times, finished = record$finished, dir = dir)
      ),
      record[c("details", "attempts", "cases", "suites", "packages")]
    ),
    assessment = record$assessment,
    class = "valpack_oq"
  )
}

in_folder <- function(dir, paths) {
  paths[!is.na(paths)] <- file.path(dir, paths[!is.na(paths)])
  paths
}
