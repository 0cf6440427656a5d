# Has any other R that a unit starts watch the package too.

# R reads the file in R_TESTS as it starts, even with --vanilla. callr clears that variable, but
# passes on the file in R_ENVIRON_USER.
watch_other_processes <- function(batch, table) {
  start <- bquote(
    base::readRDS(.(file.path(the$programs, "worker.rds")))$watch_from_afar(
      .(the$programs), .(batch$package), .(batch$path), .(table)
    )
  )
  earlier <- function(name) if (file.exists(Sys.getenv(name))) readLines(Sys.getenv(name))
  path <- function(file) file.path(the$home, file)
  write_lines(c(earlier("R_TESTS"), deparse(start)), "startup.R")
  write_lines(deparse(start), "restart.R")
  # A line without a value would be ignored, so there is a dash in front.
  settings <- c("VALPACK_R_TESTS=-${R_TESTS}", sprintf("R_TESTS='%s'", path("restart.R")))
  write_lines(c(earlier("R_ENVIRON_USER"), settings), "Renviron")
  Sys.setenv(R_TESTS = path("startup.R"), R_ENVIRON_USER = path("Renviron"))
}

watch_from_afar <- function(programs, package, path, table) {
  if (is.null(.AutoloadEnv[[counter_name]])) {
    the$programs <- programs
    # It may be another build of R, and then it runs unwatched.
    try(silent = TRUE, if (watch_package(package, path, table, force)) watch_loading())
  }
  displaced <- Sys.getenv("VALPACK_R_TESTS")
  if (!nzchar(displaced)) return(invisible())
  Sys.unsetenv("VALPACK_R_TESTS")
  Sys.setenv(R_TESTS = substring(displaced, 2L))
  if (nzchar(Sys.getenv("R_TESTS"))) {
    source(Sys.getenv("R_TESTS"))
  } else if (Sys.getenv("R_DEFAULT_PACKAGES") == "NULL") {
    # It was loaded only to read our file.
    unloadNamespace("utils")
  }
  invisible()
}
