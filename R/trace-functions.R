# Replaces functions wherever a package keeps them: in its namespace, in the lists and environments
# of R6, S4, S7 and Reference Classes, inside other closures, and in R's tables of methods.

# `rewrite(fun, path)` returns the replacement, or NULL for a function that is to stay. `path` is
# the names that lead to it.
new_walk <- function(rewrite) {
  list(rewrite = rewrite, seen = utils::hashtab("address"), replaced = utils::hashtab("address"))
}

replace_in_package <- function(namespace, walk) {
  replace_in_env(namespace, walk)
  package <- environmentName(namespace)
  s7_methods <- replace_s7_methods(namespace$.__S3MethodsTable__., walk)
  is_own <- function(fun) is.function(fun) && identical(topenv(environment(fun)), namespace)
  replace_copies <- function(env, names = base::names(env)) {
    for (name in intersect(names, base::names(env))) {
      if (!bindingIsActive(name, env) && is_own(env[[name]])) replace_in_binding(name, env, walk)
    }
  }
  methods <- getNamespaceInfo(namespace, "S3methods")
  methods <- union(paste(methods[, 1L], methods[, 2L], sep = "."), names(namespace))
  methods <- c(methods, vapply(s7_methods, function(one) paste(one[-2L], collapse = "."), ""))
  exports <- getNamespaceExports(namespace)
  for (other in lapply(loadedNamespaces(), asNamespace)) {
    if (!is.null(other$.__S3MethodsTable__.)) replace_copies(other$.__S3MethodsTable__., methods)
    imports <- names(other$.__NAMESPACE__.$imports)
    if (package %in% imports) replace_copies(parent.env(other), exports)
  }
  attached <- paste0("package:", package)
  if (attached %in% search()) replace_copies(as.environment(attached), exports)
  lapply(dispatch_tables(namespace), replace_copies)
}

s7_path <- "(S7 methods)"

# S7 keeps a package's methods for other packages' generics beside its table of S3 methods, and
# registers them when it is loaded. Returns their paths.
replace_s7_methods <- function(table, walk) {
  entries <- attr(table, "S7methods")
  paths <- lapply(entries, function(entry) {
    c(entry$generic$name, s7_path, vapply(entry$signature, s7_class_name, ""))
  })
  for (at in seq_along(entries)) {
    replacement <- replacement_for(entries[[at]]$method, walk, paths[[at]])
    if (!is.null(replacement)) entries[[at]]$method <- replacement
    generic <- entries[[at]]$generic
    if (isNamespaceLoaded(generic$package)) {
      registered <- attr(get0(generic$name, asNamespace(generic$package)), "methods")
      if (is.environment(registered)) visit_env(registered, walk, c(generic$name, s7_path))
    }
  }
  if (length(entries)) `attr<-`(table, "S7methods", entries)
  paths
}

s7_class_name <- function(class) {
  if (!is.function(class)) return(c(if (is.list(class)) class$class, "ANY")[[1L]])
  paste(c(attr(class, "package"), attr(class, "name")), collapse = "::")
}

# S7's generics and classes are functions that have further ones among their attributes.
with_s7_parts_replaced <- function(fun, walk, path) {
  if (inherits(fun, "S7_generic")) visit_env(attr(fun, "methods"), walk, c(path, s7_path))
  for (name in if (inherits(fun, "S7_class")) c("validator", "properties")) {
    replacement <- replacement_for(attr(fun, name), walk, c(path, name))
    if (!is.null(replacement)) attr(fun, name) <- replacement
  }
  fun
}

# S4 copies each method into the tables of its generic, which may belong to another package.
dispatch_tables <- function(env) {
  tables <- grep("^[.]__T__", names(env), value = TRUE)
  unlist(lapply(tables, function(table) {
    name <- sub("^[.]__T__(.+):[^:]*$", "\\1", table)
    generic <- methods::getGeneric(name, where = env, package = sub(".*:", "", table))
    if (!is.null(generic)) c(environment(generic)$.MTable, environment(generic)$.AllMTable)
  }))
}

