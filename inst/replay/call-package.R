# Returns the environment that plays the package's namespace.
set_up_package <- function(session, manifest, code) {
  package <- manifest$provenance$package
  links <- manifest$links
  for (other in links$loads) loadNamespace(other)
  wants_installed <- is.null(code) || manifest$status == "partial" || links$is_part_of_r
  installed <- if (wants_installed && is_installed(package)) asNamespace(package)
  home <- installed
  if (!is.null(code)) home <- new.env(parent = c(installed, base_namespace)[[1L]])
  objects <- relink(do.call(c, lapply(links$object_files, readRDS)), home)

  if (!is.null(installed)) {
    if (links$is_attached) attach_package(session, package)
    for (name in names(objects)) {
      if (lend_state(session, installed[[name]], objects[[name]])) {
        objects[[name]] <- installed[[name]]
      }
    }
  }
  if (!is.null(code)) fill_package(home, manifest, code, objects, installed)
  home
}

attach_package <- function(session, package) {
  before <- search()
  at_end(session, function() {
    for (entry in setdiff(search(), before)) detach(entry, character.only = TRUE, force = TRUE)
  })
  suppressPackageStartupMessages(library(package, character.only = TRUE, warn.conflicts = FALSE))
}

# An environment of the installed package gets the contents that it had when the call was made.
lend_state <- function(session, installed, stored) {
  if (is.function(stored) && is.function(installed)) {
    return(lend_state(session, environment(installed), environment(stored)))
  }
  if (!is.environment(installed) || !is.environment(stored) || is_top_level(stored)) return(FALSE)
  for (name in setdiff(ls(stored, all.names = TRUE), "...")) {
    is_open <- if (exists(name, installed, inherits = FALSE)) {
      !bindingIsLocked(name, installed) && !bindingIsActive(name, installed)
    } else {
      !environmentIsLocked(installed)
    }
    if (is_open && !bindingIsActive(name, stored)) lend_binding(session, installed, stored, name)
  }
  TRUE
}

lend_binding <- function(session, installed, stored, name) {
  now <- value_in(installed, name)
  then <- value_in(stored, name)
  if (is.null(then)) return()
  is_same <- !length(differences(then, now))
  lend(session, installed, name, NULL)
  assign(name, if (is_same) now[[1L]] else then[[1L]], installed)
}

fill_package <- function(home, manifest, code, objects, installed) {
  package <- manifest$provenance$package
  links <- manifest$links
  table <- if (is.null(installed)) new.env() else installed$.__S3MethodsTable__.
  list2env(c(objects, qualifiers(manifest, home), .__S3MethodsTable__. = table), home)
  home$.packageName <- c(package, "replay")[[1L]]
  # Code may ask which package it is in, as lifecycle's warnings and data.table's `[` do.
  if (!is.null(installed)) {
    home$.__NAMESPACE__. <- installed$.__NAMESPACE__.
  } else {
    if (!is.null(package)) home$.__NAMESPACE__. <- list2env(links$namespace)
    bind <- function(name, value) delayedAssign(name, value, assign.env = home)
    Map(function(name, from) bind(name, export(from)), names(links$imports), links$imports)
    lacking <- paste(" was not extracted, and", package, "is not installed.")
    lapply(links$left, function(name) bind(name, stop(name, lacking, call. = FALSE)))
  }
  for (name in setdiff(names(code), names(links$stand_ins))) {
    value <- code[[name]]
    is_in_script <- typeof(value) == "closure" &&
      (identical(environment(value), code) || identical(environment(value), parent.env(code)))
    if (is_in_script) environment(value) <- home
    if (is.function(objects[[name]])) value <- with_code(objects[[name]], value)
    home[[name]] <- value
  }
}

export <- function(from) getExportedValue(from[[1L]], from[[2L]])

# With these, `package::name` finds the extracted function, and the code stays as it was written.
qualifiers <- function(manifest, home) {
  qualifier <- function(original) {
    function(pkg, name) {
      pkg <- as.character(substitute(pkg))
      name <- as.character(substitute(name))
      own <- manifest$links$aliases[[paste0(pkg, "::", name)]]
      if (is.null(own) && identical(pkg, manifest$provenance$package)) own <- name
      is_here <- !is.null(own) && exists(own, home, inherits = FALSE)
      if (is_here) home[[own]] else do.call(original, list(pkg, name))
    }
  }
  list("::" = qualifier(`::`), ":::" = qualifier(`:::`))
}

register_methods <- function(session, manifest, home) {
  lapply(manifest$links$s3, function(method) {
    is_own <- identical(method$table, manifest$provenance$package)
    if (!is_own && !is_installed(method$table)) return()
    table <- (if (is_own) home else asNamespace(method$table))$.__S3MethodsTable__.
    lend(session, table, method$key, get(method$name, home))
  })
  method <- manifest$links$s4
  if (is.null(method)) return()
  generic <- methods::getGeneric(method$generic, package = method$package)
  if (is.null(generic)) stop("The S4 generic ", method$generic, " is not installed.", call. = FALSE)
  original <- methods::getMethod(generic, method$signature)
  where <- new.env(parent = home)
  set <- function(fun) methods::setMethod(generic, method$signature, fun, where = where)
  at_end(session, function() set(original))
  set(home[[method$name]])
}
