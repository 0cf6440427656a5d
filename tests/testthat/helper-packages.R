# Builds and installs small real packages.

r_command <- function(...) {
  output <- suppressWarnings(system2(
    file.path(R.home("bin"), "R"), shQuote(c(...)),
    stdout = TRUE, stderr = TRUE, env = "R_TESTS="
  ))
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  invisible(output)
}

install_sources <- function(folders, lib = tempfile("lib"), tests = TRUE) {
  dir.create(lib, showWarnings = FALSE)
  flags <- c("--no-test-load", "--no-byte-compile", if (tests) "--install-tests")
  r_command("CMD", "INSTALL", flags, "-l", lib, folders)
  normalizePath(lib)
}

write_files <- function(folder, files) {
  for (at in seq_along(files)) {
    path <- file.path(folder, names(files)[[at]])
    dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
    writeLines(files[[at]], path, useBytes = TRUE)
  }
  folder
}

# `examples` holds each topic's code, in Rd. `fields` adds to DESCRIPTION, or overrides it.
write_package <- function(name, examples = list(), code = "twice <- function(x) 2 * x",
                          fields = list(), files = list()) {
  fields <- utils::modifyList(
    list(
      Package = name, Version = "1.0", Title = "A Fixture", Description = "For tests.",
      Author = "valpack", Maintainer = "valpack <tests@valpack.invalid>", License = "CC0",
      Encoding = "UTF-8"
    ),
    fields
  )
  pages <- Map(function(topic, example) {
    header <- sprintf("\\name{%1$s}\\alias{%1$s}\\title{A}\\description{B}", topic)
    c(header, "\\examples{", example, "}")
  }, names(examples), examples)
  write_files(file.path(tempfile("source"), name), c(
    list(
      DESCRIPTION = paste0(names(fields), ": ", fields),
      NAMESPACE = "exportPattern('^[a-z]')",
      "R/code.R" = code
    ),
    stats::setNames(pages, sprintf("man/%s.Rd", names(examples))),
    files
  ))
}

# Returns the library.
install_package <- function(name, ..., lib = tempfile("lib")) {
  install_sources(write_package(name, ...), lib)
}

fixture_library <- local({
  lib <- NULL
  function() {
    folders <- list.dirs(testthat::test_path("fixtures"), recursive = FALSE)
    if (is.null(lib)) lib <<- install_sources(grep("/oq[a-z]+$", folders, value = TRUE))
    lib
  }
})