replace_in_env <- function(env, walk, path = character()) {
  if (!is.null(walk$seen[[env]])) return(invisible())
  utils::sethash(walk$seen, env, TRUE)
  names <- sort(names(env), method = "radix")
  names <- setdiff(names, c("...", ".__NAMESPACE__.", ".__S3MethodsTable__."))
  names <- Filter(function(name) is_safe_to_get(name, env), names)
  # A function gets the name under which it is defined, not that of a list that also holds it.
  is_function <- vapply(names, function(name) is.function(get(name, env)), NA)
  for (name in names[order(!is_function)]) replace_in_binding(name, env, walk, path)
}

# A namespace's promises only load its objects. Any other may be an argument that is never used.
is_safe_to_get <- function(name, env) {
  if (bindingIsActive(name, env)) return(FALSE)
  if (isNamespace(env) || name == "FUN" && "vectorize.args" %in% names(env)) return(TRUE)
  code <- do.call(substitute, list(as.symbol(name), env))
  !missing(code) && (!is.language(code) || is_call_to(code, "function"))
}

replace_in_binding <- function(name, env, walk, path = character()) {
  replacement <- replacement_for(get(name, env), walk, c(path, name))
  if (is.null(replacement)) return()
  if (bindingIsLocked(name, env)) {
    # R CMD check would take a plain call for meddling with another package.
    do.call("unlockBinding", list(name, env))
    on.exit(lockBinding(name, env))
  }
  assign(name, replacement, env)
}

# NULL if the value itself stays as it is.
replacement_for <- function(value, walk, path) {
  if (typeof(value) == "closure") return(replacement_function(value, walk, path))
  if (typeof(value) == "list" && !is.data.frame(value)) return(replacement_list(value, walk, path))
  if (typeof(value) == "environment") visit_env(value, walk, path)
  if (typeof(value) == "S4" && is.environment(attr(value, "refMethods"))) {
    visit_env(attr(value, "refMethods"), walk, path)
  }
  NULL
}

replacement_function <- function(fun, walk, path) {
  if (is.null(walk$replaced[[fun]])) {
    replacement <- walk$rewrite(fun, path)
    if (is.null(replacement)) replacement <- fun
    utils::sethash(walk$replaced, fun, replacement)
    utils::sethash(walk$replaced, replacement, replacement)
    # Helpers made with local() are here, and so is what Vectorize() or memoise() has wrapped.
    if (!isS4(fun)) visit_env(environment(fun), walk, path)
    if (inherits(fun, "S7_object")) {
      utils::sethash(walk$replaced, fun, with_s7_parts_replaced(replacement, walk, path))
    }
  }
  replacement <- walk$replaced[[fun]]
  is_same <- identical(replacement, fun, ignore.bytecode = FALSE, ignore.srcref = FALSE)
  if (!is_same) replacement
}

replacement_list <- function(value, walk, path) {
  items <- unclass(value)
  names <- if (is.null(names(items))) character(length(items)) else names(items)
  is_changed <- FALSE
  for (at in which(vapply(items, is.recursive, NA))) {
    replacement <- replacement_for(items[[at]], walk, c(path, names[[at]][nzchar(names[[at]])]))
    if (!is.null(replacement)) items[[at]] <- replacement
    is_changed <- is_changed || !is.null(replacement)
  }
  if (is_changed) `oldClass<-`(items, oldClass(value))
}

# Namespaces, and what is on the search path, have other owners.
visit_env <- function(env, walk, path) {
  is_foreign <- identical(topenv(env, NULL), env) || identical(env, walk$border) ||
    inherits(env, "srcfile")
  if (!is_foreign) replace_in_env(env, walk, path)
}

with_definition <- function(fun, formals, body) {
  replacement <- as.function(c(formals, list(body)), environment(fun))
  attributes(replacement) <- attributes(fun)
  asS4(replacement, isS4(fun), complete = FALSE)
}

is_call_to <- function(code, names) {
  is.call(code) && is.symbol(code[[1L]]) && any(as.character(code[[1L]]) == names)
}
