# Resolves the names in a package's code: to its own functions and objects, or to its imports.

take_package_names <- function(found, uses, env, depth) {
  read <- uses$read
  # What a closure finds in its own environment is stored with it.
  while (!identical(env, found$ns)) {
    read <- read[!rlang::env_has(env, read)]
    env <- parent.env(env)
  }
  # A variable that the code assigns to, such as `df`, does not mean the function of that name.
  is_shadowed <- read %in% uses$assigned
  is_shadowed[is_shadowed] <- vapply(read[is_shadowed], is_public_function, NA, found)
  for (name in read[!is_shadowed]) take_package_name(found, name, depth)
  for (name in uses$called) take_package_name(found, name, depth, "function")
  for (name in names_in_strings(found, uses)) take_package_name(found, name, depth)
}

is_public_function <- function(name, found) {
  is_private <- exists(name, found$ns, inherits = FALSE) && !is_exported(found$package, name)
  !is_private && is.function(get0(name, found$ns))
}

is_exported <- function(package, name) {
  package == "base" || exists(name, getNamespaceInfo(package, "exports"), inherits = FALSE)
}

lookups <- c(
  "get", "get0", "mget", "exists", "match.fun", "do.call", "call", "as.name", "as.symbol",
  "getFunction", "exec", "sym", "call2", "env_get", "as_function", "environment", "topenv"
)

# Code also names things in strings, as in do.call("helper") or get(paste0("kernel_", kind)).
names_in_strings <- function(found, uses) {
  looks_up <- any(functions_named(uses) %in% lookups)
  if (found$is_part_of_r && !looks_up) return(NULL)
  names <- uses$strings[rlang::env_has(found$ns, uses$strings)]
  if (found$is_part_of_r) return(names[!vapply(names, is_exported, NA, package = found$package)])
  if (!looks_up) return(names)
  all <- names(found$ns)
  all <- all[!startsWith(all, ".__")]
  by_affix <- lapply(uses$affixes[grepl("[[:alpha:]]", uses$affixes)], function(affix) {
    all[startsWith(all, affix) | endsWith(all, affix)]
  })
  imported <- uses$strings[rlang::env_has(parent.env(found$ns), uses$strings)]
  sort(c(names, imported, unlist(by_affix)), method = "radix")
}

take_package_name <- function(found, name, depth, mode = "any") {
  if (exists(name, found$ns, mode = mode, inherits = FALSE)) return(take_own(found, name, depth))
  if (found$package == "base" || !is.null(found$imports[[name]])) return()
  if (exists(name, parent.env(found$ns), mode = mode, inherits = FALSE)) {
    return(take_import(found, name))
  }
  if (exists(name, baseenv(), mode = mode, inherits = FALSE)) return()
  # What a package has from Depends, its lazy data among it, is on the search path.
  if (!exists(name, parent.env(globalenv()), mode = mode)) return()
  home <- home_of(name, parent.env(globalenv()), mode)
  package <- attached_package(home)
  if (identical(package, found$package)) return(add_object(found, name, home[[name]], depth))
  if (is.null(package) || package %in% default_packages) return()
  found$imports[[name]] <- need_export(found, package, name)
}

take_own <- function(found, name, depth) {
  if (identical(name, found$resolved_generic) && !found$is_part_of_r) add_to(found$generics, name)
  if (!is.null(found$functions[[name]]) || exists(name, found$objects)) return()
  if (name %in% c(".packageName", ".__S3MethodsTable__.")) return()
  value <- found$ns[[name]]
  if (is_r_vocabulary(found, value)) return()
  why <- why_left(found, name, value)
  if (!is.null(why)) {
    found$left[[name]] <- why
  } else if (typeof(value) != "closure" || is_borrowed(found, value)) {
    add_object(found, name, value, depth)
  } else if (depth > found$max_depth) {
    # Every replay has base, whatever it extracts.
    if (found$package != "base") found$left[[name]] <- "depth"
  } else {
    add_function(found, name, value, depth)
  }
}

