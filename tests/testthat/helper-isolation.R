# Callers of another user, on a kernel with fewer features, among files that are theirs to lose.

is_root <- function() Sys.info()[["effective_user"]] == "root"

in_own_mounts <- c("unshare", "--user", "--map-root-user", "--mount")

has_namespaces <- suppressWarnings(system2("env", c(in_own_mounts, "true"), stderr = FALSE)) == 0L

skip_without_namespaces <- function() testthat::skip_if_not(has_namespaces, "needs user namespaces")

# A path in a new folder, for units that are given that folder as `writable`.
shared_file <- function() {
  dir.create(folder <- tempfile())
  file.path(normalizePath(folder), "file")
}

skip_without_landlock <- function() {
  withr::local_envvar(VALPACK_PROTECTION = "landlock")
  best <- engine(rs_best_protection, warden_path(), tempdir(), TRUE)
  testthat::skip_if_not(best == "landlock", "needs Landlock")
}

# A folder with a home, a study, and a library that has valpack. Another user can reach it.
local_world <- function(frame = parent.frame()) {
  world <- normalizePath(withr::local_tempdir(tmpdir = dirname(tempdir()), .local_envir = frame))
  write_files(world, list("home/notes.txt" = "notes", "study/data.csv" = "data"))
  for (folder in c("lib", "open", "tmp", "tools")) dir.create(file.path(world, folder))
  file.copy(system.file(package = "valpack"), file.path(world, "tools"), recursive = TRUE)
  world
}

without_program <- local({
  program <- NULL
  function() {
    if (is.null(program)) {
      program <<- tempfile("without")
      source <- testthat::test_path("fixtures", "without.c")
      stopifnot(system2("cc", shQuote(c("-o", program, source))) == 0L)
    }
    program
  }
})

# The value of `code` in a new R whose home and working folder are those of the `world`.
value_in <- function(world, code, user = "root", without = NULL, env = NULL, prefix = NULL) {
  place <- function(...) file.path(world, ...)
  result <- place("tmp", "value.rds")
  unlink(result)
  script <- bquote({
    library(valpack, lib.loc = .(place("tools")))
    saveRDS(.(code), .(result))
  })
  writeLines(deparse(script), place("tools", "script.R"))
  if (!is.null(without)) file.copy(without_program(), place("tools", "without"))
  become <- if (user == "ordinary" && is_root()) {
    system2("chown", c("-R", "64123:64123", shQuote(world)))
    c("setpriv", "--reuid=64123", "--regid=64123", "--clear-groups")
  } else if (user == "root" && !is_root()) {
    in_own_mounts
  }
  command <- c(
    become, if (!is.null(without)) c(place("tools", "without"), paste(without, collapse = ",")),
    prefix, file.path(R.home("bin"), "Rscript"), "--vanilla", place("tools", "script.R")
  )
  output <- processx::run(
    command[[1L]], command[-1L],
    wd = place("study"), error_on_status = FALSE, stderr_to_stdout = TRUE, timeout = 120,
    env = c(
      "current",
      HOME = place("home"), TMPDIR = place("tmp"), R_USER_DATA_DIR = place("home", "data"),
      R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "", env
    )
  )
  if (!file.exists(result)) stop("The caller ended with ", output$status, ": ", output$stdout)
  readRDS(result)
}

# All the text of the files in these folders.
text_in <- function(...) {
  files <- list.files(c(...), recursive = TRUE, all.files = TRUE, full.names = TRUE)
  vapply(files, FUN.VALUE = "", function(file) {
    bytes <- readBin(file, "raw", file.size(file))
    if (endsWith(file, ".results")) bytes <- memDecompress(bytes, "gzip")
    iconv(rawToChar(bytes[bytes != 0L]), "latin1", "ASCII", sub = "?")
  })
}
