#' @rdname code_coverage
#' @export
package_coverage <- function(path = ".", type = "tests", ...,
                             record_tests = getOption("covr.record_tests", FALSE), max_hits = 5e7,
                             timeout = Inf, quiet = FALSE) {
  own_types <- c("tests", "examples", "vignettes")
  type <- check_choices(type, c(own_types, "all"))
  if ("all" %in% type) type <- own_types
  tracing <- list(
    kind = "lines", record_tests = check_flag(record_tests), max_hits = check_count(max_hits)
  )
  if (!is_source_folder(check_string(path)) || dir.exists(file.path(path, "Meta"))) {
    abort("{.path {path}} is not the folder of a source package.", "source")
  }
  scratch <- local_scratch()
  source <- read_source(normalizePath(path), type, scratch)
  tracing$source <- install_with_srcrefs(source, scratch)

  run <- traced_run(
    tracing, source$name,
    lib.loc = file.path(scratch, "library"), types = type, timeout = timeout, ..., quiet = quiet
  )
  sites <- run$sites[[source$name]]
  if (is.null(sites)) {
    abort(
      c("{source$name} could not be loaded.", x = "{why_incomplete(run$details)[1L]}"),
      "source"
    )
  }
  point_to_source(sites, tracing$source, source$path)
  new_coverage(
    sites, sum_of_traces(run$attempts, names(sites), tracing), why_incomplete(run$details),
    package = list(package = source$name, version = source$version, path = source$path),
    root = source$path
  )
}

# Installs from a copy, since R builds in the source's folder. Returns the copy.
install_with_srcrefs <- function(source, scratch) {
  copy <- file.path(scratch, "source", source$name)
  library <- file.path(scratch, "library")
  for (folder in c(copy, library)) dir.create(folder, recursive = TRUE)
  entries <- list.files(source$path, all.files = TRUE, no.. = TRUE)
  ignore_file <- file.path(source$path, ".Rbuildignore")
  patterns <- c("^[.]git$", if (file.exists(ignore_file)) readLines(ignore_file, warn = FALSE))
  for (pattern in patterns) {
    is_ignored <- nzchar(pattern) & grepl(pattern, entries, perl = TRUE, ignore.case = TRUE)
    entries <- entries[!is_ignored | entries == "tests"]
  }
  file.copy(file.path(source$path, entries), copy, recursive = TRUE)
  system2("chmod", c("-R", "u+w", shQuote(copy)))

  flags <- c(
    "--preclean", "--install-tests", "--with-keep.source", "--no-byte-compile", "--no-test-load"
  )
  log <- file.path(scratch, "install.log")
  status <- system2(
    file.path(R.home("bin"), "R"), c("CMD", "INSTALL", flags, "-l", shQuote(c(library, copy))),
    stdout = log, stderr = log,
    env = c("R_TESTS=", paste0("R_LIBS=", shQuote(paste(.libPaths(), collapse = ":"))))
  )
  if (status != 0L) {
    end <- paste(utils::tail(readLines(log, warn = FALSE), 15L), collapse = "\n")
    problem <- paste(source$name, "could not be installed.")
    rlang::abort(c(problem, end), error_class("source"), call = NULL)
  }
  copy
}

# The source references name the copy, and so do the directives in the text that they hold.
point_to_source <- function(sites, copy, path) {
  srcfiles <- unique(lapply(sites, function(site) attr(site$srcref, "srcfile")))
  for (srcfile in srcfiles) srcfile$filename <- sub(copy, path, srcfile$filename, fixed = TRUE)
  for (text in unique(lapply(srcfiles, `[[`, "original"))) {
    if (is.null(text)) next
    is_directive <- startsWith(text$lines, "#line 1 \"")
    text$lines[is_directive] <- sub(copy, path, text$lines[is_directive], fixed = TRUE)
  }
}

# Joins the traces of several units, as if one process had run them in turn.
sum_of_traces <- function(traces, places, tracing) {
  counts <- numeric(length(places))
  no_hits <- matrix(0L, 0L, 3L, dimnames = list(NULL, c("test", "depth", "i")))
  hits <- rep(list(list(no_hits)), length(places))
  tests <- list()
  is_cut_short <- FALSE
  for (trace in traces) {
    at <- match(trace$places, places)
    counts[at] <- counts[at] + trace$counts
    if (!tracing$record_tests || is_cut_short) next
    hits[at] <- Map(function(earlier, more) {
      more[, "test"] <- more[, "test"] + length(tests)
      c(earlier, list(more))
    }, hits[at], trace$hits)
    tests <- c(tests, trace$tests)
    is_cut_short <- trace$is_cut_short || sum(counts) > tracing$max_hits
  }
  hits <- if (tracing$record_tests) lapply(hits, do.call, what = rbind)
  list(counts = counts, hits = hits, tests = tests, is_cut_short = is_cut_short)
}

why_incomplete <- function(details) {
  rows <- details[details$status %in% c("fail", "harness"), ]
  if (!any(details$status %in% c("pass", "fail"))) rows <- details
  outcome <- c(fail = "failed", harness = "was not judged", skip = "was skipped")[rows$status]
  sprintf("%s %s %s: %s", rows$type, rows$unit, outcome, rows$message)
}