# All R code is written in base's primitives and thin wrappers, so they are nobody's helpers.
is_r_vocabulary <- function(found, value) {
  found$package == "base" &&
    (typeof(value) != "closure" || ".Internal" %in% all.names(body(value)))
}

is_borrowed <- function(found, fun) {
  isNamespace(environment(fun)) && !identical(environment(fun), found$ns)
}

why_left <- function(found, name, value) {
  if (inherits(value, c("NativeSymbolInfo", "DLLInfo"))) return("compiled")
  if (isS4(value) && is.function(value)) return("S4")
  is_state <- bindingIsActive(name, found$ns) || startsWith(name, ".__") ||
    found$is_part_of_r && is.environment(value)
  if (is_state) "state"
}

take_import <- function(found, name) {
  imports <- rev(getNamespaceImports(found$ns))
  for (index in seq_along(imports)) {
    package <- names(imports)[[index]]
    taken <- imports[[index]]
    original <- if (isTRUE(taken)) name[is_exported(package, name)] else taken[names(taken) == name]
    if (length(original) && package != "base") {
      return(found$imports[[name]] <- need_export(found, package, unname(original)))
    }
  }
  found$left[[name]] <- "state"
}

take_qualified <- function(found, reference, depth, is_users) {
  package <- sub("::.*", "", reference)
  name <- sub("^[^:]*:::?", "", reference)
  is_internal <- grepl(":::", reference, fixed = TRUE)
  if (!is.null(found$aliases[[paste0(package, "::", name)]])) return()
  if (identical(package, found$package)) {
    if (!is_users || !found$is_part_of_r) take_export(found, name, depth)
  } else if (is_internal && !package %in% r_packages) {
    need_package(found, package)
    add_to(found$gaps, sprintf("The code uses %s, which is not an export.", reference))
  } else {
    need_export(found, package, name)
  }
}

take_export <- function(found, name, depth) {
  data <- if (found$package != "base") getNamespaceInfo(found$ns, "lazydata") else emptyenv()
  if (exists(name, data, inherits = FALSE)) return(add_object(found, name, data[[name]], depth))
  take_package_name(found, name, depth)
}

# Returns where the replay is to find it.
need_export <- function(found, package, name) {
  if (!package %in% r_packages) add_to(found$exports, paste0(package, "::", name))
  c(package, name)
}

need_package <- function(found, package) {
  if (!package %in% c(found$package, default_packages)) add_to(found$loads, package)
}

need_s4 <- function(found, package) {
  if (!identical(package, found$package)) return(need_package(found, package))
  add_to(found$gaps, sprintf("The S4 classes and generics of %s cannot be extracted.", package))
}

# Notes what binds a package's code to the installed package.
note_ties <- function(found, uses, name) {
  named <- functions_named(uses)
  compiled <- c(".Call", ".C", ".Fortran", ".External", ".External2", ".Call.graphics")
  if (any(named %in% c(compiled, ".External.graphics"))) found$calls_compiled <- TRUE
  if (is.null(found$package) || found$is_part_of_r) return()
  if (any(rlang::env_has(found$ns, sprintf(".__C__%s", uses$strings)))) {
    need_s4(found, found$package)
  }
  asks <- intersect(named, c(
    "system.file", "asNamespace", "getNamespace", "loadNamespace", "getFromNamespace", "ns_env",
    "getExportedValue", "packageVersion", "packageDescription", "find.package", "data", "library",
    "getNamespaceExports", "getNamespaceVersion", "pkg_env", "path.package", "path_package"
  ))
  is_self <- found$package %in% c(uses$strings, uses$read) || ".packageName" %in% uses$read ||
    any(named %in% c("packageName", "topenv"))
  if (length(asks) && is_self) {
    add_to(found$gaps, sprintf("%s asks for the installed package, in %s().", name, asks[[1L]]))
  }
  if (any(named %in% parsers) && any(named %in% c("eval", "eval.parent", "eval_tidy"))) {
    add_to(found$gaps, sprintf("%s evaluates code made from text, which may need more.", name))
  }
}

parsers <- c("parse", "str2lang", "str2expression", "parse_expr", "parse_exprs")
