# What the journal records of a run before it starts.

new_request <- function(packages, settings) {
  request_for(packages, c(settings, describe_machine(settings$lib.loc)))
}

# The engine takes names only from a list.
session_for_engine <- function(session) {
  if (!is.null(session[["env"]])) session$env <- as.list(session$env)
  session
}

request_for <- function(packages, session) {
  session <- session_for_engine(session)
  list(
    packages = packages,
    types = as.list(session$types),
    limits = session[c("timeout", "unit_timeout")],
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

recorded_session <- function(request) {
  # JSON has no infinity.
  if (is.null(request$session$timeout)) request$session$timeout <- Inf
  request$session$env <- unlist(request$session[["env"]])
  request$session
}
