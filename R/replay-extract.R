# Collects everything that a call needs: the functions and objects of the target's package, the
# user's variables, and the exports of other packages.

new_extraction <- function(target, max_depth, dispatch) {
  package <- target$package
  found <- list2env(list(
    package = package, ns = if (!is.null(package)) asNamespace(package),
    env = target$env, scope = caller_scope(target$env), max_depth = max_depth, dispatch = dispatch,
    is_part_of_r = isTRUE(package %in% r_packages), count = 0L
  ))
  sets <- c(
    # By name: what is extracted or stored, and what is waiting to be read.
    "functions", "objects", "inputs", "pending",
    # By name: where the replay is to find it, why it is left out, and what it calls.
    "imports", "attached", "aliases", "stand_ins", "left", "risks",
    # Plain sets.
    "exports", "loads", "called", "strings", "classes", "generics", "gaps", "uncaptured", "visited"
  )
  for (set in sets) found[[set]] <- new_set()
  found$methods <- method_index(found)
  found
}

default_packages <- c("base", "datasets", "graphics", "grDevices", "methods", "stats", "utils")
r_packages <- c(
  default_packages, "compiler", "grid", "parallel", "splines", "stats4", "tcltk", "tools"
)

extract_call <- function(target, max_depth, dispatch) {
  found <- new_extraction(target, max_depth, dispatch)
  extract_target(found, target)
  uses <- names_used(target$call)
  note_risks(found, uses, "the call")
  note_outside_state(found, uses, "The call")
  follow(found, uses, target$env, 1L, is_direct = TRUE)
  extract_pending(found, 0L)
  found
}

extract_target <- function(found, target) {
  name <- add_entry_point(found, target$fun, target$name, is_method = target$kind == "S4")
  found$target <- name
  if (target$kind == "unresolved") add_to(found$generics, target$generic)
  if (target$kind == "S4") {
    if (is.null(found$package)) take_s4_definitions(found, 1L) else need_s4(found, found$package)
  }
  if (target$kind == "S3") {
    add_next_methods(found, target)
    name <- add_generic(found, target)
  }
  # The call may reach the function under another name, or through a package that passes it on.
  is_entry <- target$kind != "S4" && !isS4(target$entry$fun) && !is.null(name)
  if (is_entry && is.null(found$stand_ins[[name]])) {
    head <- target$call[[1L]]
    alias <- paste(as.character(if (is.call(head)) head[-1L] else head), collapse = "::")
    found$aliases[[alias]] <- name
  }
}

# Returns the name that the function has in the replay.
add_entry_point <- function(found, fun, name, is_method = FALSE) {
  if (is.primitive(fun)) {
    add_to(found$gaps, sprintf("%s is compiled code of R, with no R code to extract.", name))
    return(NULL)
  }
  own_name <- if (is_method) name else name_in(found$ns, fun, name)
  if (!is.null(own_name)) {
    add_function(found, own_name, fun, 0L)
    return(own_name)
  }
  # The user holds it, so it is an input. The extracted text then stands in for its code.
  stand_in <- add_stand_in(found, name, fun, 0L)
  add_input(found, name, fun, 1L)
  stand_in
}

add_stand_in <- function(found, input, fun, depth) {
  name <- input
  while (!is.null(found$ns[[name]])) name <- paste0(name, "_")
  found$stand_ins[[name]] <- input
  add_function(found, name, fun, depth)
  name
}

name_in <- function(ns, fun, likely) {
  if (is.null(ns)) return(NULL)
  is_it <- function(name) !bindingIsActive(name, ns) && identical(ns[[name]], fun)
  if (exists(likely, ns, inherits = FALSE) && is_it(likely)) return(likely)
  if (identical(environment(fun), ns)) Find(is_it, members(ns))
}

add_function <- function(found, name, fun, depth) {
  if (!is.null(found$functions[[name]])) return()
  found$count <- found$count + 1L
  found$left[[name]] <- NULL
  found$functions[[name]] <- list(
    name = name, fun = fun, depth = depth, order = found$count, code = function_text(fun)
  )
  found$pending[[name]] <- TRUE
}

# Level by level, so that each helper is met at its least depth.
extract_pending <- function(found, depth) {
  repeat {
    names <- members(found$pending)
    found$pending <- new_set()
    depth <- depth + 1L
    for (name in names) read_function(found, found$functions[[name]])
    add_candidates(found, depth)
    if (!length(found$pending)) break
  }
}

read_function <- function(found, extracted) {
  fun <- extracted$fun
  name <- extracted$name
  uses <- names_used(fun)
  note_risks(found, uses, name)
  # The generic of a resolved call is there only to reach its method, unless other code calls it.
  if (identical(name, found$resolved_generic)) {
    uses$strings <- setdiff(uses$strings, uses$generics)
    uses$generics <- character()
  }
  is_whole <- !is.null(extracted$code) && identical(environment(fun), found$ns) &&
    all(names(attributes(fun)) == "srcref")
  if (!is_whole && is.null(found$stand_ins[[name]])) {
    add_object(found, name, fun, extracted$depth + 1L)
  }
  if (is.null(found$stand_ins[[name]]) || !is.null(found$package)) note_ties(found, uses, name)
  follow(found, uses, environment(fun), extracted$depth + 1L)
}

# Takes in what `uses` refers to, as seen from `env`.
follow <- function(found, uses, env, depth, is_direct = FALSE) {
  is_users <- is_users_code(env, found$scope)
  if (!is_users && !identical(topenv(env, NULL), found$ns)) {
    return(need_package(found, getNamespaceName(topenv(env, NULL))))
  }
  add_to(found$called, c(functions_named(uses), uses$read))
  add_to(found$strings, uses$strings)
  if (!found$is_part_of_r) add_to(found$generics, uses$generics)
  for (reference in uses$qualified) take_qualified(found, reference, depth, is_users)
  if (is_users) {
    take_variables(found, uses, env, depth, is_direct)
    take_named_by_strings(found, uses, depth)
  } else {
    take_package_names(found, uses, env, depth)
  }
}
