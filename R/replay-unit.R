#' Turn a recorded unit into a project that runs it again
#'
#' Writes a folder with a unit's code and the files that it needs, its seed and settings, the
#' recorded outcome and log, and `replay.R`. That script runs the unit in plain R, without valpack,
#' and says whether the outcome recurs. It is what one sends to a package's maintainer.
#'
#' A record holds fingerprints, not code. The code is therefore taken from the installed package,
#' the recorded source of its tests or the folder of expectations, and the project says whether
#' those still match the fingerprints. Unless the unit failed alone, the project includes the units
#' that ran before it.
#'
#' @param oq A record, a run's folder or a bundle.
#' @param output_dir The project's folder. If anything goes wrong, it stays as it was.
#' @param ... Must be empty.
#' @inheritParams oq_log
#' @inheritParams unpack_call
#' @return Invisibly, a list of class `valpack_replay`: the manifest, with `dir` and `script`.
#'   `recorded` holds the outcome, and `fingerprints` says what still `matches` the record.
#' @seealso [unpack_call()] for a single call.
#' @export
#' @examples
#' oq <- oq_record("splines", max_topics = 1, dir = tempfile())
#' dir <- tempfile()
#' oq_replay(oq, "splines", "asVector", dir)
#' source(file.path(dir, "replay.R"), local = new.env(), chdir = TRUE)
oq_replay <- function(oq, package, unit, output_dir, ..., type = NULL, overwrite = FALSE) {
  check_no_dots(...)
  oq <- as_record(oq)
  row <- find_row(oq, package, unit, type)
  dir <- check_output_dir(output_dir, check_flag(overwrite))
  log <- unclass(oq_log(oq, package, unit, row$type))
  scratch <- local_scratch()
  origin <- find_origin(oq, row, scratch)
  batch <- list_batch(origin$package, row$type, oq$session, scratch)
  units <- units_to_run(oq, row, batch)
  manifest <- unit_manifest(oq, row, origin, batch, units)

  dir <- write_project(dir, overwrite, function(stage) {
    Map(write_file, lapply(units, code_of_unit, batch), stage, manifest$units$script)
    write_file(worker_source(), stage, "worker.R")
    write_file(log, stage, "recorded.log")
    copy_unit_files(batch, row, file.path(stage, "files"))
    manifest$checksums <<- checksums(stage, list.files(stage, recursive = TRUE, all.files = TRUE))
    write_file(unit_script(manifest), stage, "replay.R")
    saveRDS(manifest, file.path(stage, manifest_file))
  })
  place <- list(dir = dir, script = file.path(dir, "replay.R"))
  print(structure(c(manifest, place), class = "valpack_replay"))
}

#' @export
print.valpack_replay <- function(x, ...) {
  writeLines(format(x, ...))
  invisible(x)
}

#' @export
format.valpack_replay <- function(x, ...) {
  c(
    cli::rule(left = "valpack replay of a recorded unit"),
    printable(describe_unit(x)),
    excerpt(x$recorded$message),
    printable(c(
      describe_fingerprints(x), describe_predecessors(x),
      paste("Folder:", x$dir), paste("Run it with:", how_to_run(x$dir))
    ))
  )
}
