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
      record[c("details", "attempts", "cases", "suites", "packages", "exports")],
      list(reached = reached_table(record)),
      if (!is.null(record$installation)) list(installation = as_installation(record$installation)),
      record$matrix,
      if (!is.null(record$drift)) list(drift = with_notes(record$drift))
    ),
    assessment = record$assessment,
    class = "valpack_oq"
  )
}

reached_table <- function(record) {
  places <- record$reached
  of_unit <- function(column) record$details[[column]][places$detail]
  tibble::new_tibble(list(
    package = of_unit("package"), `function` = as.character(places$names)[places$name],
    type = of_unit("type"), unit = of_unit("unit"), case = record$cases$case[places$case],
    direct = places$direct
  ), nrow = length(places$name))
}

in_folder <- function(dir, paths) {
  paths[!is.na(paths)] <- file.path(dir, paths[!is.na(paths)])
  paths
}
