# Finds the installed packages that a run is about.

check_libraries <- function(paths) {
  paths <- check_strings(paths, "lib.loc")
  absent <- paths[!dir.exists(paths)]
  if (length(absent)) abort("{.arg lib.loc} has no folder {.path {absent}}.", "argument")
  paths <- unique(normalizePath(paths))
  # R_LIBS, which hands the libraries to the child processes, is split at colons.
  unusable <- paths[grepl(":", paths, fixed = TRUE)]
  if (length(unusable)) {
    abort("R cannot use a library with a colon in its path: {.path {unusable}}.", "argument")
  }
  paths
}

installed_paths <- function(libraries) {
  installed <- list.files(libraries, full.names = TRUE)
  installed <- installed[order(match(dirname(installed), libraries))]
  installed[file.exists(file.path(installed, "Meta", "package.rds"))]
}

locate_packages <- function(names, libraries) {
  installed <- installed_paths(libraries)
  paths <- installed[match(names, basename(installed))]
  if (anyNA(paths)) refuse_packages(names[is.na(paths)], unique(basename(installed)), libraries)
  lapply(paths, function(path) {
    list(name = basename(path), version = installed_version(path), path = path)
  })
}

package_names <- function(packages) vapply(packages, function(package) package$name, "")

installed_version <- function(path) {
  file <- file.path(path, "Meta", "package.rds")
  tryCatch(readRDS(file)$DESCRIPTION[["Version"]], error = function(error) {
    abort("{.path {file}} is damaged. Reinstall {basename(path)}.", "damaged", parent = error)
  })
}

refuse_packages <- function(absent, known, libraries) {
  abort(
    c(
      "{length(absent)} package{?s} {?is/are} not installed:",
      x = "{paste(with_near_matches(absent, known), collapse = ', ')}",
      i = "Looked in {.path {libraries}}."
    ),
    "not_installed",
    packages = absent
  )
}

# A package can be installed without help.
help_topics <- function(path) {
  index <- file.path(path, "help", "aliases.rds")
  if (!file.exists(index)) return(character())
  tryCatch(readRDS(index), condition = function(problem) {
    message <- "{.path {index}} is damaged, so the topics of {basename(path)} are unknown."
    cli::cli_warn(message, class = "valpack_warning_damaged")
    character()
  })
}
