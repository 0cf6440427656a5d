# Makes a `valpack_oq` from a run's journal.

read_record <- function(dir) {
  dir <- normalizePath(dir)
  record <- engine(rs_read_record, dir)
  details <- as_table(record$details, details_columns)
  attempts <- as_table(record$attempts, attempts_columns)
  details$log <- in_folder(dir, details$log)
  attempts$log <- in_folder(dir, attempts$log)

  session <- recorded_session(record$request)
  session$altered <- if (length(record$altered)) record$altered
  times <- lapply(record[c("started", "resumed", "ended")], as_utc)
  structure(
    list(
      results = details[names(results_columns)],
      summary = as_table(record$summary, summary_columns),
      session = c(session, times, finished = record$finished, dir = dir),
      details = details,
      attempts = attempts,
      cases = as_table(record$cases, cases_columns),
      suites = as_table(record$suites, list(package = "", origin = "", path = "", sha256 = "")),
      packages = as_table(record$packages, packages_columns)
    ),
    class = "valpack_oq"
  )
}

in_folder <- function(dir, paths) {
  paths[!is.na(paths)] <- file.path(dir, paths[!is.na(paths)])
  paths
}

results_columns <- list(
  package = "", type = "", unit = "", status = "", message = "", elapsed = 0
)
details_columns <- c(results_columns, list(
  reason = "", version = "", path = "", started = .POSIXct(0), warnings = 0L, log = "",
  reused = NA, host = ""
))
summary_columns <- list(
  package = "", type = "", pass = 0L, fail = 0L, skip = 0L, harness = 0L, elapsed = 0
)
attempts_columns <- list(
  package = "", type = "", unit = "", attempt = 0L, role = "", status = "", reason = "",
  message = "", started = .POSIXct(0), elapsed = 0, warnings = 0L, log = "", host = ""
)
cases_columns <- list(
  package = "", type = "", unit = "", case = "", status = "", passed = 0L, failed = 0L,
  skipped = 0L, message = "", line = 0L, elapsed = 0,
  label = "", description = "", expected = "", observed = ""
)
packages_columns <- list(
  package = "", version = "", path = "", origin = "", built = "", sha256 = "",
  requested = NA, changed = NA
)
