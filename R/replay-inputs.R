# Captures the user's variables, and looks inside stored values for what they need in turn.

take_variables <- function(found, uses, env, depth, is_direct) {
  for (name in uses$read) take_variable(found, name, env, "any", depth, is_direct)
  for (name in uses$called) take_variable(found, name, env, "function", depth, is_direct)
}

# As in do.call("f", ...), get("x"), glue("{x}") or as.formula("y ~ x").
take_named_by_strings <- function(found, uses, depth) {
  gets_values <- any(functions_named(uses) %in% c("get", "get0", "mget", "exists"))
  mode <- if (gets_values) "any" else "function"
  for (name in uses$strings) take_variable(found, name, found$env, mode, depth, FALSE)
  for (name in uses$embedded) take_variable(found, name, found$env, "any", depth, FALSE)
}

take_variable <- function(found, name, env, mode, depth, is_direct) {
  is_target <- mode == "function" && !is.null(found$aliases[[name]])
  if (is_target || grepl("^[.][.][.0-9]", name)) return()
  # What a closure finds in its own environment is stored with it.
  while (!is_top_level(env) && !is_among(env, found$scope)) {
    if (mode == "any" && exists(name, env, inherits = FALSE)) return()
    env <- parent.env(env)
  }
  # A name may be a column's, or a missing argument's. If it matters, the call will say so.
  home <- unless_error(home_of(name, env, mode))
  if (is.null(home) || identical(home, baseenv()) || identical(home, .BaseNamespaceEnv)) return()
  value <- unless_error(list(get(name, home)))
  if (!is.null(value)) take_value(found, name, value[[1L]], home, depth, is_direct)
}

take_value <- function(found, name, value, home, depth, is_direct) {
  package <- attached_package(home)
  if (is.null(package) && is_export(value, name)) package <- package_of(value)
  is_data <- !is.function(value) && (is_direct || !isTRUE(package %in% default_packages))
  if (is.null(package) || is_data) {
    is_helper <- is.null(found$package) && typeof(value) == "closure" && !isS4(value) &&
      is_users_code(environment(value), found$scope)
    if (is_helper) add_stand_in(found, name, value, depth)
    add_input(found, name, value, depth)
  } else if (identical(package, found$package) && !found$is_part_of_r) {
    found$aliases[[name]] <- name
    take_export(found, name, depth)
  } else if (!package %in% default_packages) {
    found$attached[[name]] <- need_export(found, package, name)
  }
}

is_export <- function(value, name) {
  if (typeof(value) != "closure" || !isNamespace(environment(value))) return(FALSE)
  identical(environment(value)[[name]], value) && is_exported(package_of(value), name)
}

add_input <- function(found, name, value, depth) {
  if (exists(name, found$inputs)) {
    if (identical(found$inputs[[name]], value)) return()
    return(add_to(found$gaps, sprintf("Two variables are named %s, and only one is saved.", name)))
  }
  if (is_own_connection(value)) return(note_uncaptured(found, "connection", paste("input", name)))
  found$inputs[[name]] <- value
  if (is.character(value) && length(value) <= 100L) {
    note_files(found, value)
    take_named_by_strings(found, names_used(as.vector(value)), depth)
    take_own_named(found, possible_names(value), depth)
  }
  lost <- survey_value(found, value, found$env, depth, name)
  for (what in lost) note_uncaptured(found, what, paste("input", name))
}

# A function may look up one of its package's by a name that it was given.
take_own_named <- function(found, strings, depth) {
  if (is.null(found$ns) || found$is_part_of_r) return()
  for (name in strings[rlang::env_has(found$ns, strings)]) take_own(found, name, depth)
}

is_own_connection <- function(value) inherits(value, "connection") && unclass(value)[[1L]] > 2L

add_object <- function(found, name, value, depth) {
  if (exists(name, found$objects)) return()
  found$objects[[name]] <- value
  if (is.character(value) && length(value) <= 1000L) {
    add_to(found$strings, possible_names(value))
    take_own_named(found, possible_names(value), depth)
  }
  if (length(survey_value(found, value, found$ns, depth, name))) {
    rm(list = name, envir = found$objects)
    found$left[[name]] <- "state"
  }
}

note_uncaptured <- function(found, what, where) {
  add_to(found$uncaptured, sprintf("the %s in the %s", what, where))
}

