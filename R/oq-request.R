# What the journal records of a run before it starts.

new_request <- function(packages, settings) {
  list(
    packages = packages,
    types = as.list(settings$types),
    limits = settings[c("timeout", "unit_timeout")],
    session = c(settings, describe_machine(settings$lib.loc))
  )
}

# Named facts only. The environment as a whole holds secrets.
describe_machine <- function(libraries) {
  system <- Sys.info()
  list(
    r_version = R.version.string,
    platform = R.version$platform,
    os = utils::osVersion,
    host = system[["nodename"]],
    user = system[["effective_user"]],
    locale = paste0(names(child_locale()), "=", child_locale(), collapse = ";"),
    # Sys.timezone() runs a program that can be slow and can print errors.
    time_zone = trimws(paste(Sys.getenv("TZ"), format(Sys.time(), "%Z%z"))),
    blas = extSoftVersion()[["BLAS"]],
    lapack = La_library(),
    lib_paths = unique(c(libraries, .libPaths())),
    valpack_version = unname(getNamespaceVersion("valpack"))
  )
}
