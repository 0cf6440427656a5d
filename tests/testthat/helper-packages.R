# Builds and installs small real packages.

r_command <- function(...) {
  output <- suppressWarnings(system2(
    file.path(R.home("bin"), "R"), shQuote(c(...)),
    stdout = TRUE, stderr = TRUE, env = "R_TESTS="
  ))
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  invisible(output)
}

install_sources <- function(folders, lib = tempfile("lib"), tests = TRUE, compile = FALSE) {
  dir.create(lib, showWarnings = FALSE)
  flags <- c("--no-test-load", if (!compile) "--no-byte-compile", if (tests) "--install-tests")
  r_command("CMD", "INSTALL", flags, "-l", lib, folders)
  normalizePath(lib)
}

# Only a unit that uses its package can pass, so this puts a call before each piece of code.
with_use <- function(codes) lapply(codes, function(code) c("invisible(twice(1))", code))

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
install_package <- function(name, ..., lib = tempfile("lib"), compile = FALSE) {
  install_sources(write_package(name, ...), lib, compile = compile)
}

# `folder` is "fixtures", or "fixtures/hard" for code that only seems to run.
fixture_library <- local({
  libraries <- list()
  function(folder = "fixtures") {
    if (is.null(libraries[[folder]])) {
      sources <- list.files(testthat::test_path(folder), "^oq[a-z]+$", full.names = TRUE)
      has_vignettes <- dir.exists(file.path(sources, "vignettes"))
      sources[has_vignettes] <- vapply(sources[has_vignettes], build_source, "")
      libraries[[folder]] <<- install_sources(sources)
    }
    libraries[[folder]]
  }
})

# Only a package that was built has installed vignettes. Returns the tarball.
build_source <- function(folder) {
  folder <- normalizePath(folder)
  into <- tempfile("built")
  dir.create(into)
  withr::local_dir(into)
  withr::local_envvar(FIXTURE_IS_BUILDING = "yes")
  r_command("CMD", "build", folder)
  list.files(into, full.names = TRUE)
}
