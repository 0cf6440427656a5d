# What the journal records of a run before it starts.

new_request <- function(packages, settings) {
  session <- c(settings, describe_machine(settings$lib.loc))
  list(
    packages = packages,
    types = as.list(settings$types),
    limits = settings[c("timeout", "unit_timeout")],
    libraries = as.list(session$lib_paths),
    session = session
  )
}

# Named facts only. The environment as a whole holds secrets.
describe_machine <- function(libraries) {
  system <- Sys.info()
  home <- system.file(package = "valpack")
  list(
    r_version = R.version.string,
    platform = R.version$platform,
    os = utils::osVersion,
    host = system[["nodename"]],
    user = system[["effective_user"]],
    locale = child_locale(),
    time_zone = time_zone(),
    blas = extSoftVersion()[["BLAS"]],
    lapack = La_library(),
    lib_paths = unique(c(libraries, .libPaths())),
    valpack_version = unname(getNamespaceVersion("valpack")),
    valpack_sha256 = engine(rs_folders_digest, home, c("R", "bin", "libs"))
  )
}

# Sys.timezone() runs a program that can be slow and can print errors.
time_zone <- function() {
  if (nzchar(Sys.getenv("TZ"))) return(Sys.getenv("TZ"))
  zone <- normalizePath("/etc/localtime", mustWork = FALSE)
  if (grepl("/zoneinfo/", zone)) sub(".*/zoneinfo/", "", zone) else format(Sys.time(), "%Z")
}

# What must be the same for rows to belong to one record, and for rows to be carried over.
machine_fields <- c("r_version", "platform", "blas", "lapack", "time_zone", "valpack_version")
reuse_fields <- c(
  machine_fields, "locale", "valpack_sha256",
  "max_topics", "timeout", "unit_timeout", "donttest", "not_cran"
)

# The record states these once for all its rows, whichever worker gave them.
worker_fields <- c(machine_fields, "os", "locale", "valpack_sha256")

# A tibble of the fields in which two sessions differ.
session_changes <- function(old, new, fields) {
  as_text <- function(session) {
    text <- function(field) if (length(session[[field]])) toString(session[[field]]) else "none"
    vapply(fields, text, "", USE.NAMES = FALSE)
  }
  changes <- tibble::tibble(field = fields, old = as_text(old), new = as_text(new))
  changes[changes$old != changes$new, ]
}

describe_changes <- function(changes) {
  sprintf("%s was %s and is %s", changes$field, changes$old, changes$new)
}