# Follows the code and notes the classes inside a value. `env` is where bare code would be
# evaluated; without one, no code is followed. Returns the kinds of things that cannot be saved.
survey_value <- function(found, value, env, depth, holder) {
  lost <- new_set()
  parts_of <- function(part) {
    if (typeof(part) %in% c("externalptr", "weakref")) add_to(lost, "external pointer")
    if (is_own_connection(part)) return(add_to(lost, "connection"))
    if (is.object(part)) note_class(found, part, depth)
    if (!is.null(env)) follow_code_in(found, part, env, depth, holder)
    c(contents_of(found, part), stored_attributes(part))
  }
  level <- list(value)
  while (length(level)) {
    # Most parts are bare vectors, and there may be millions.
    is_bare <- vapply(level, is.atomic, NA) & !lengths(lapply(level, attributes))
    level <- unlist(lapply(level[!is_bare], parts_of), recursive = FALSE, use.names = FALSE)
  }
  members(lost)
}

stored_attributes <- function(value) {
  attributes <- attributes(value)
  # The two pointers, of a data.table and of an S4 class, are made anew when they are needed.
  skipped <- c(
    "srcref", "srcfile", "wholeSrcref", "names", "row.names", ".internal.selfref", "versionKey"
  )
  attributes[!names(attributes) %in% skipped]
}

contents_of <- function(found, value) {
  switch(typeof(value),
    list = , pairlist = , expression = as.list(unclass(value)),
    closure = list(environment(value)),
    environment = bindings_of(found, value)
  )
}

# A promise is not forced: its code stands for it.
bindings_of <- function(found, env) {
  if (isNamespace(env)) need_package(found, getNamespaceName(env))
  address <- rlang::obj_address(env)
  if (!is.null(found$visited[[address]])) return()
  if (is_top_level(env) || is_among(env, found$scope)) return()
  found$visited[[address]] <- env
  names <- setdiff(ls(env, all.names = TRUE), "...")
  is_active <- rlang::env_binding_are_active(env, names)
  is_lazy <- rlang::env_binding_are_lazy(env, names)
  c(
    mget(names[!is_active & !is_lazy], env),
    lapply(names[is_active], activeBindingFunction, env),
    lapply(c(names[is_lazy], "..."), function(name) {
      do.call(substitute, list(call("list", as.symbol(name)), env))
    }),
    parent.env(env)
  )
}

follow_code_in <- function(found, value, env, depth, holder) {
  if (!typeof(value) %in% c("closure", "language", "symbol")) return()
  # A function or a formula knows where it belongs.
  if (is.environment(environment(value))) env <- environment(value)
  is_users <- is_users_code(env, found$scope)
  if (!is_users && !is_followed_package(found, env, holder)) return()
  uses <- names_used(if (is.call(value)) unclass(value) else value)
  if (is.function(value)) {
    note_risks(found, uses, holder)
    if (is_users) note_outside_state(found, uses, holder) else note_ties(found, uses, holder)
  }
  follow(found, uses, env, depth)
}

# R's own code inside an input is there in any replay.
is_followed_package <- function(found, env, holder) {
  identical(topenv(env, NULL), found$ns) && (!found$is_part_of_r || exists(holder, found$objects))
}

note_class <- function(found, value, depth) {
  package <- attr(class(value), "package")
  classes <- possible_names(if (isS4(value)) .class2(value) else oldClass(value))
  classes <- classes[!rlang::env_has(found$visited, classes)]
  is_users_s4 <- isS4(value) && ".GlobalEnv" %in% c(package, attr(value, "package"))
  if (is_users_s4) take_s4_definitions(found, depth)
  if (!length(classes)) return()
  add_to(found$visited, classes)
  add_to(found$classes, classes)
  if (isTRUE(package %in% loadedNamespaces())) need_s4(found, package)
  # The user's own methods for the class.
  for (env in found$scope) {
    names <- names(env)
    is_method <- Reduce(`|`, lapply(paste0(".", classes), endsWith, x = names))
    for (name in names[is_method]) take_variable(found, name, env, "function", depth, FALSE)
  }
}

# setClass() and setMethod() keep what the user defines in hidden variables.
take_s4_definitions <- function(found, depth) {
  if (isTRUE(found$has_s4_definitions)) return()
  found$has_s4_definitions <- TRUE
  for (name in grep("^[.]__[CT]__", names(globalenv()), value = TRUE)) {
    add_input(found, name, globalenv()[[name]], depth)
  }
}
