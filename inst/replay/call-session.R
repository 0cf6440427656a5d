read_manifest <- function() readRDS("insider_manifest.rds")

is_installed <- function(package) !is.null(package) && requireNamespace(package, quietly = TRUE)

# Runs the call with the functions in `code`, or with the installed package if that is NULL.
# Returns its value and how that differs from the stored one. The session is then put back.
run_call <- function(call, inputs, code) {
  manifest <- read_manifest()
  session <- new.env()
  on.exit(for (undo in session$undo) undo())
  home <- set_up_package(session, manifest, code)
  inputs <- relink(inputs, home)
  stand_ins <- manifest$links$stand_ins
  for (name in intersect(names(stand_ins), names(code))) {
    inputs[[stand_ins[[name]]]] <- with_code(inputs[[stand_ins[[name]]]], code[[name]])
  }
  set_up_globals(session, manifest, home, inputs)
  if (!is.null(code)) register_methods(session, manifest, home)
  stored <- relink(readRDS("data/result.rds"), home)
  restore_state(session, relink(readRDS("data/hidden_state.rds"), home))

  value <- tryCatch(eval(call, globalenv()), error = function(error) {
    message <- gsub("\033\\[[0-9;]*m", "", conditionMessage(error), useBytes = TRUE)
    structure(list(message = message, class = class(error)), class = "insider_error")
  })
  list(
    value = value, stored = stored, differences = outcome_differences(stored, value),
    used_installed = isNamespace(parent.env(home)) && !identical(parent.env(home), base_namespace)
  )
}

base_namespace <- asNamespace("base")

at_end <- function(session, undo) session$undo <- c(undo, session$undo)

# Binds `name` in `env` until the run is over. `value` is evaluated only if it is used.
lend <- function(session, env, name, value) {
  had <- exists(name, env, inherits = FALSE)
  old <- if (had) env[[name]]
  at_end(session, function() {
    if (had) assign(name, old, env) else rm(list = intersect(name, names(env)), envir = env)
  })
  delayedAssign(name, value, assign.env = env)
}

# A copy of `value` in which whatever belonged to the package's namespace belongs to `home`.
relink <- function(value, home) {
  is_marker <- function(env) if (!is.null(attr(env, "stands_for_namespace"))) "namespace"
  unserialize(serialize(value, NULL, refhook = is_marker), refhook = function(label) home)
}

# The code of `fun`, with the environment and the attributes of `original`.
with_code <- function(original, fun) {
  environment(fun) <- environment(original)
  attributes(fun) <- attributes(original)
  fun
}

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
  is_plain <- function(name, env) !exists(name, env, inherits = FALSE) || !bindingIsActive(name, env)
  for (name in setdiff(ls(stored, all.names = TRUE), "...")) {
    is_open <- if (exists(name, installed, inherits = FALSE)) {
      !bindingIsLocked(name, installed) && is_plain(name, installed)
    } else {
      !environmentIsLocked(installed)
    }
    if (is_open && is_plain(name, stored)) lend_binding(session, installed, stored, name)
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
  if (is.null(installed)) {
    bind <- function(name, value) delayedAssign(name, value, assign.env = home)
    Map(function(name, from) bind(name, export(from)), names(links$imports), links$imports)
    lapply(links$left, function(name) {
      bind(name, stop(name, " was not extracted, and ", package, " is not installed.", call. = FALSE))
    })
  }
  for (name in setdiff(names(code), names(links$stand_ins))) {
    value <- code[[name]]
    if (is.function(value) && identical(environment(value), code)) environment(value) <- home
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

# Formulas and functions among the inputs look for their variables in the global environment.
set_up_globals <- function(session, manifest, home, inputs) {
  links <- manifest$links
  lend_global <- function(name, value) lend(session, globalenv(), name, value)
  own <- links$aliases[!grepl("::", names(links$aliases), fixed = TRUE)]
  if (!isNamespace(home)) {
    own[setdiff(links$visible, names(own))] <- setdiff(links$visible, names(own))
    own[c("::", ":::")] <- c("::", ":::")
  }
  Map(function(name, own_name) lend_global(name, get(own_name, home)), names(own), own)
  Map(function(name, from) lend_global(name, export(from)), names(links$attached), links$attached)
  # A variable may have the name of a function that the call uses, which is then one step further.
  hidden <- intersect(names(Filter(Negate(is.function), inputs)), c(names(own), names(links$attached)))
  if (length(hidden)) {
    do.call(attach, list(mget(hidden, globalenv()), name = "replay", warn.conflicts = FALSE))
    at_end(session, function() detach("replay", character.only = TRUE))
  }
  for (name in names(inputs)) {
    lend_global(name, NULL)
    assign(name, inputs[[name]], globalenv())
  }
  if (any(grepl("^[.]__[CT]__", names(inputs)))) methods::cacheMetaData(globalenv())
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
  set <- function(fun) methods::setMethod(generic, method$signature, fun, where = new.env(parent = home))
  at_end(session, function() set(original))
  set(home[[method$name]])
}

restore_state <- function(session, state) {
  old_options <- options(state$options)
  old_kind <- RNGkind()
  old_seed <- globalenv()$.Random.seed
  at_end(session, function() {
    options(old_options)
    set_generator(old_kind, old_seed)
  })
  if (!is.null(state$seed)) set_generator(state$rng_kind, state$seed)
}

set_generator <- function(kind, seed) {
  suppressWarnings(RNGkind(kind[[1L]], kind[[2L]], kind[[3L]]))
  assign(".Random.seed", seed, globalenv())
  if (is.null(seed)) rm(".Random.seed", envir = globalenv())
}
