# Unpacks `call` as a user would at the top level, without the print.
unpack <- function(call, ..., dir = tempfile("replay"), env = parent.frame()) {
  unpacking <- as.call(c(quote(valpack::unpack_call), substitute(call), dir, list(...)))
  utils::capture.output(unpacked <- eval(unpacking, env))
  unpacked
}

# Runs a script in its folder with a new `Rscript --vanilla`, which sees R's own library and `libs`.
# Returns the output, with the exit status as an attribute.
run_script <- function(dir, script = "replay.R", libs = character(), env = character()) {
  libs <- paste(libs, collapse = ":")
  result <- processx::run(
    file.path(R.home("bin"), "Rscript"), c("--vanilla", script),
    wd = dir, error_on_status = FALSE, stderr_to_stdout = TRUE, timeout = 60,
    env = c("current", R_LIBS = libs, R_LIBS_USER = "NULL", R_LIBS_SITE = "NULL", R_TESTS = "", env)
  )
  structure(result$stdout, status = result$status)
}

expect_replays <- function(unpacked, libs = character(), ...) {
  output <- run_script(unpacked$dir, libs = libs, ...)
  is_verified <- attr(output, "status") == 0L && grepl("Replay verified.", output, fixed = TRUE)
  testthat::expect(is_verified, paste(unpacked$call, "did not replay:\n", output))
  invisible(output)
}

# Quicker than a new process, where it does not matter what this one has loaded.
source_here <- function(dir, script = "replay.R") {
  printed <- utils::capture.output(source(file.path(dir, script), new.env(), chdir = TRUE))
  paste(printed, collapse = "\n")
}

edit_file <- function(file, old, new) {
  lines <- readLines(file)
  stopifnot(any(grepl(old, lines, fixed = TRUE)))
  writeLines(sub(old, new, lines, fixed = TRUE), file)
}

# R's own library holds recommended packages too, so links to all the others take its place.
expect_replays_without <- function(unpacked, ...) {
  paths <- list.files(.libPaths(), full.names = TRUE)
  paths <- paths[basename(paths) != unpacked$provenance$package & !duplicated(basename(paths))]
  lib <- tempfile("lib")
  dir.create(lib)
  file.symlink(paths[basename(paths) != "valpack"], lib)
  script <- tempfile(fileext = ".R")
  writeLines(c(
    sprintf("assign('.lib.loc', %s, environment(.libPaths))", deparse(lib)),
    "source('replay.R')",
    sprintf("stopifnot(!isNamespaceLoaded('%s'))", unpacked$provenance$package)
  ), script)
  expect_replays(unpacked, script = script, ...)
}

# Loads the package `unpacked`, whose code has each feature that extraction has to handle.
unpacked_library <- local({
  lib <- NULL
  function() {
    if (is.null(lib)) {
      source <- write_package(
        "unpacked",
        code = readLines(testthat::test_path("fixtures", "replay-package.R")),
        fields = list(Imports = "whisker", Repository = "Shelf")
      )
      lib <<- install_sources(write_files(source, list(
        NAMESPACE = c(
          "exportPattern('^[a-z]+$')", "importFrom(whisker, whisker.escape)",
          "S3method(area, square)", "S3method(area, circle)", "S3method(area, shape)",
          "S3method(xtfrm, grade, rank_of_grade)", "S3method(format, shape)"
        ),
        "man/chain.Rd" = "\\name{chain}\\alias{chain}\\title{Follow a Chain}\\description{B}"
      )))
      loadNamespace("unpacked", lib)
    }
    lib
  }
})

folder_state <- function(dir) {
  entries <- list.files(dir, recursive = TRUE, all.files = TRUE, include.dirs = TRUE)
  stats::setNames(suppressWarnings(tools::md5sum(file.path(dir, entries))), entries)
}

# expect_match() may evaluate its object twice, which here would run a script twice.
expect_text <- function(text, pattern, ...) {
  force(text)
  testthat::expect_match(text, pattern, ...)
}

replay_of <- function(oq, package, unit, ..., dir = tempfile("replay")) {
  utils::capture.output(project <- oq_replay(oq, package, unit, dir, ...))
  project
}
