# Finds the source of each package among `sources`, so that its tests and vignettes can be run.

tarball_pattern <- "[.](tar[.](gz|bz2|xz)|tgz)$"

check_sources <- function(sources) {
  sources <- check_strings(sources)
  absent <- sources[!file.exists(sources)]
  if (length(absent)) abort("{.arg sources} has no file or folder {.path {absent}}.", "source")
  normalizePath(sources)
}

# Gives `source` to each package that has one, preferring that of the installed version.
with_sources <- function(packages, sources, types, scratch) {
  if (is.null(sources) || all(has_expectations(types))) return(packages)
  versions <- vapply(packages, function(package) package$version, "")
  names(versions) <- package_names(packages)
  paths <- unique(unlist(lapply(sources, sources_in, versions)))
  found <- lapply(paths, read_source, types, scratch)
  found <- split(found, vapply(found, function(source) source$name, ""))
  lapply(packages, function(package) {
    own <- found[[package$name]]
    source <- c(Filter(function(source) source$version == package$version, own), own)[1L][[1L]]
    if (is.null(source)) return(package)
    package$source <- c(source, sha256 = source_digest(source$path, types))
    package
  })
}

source_digest <- function(path, types) engine(rs_source_digest, path, as.list(types))

is_source_folder <- function(path) file.exists(file.path(path, "DESCRIPTION"))

# A mirror holds thousands of tarballs, so those with CRAN's names are chosen without opening them.
sources_in <- function(path, versions) {
  if (!dir.exists(path) || is_source_folder(path)) return(path)
  entries <- list.files(c(path, file.path(path, "Archive", names(versions))), full.names = TRUE)
  folders <- entries[is_source_folder(entries)]
  tarballs <- grep(tarball_pattern, entries, value = TRUE, ignore.case = TRUE)
  if (!length(c(folders, tarballs))) {
    abort("{.path {path}} is not a source package and holds none.", "source")
  }
  stems <- sub(tarball_pattern, "", basename(tarballs), ignore.case = TRUE)
  names <- ifelse(grepl("^[[:alnum:].]+_[0-9.-]+$", stems), sub("_.*", "", stems), NA)
  is_exact <- stems %in% paste(names(versions), versions, sep = "_")
  # One of another version is read only to say so.
  is_nearest <- names %in% setdiff(names(versions), names[is_exact]) & !duplicated(names)
  c(folders, tarballs[is.na(names) | is_exact | is_nearest])
}

read_source <- function(path, types, scratch) {
  folder <- path
  if (!dir.exists(path)) {
    unpacked <- tempfile("source-", scratch)
    engine(rs_unpack_source, path, as.list(types), unpacked)
    folder <- Filter(is_source_folder, list.files(unpacked, full.names = TRUE))
  }
  fields <- tryCatch(
    read.dcf(file.path(folder, "DESCRIPTION"), c("Package", "Version"))[1L, ],
    error = function(error) NA
  )
  if (anyNA(fields)) {
    abort("{.path {path}} has no DESCRIPTION that gives a package and a version.", "source")
  }
  list(name = fields[["Package"]], version = fields[["Version"]], path = path, folder = folder)
}
