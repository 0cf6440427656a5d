# Finds and fingerprints each package's folder of expectations.

check_expectations <- function(expectations, types) {
  if (("expectations" %in% types) == is.null(expectations)) {
    abort(
      c(
        "{.arg expectations} and the type {.val expectations} must be given together.",
        i = "{.arg expectations} is the folder that holds {.path <package>/*.R}."
      ),
      "argument"
    )
  }
  if (is.null(expectations)) return(NULL)
  if (!dir.exists(check_string(expectations))) {
    abort("{.arg expectations} must be a folder, and {.path {expectations}} is none.", "argument")
  }
  normalizePath(expectations)
}

stray_expectations <- function(root, libraries) {
  if (is.null(root)) return(NULL)
  folders <- grep("^[^.]", list.dirs(root, full.names = FALSE, recursive = FALSE), value = TRUE)
  strays <- setdiff(folders, basename(installed_paths(c(libraries, .libPaths()))))
  if (length(strays)) strays
}

with_expectations <- function(package, settings) {
  package$expectations <- expectations_of(package$name, settings$expectations)
  if ("reference" %in% settings$types) {
    package$reference <- expectations_of(package$name, reference_root())
  }
  package
}

# Data files and helpers beside the expectations count too.
expectations_of <- function(name, root) {
  path <- file.path(root, name)
  if (is.null(root) || !dir.exists(path)) return(NULL)
  if (file.access(path, 5L) != 0L) abort("Cannot read the folder {.path {path}}.", "read")
  list(path = path, sha256 = engine(rs_folders_digest, path, list(".")))
}

refuse_changed_expectations <- function(package, session) {
  now <- expectations_of(package$name, session$expectations)
  if (!identical(now$sha256, package$expectations$sha256)) {
    abort("the expectations of {package$name} have changed.", "changed")
  }
  own <- package$reference
  if (!is.null(own) && !identical(expectations_of(package$name, dirname(own$path)), own)) {
    abort("the reference suite of {package$name} has changed.", "changed")
  }
}

has_expectations <- function(type) type %in% c("expectations", "reference")
