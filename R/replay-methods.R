# Finds the S3 methods that extracted code could reach, and watches which ones really run.

# Every way to read a name of the package as generic.class, and the methods that it registers.
method_index <- function(found) {
  if (is.null(found$ns)) return(NULL)
  names <- grep("^.+[.].+$", members(found$ns), value = TRUE)
  dots <- gregexpr(".", names, fixed = TRUE)
  names <- rep(names, lengths(dots))
  dots <- unlist(dots)
  registered <- if (found$package != "base") getNamespaceInfo(found$ns, "S3methods")
  is_named <- vapply(registered[, 3L], is.character, NA)
  column <- function(index) as.character(registered[is_named, index])
  list(
    generic = c(substr(names, 1L, dots - 1L), column(1L)),
    class = c(substring(names, dots + 1L), column(2L)),
    key = c(names, paste(column(1L), column(2L), sep = ".")),
    name = c(names, column(3L))
  )
}

implicit_classes <- c(
  "default", "numeric", "double", "integer", "character", "logical", "list", "matrix", "array",
  "function", "NULL", "data.frame", "factor", "formula"
)

# For a generic of the package itself, every method could be reached. For another, such as print(),
# it takes a class that the inputs have or the code names.
add_candidates <- function(found, depth) {
  index <- found$methods
  if (!length(index$name)) return()
  # R's own code names every class somewhere, and its methods are there in any replay.
  named <- if (found$is_part_of_r) "default" else c(names(found$strings), implicit_classes)
  classes <- c(names(found$classes), named)
  is_reachable <- index$generic %in% names(found$generics) |
    index$generic %in% generics_behind(names(found$called)) & index$class %in% classes
  for (name in unique(index$name[is_reachable])) add_method(found, name, depth)
}

add_method <- function(found, name, depth) {
  method <- found$ns[[name]]
  if (!is.function(method) || !is.null(found$functions[[name]])) return()
  if (is_r_vocabulary(found, method)) return()
  if (found$dispatch == "static") found$left[[name]] <- "static" else take_own(found, name, depth)
}

# Where NextMethod() leads is known from the object, so these are no mere candidates.
add_next_methods <- function(found, target) {
  method <- target$fun
  for (name in names(target$next_methods)) {
    if (is.primitive(method) || !"NextMethod" %in% all.names(body(method))) break
    method <- target$next_methods[[name]]
    own_name <- name_in(found$ns, method, name)
    if (!is.null(own_name)) take_own(found, own_name, 1L)
  }
}

# A replay without the package needs its generic too. Returns the name, if it is extracted.
add_generic <- function(found, target) {
  entry <- target$entry
  is_needed <- !found$is_part_of_r || isTRUE(target$may_not_dispatch)
  if (!identical(entry$package, found$package) || !is_needed || isS4(entry$fun)) return(NULL)
  found$resolved_generic <- add_entry_point(found, entry$fun, entry$name)
}

# A generic such as `if (is.null(x)) NULL else UseMethod()` may never have got to the method.
confirm_dispatch <- function(found, target, used) {
  is_doubtful <- target$kind == "S3" && isTRUE(target$may_not_dispatch) && !is.null(found$package)
  if (!is_doubtful || target$name %in% names(used)) return()
  target$kind <- "unresolved"
  found$target <- found$resolved_generic
}

s3_tables <- function() {
  tables <- lapply(rlang::set_names(loadedNamespaces()), function(package) {
    asNamespace(package)[[".__S3MethodsTable__."]]
  })
  Filter(is.environment, tables)
}

# Other packages' code reaches methods through R's tables, as order() reaches those of xtfrm(), and
# no reading of the extracted code shows that. So while `code` runs, each entry is a promise that
# notes its use. Unlike a wrapper, that adds no frame to the stack. Returns the methods, by name.
watch_dispatch <- function(code) {
  used <- new_set()
  tables <- s3_tables()
  originals <- lapply(tables, rlang::env_clone)
  on.exit(suspendInterrupts(Map(unwatch_table, tables, originals)))
  Map(function(table, original, package) {
    notes <- rlang::env(valpack_watch = function(name) {
      used[[name]] <- list(fun = original[[name]], table = package)
      original[[name]]
    })
    for (name in names(table)) do.call(delayedAssign, list(name, watching(name), notes, table))
  }, tables, originals, names(tables))
  force(code)
  mget(members(used), used)
}

watching <- function(name) call("valpack_watch", name)

# An entry that the code has replaced stays as it now is.
unwatch_table <- function(table, original) {
  names <- names(original)
  entries <- eval(call("substitute", as.call(c(quote(list), lapply(names, as.symbol))), table))
  is_watched <- vapply(seq_along(names), function(index) {
    identical(entries[[index + 1L]], watching(names[[index]]))
  }, NA)
  rm(list = names[is_watched], envir = table)
  rlang::env_coalesce(table, original)
}

add_used_methods <- function(found, used) {
  for (name in names(used)) {
    method <- used[[name]]$fun
    if (typeof(method) != "closure") next
    package <- if (!is_users_code(environment(method), found$scope)) package_of(method)
    if (is.null(package)) {
      add_input(found, name, method, 1L)
    } else if (!identical(package, found$package)) {
      need_package(found, package)
      if (identical(used[[name]]$table, found$package) && !found$is_part_of_r) {
        add_to(found$gaps, sprintf("%s has a method for a generic of the package.", package))
      }
    } else if (!found$is_part_of_r) {
      registered <- found$methods$name[found$methods$key == name]
      own_name <- name_in(found$ns, method, c(rev(registered), name)[[1L]])
      if (is.null(own_name)) found$left[[name]] <- "state" else add_method(found, own_name, 1L)
    }
  }
}

# The entries of R's tables that the replay has to point at extracted or stored functions.
registrations <- function(found) {
  index <- found$methods
  if (is.null(index)) return(NULL)
  is_taken <- index$name %in% c(names(found$functions), names(found$objects))
  keys <- index$key[is_taken]
  names <- index$name[is_taken]
  tables <- s3_tables()
  rows <- lapply(names(tables), function(package) {
    table <- tables[[package]]
    here <- Filter(
      function(row) identical(table[[keys[[row]]]], found$ns[[names[[row]]]]),
      which(rlang::env_has(table, keys) & !duplicated(paste(keys, names)))
    )
    lapply(here, function(row) list(table = package, key = keys[[row]], name = names[[row]]))
  })
  unname(unlist(rows, recursive = FALSE))
}
