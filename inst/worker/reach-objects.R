# Notes the use of what cannot count its own calls: data sets, constants, re-exports, classes and
# compiled routines. An object is behind a promise, which is made anew once it has been used.

# Tells an object from a function in the table.
object_mark <- "\r"

note_object <- function(name, is_direct) {
  if (!is_loading()) .Call(probe$use, as.name(paste0(object_mark, name)), is_direct)
}

watch_objects <- function(namespace, own) {
  info <- namespace$.__NAMESPACE__.
  watch$data_sets <- names(info$lazydata)
  watch$from_elsewhere <- setdiff(names(info$exports), names(namespace))
  for (name in c(Filter(is_of_interest, own), watch$data_sets, watch$from_elsewhere)) {
    lapply(holders_of(name), arm_object, name)
  }
  # Until now, nothing was known to be exported.
  watch$spent <- c(watch$spent, watch$spent_inside)
  watch$spent_inside <- NULL
  rearm_objects()
  classes <- grep("^[.]__C__", names(namespace), value = TRUE)
  if (length(classes)) watch_classes(substring(classes, 7L))
}

is_exported <- function(name) !is.null(watch$namespace$.__NAMESPACE__.$exports[[name]])

# R itself reads hidden objects, such as the tables of S4.
is_of_interest <- function(name) {
  !startsWith(name, ".__") && (!startsWith(name, ".") || is_exported(name))
}

# The environments in which code can find the object.
holders_of <- function(name) {
  namespace <- watch$namespace
  places <- c(
    namespace, namespace$.__NAMESPACE__.$lazydata, attached(watch$package),
    if (name %in% watch$from_elsewhere) parent.env(namespace)
  )
  Filter(function(env) exists(name, env, inherits = FALSE) && !bindingIsActive(name, env), places)
}

arm_object <- function(env, name) {
  # This moves a promise without forcing it.
  box <- new.env(hash = FALSE)
  .Internal(importIntoEnv(box, name, env, name))
  rebind(name, env, delayedAssign(name, assign.env = env, {
    value <- box[[name]]
    use_object(name)
    value
  }))
}

use_object <- function(name) {
  is_data <- name %in% watch$data_sets
  if (isTRUE(watch$is_rearming) || !is_data && !is_of_interest(name)) return()
  is_direct <- !is_package_running()
  is_noted <- is_direct || is_data || is_exported(name)
  spent <- if (is_noted) "spent" else "spent_inside"
  watch[[spent]] <- c(watch[[spent]], name)
  if (is_noted) note_object(name, is_direct)
}

is_package_running <- function() {
  for (number in rev(seq_len(sys.nframe()))) {
    if (identical(topenv(sys.frame(number), NULL), watch$namespace)) return(TRUE)
  }
  FALSE
}

rearm_objects <- function() {
  if (!length(watch$spent)) return()
  watch$is_rearming <- TRUE
  on.exit(watch$is_rearming <- watch$spent <- NULL)
  for (name in unique(watch$spent)) {
    for (env in holders_of(name)) {
      # Or else promises would pile up where the object was not used.
      env[[name]]
      arm_object(env, name)
    }
  }
}

# An object that only the package has used is left alone, until some code names it.
rearm_objects_named_in <- function(code) {
  is_named <- function(name) any(grepl(name, code, fixed = TRUE, useBytes = TRUE))
  if (!any(grepl(":::|Namespace", code, useBytes = TRUE))) return()
  named <- Filter(is_named, watch$spent_inside)
  watch$spent_inside <- setdiff(watch$spent_inside, named)
  watch$spent <- c(watch$spent, named)
  rearm_objects()
}

# new(), showClass() and setClass(contains = ) all ask getClass() for the definition.
watch_classes <- function(classes) {
  own <- list2env(as.list(`names<-`(paste0(classes, "-class"), classes)), parent = emptyenv())
  add_step("getClass", asNamespace("methods"), copies = attached("methods"), function() {
    class <- parent.frame()$Class
    if (isS4(class)) class <- attr(class, "className")
    is_name <- is.character(class) && length(class) == 1L && nzchar(class)
    if (is_name && !is.null(own[[class]])) note_object(own[[class]], FALSE)
  })
}

native_calls <- c(".Call", ".External", ".C", ".Fortran")

# Code that calls a compiled routine itself finds R's function through one of these bindings. A
# package's own code does not. They cannot see the arguments, so the name is taken from the code.
watch_routines <- function(code) {
  if (length(watch$routines)) rm(list = watch$routines, envir = .AutoloadEnv)
  is_called <- function(start) any(grepl(start, code, fixed = TRUE, useBytes = TRUE))
  watch$routines <- native_calls[vapply(paste0(native_calls, "("), is_called, NA)]
  lapply(watch$routines, function(native) {
    own <- NULL
    makeActiveBinding(native, env = .AutoloadEnv, function() {
      if (!length(own)) own <<- own_routines(find_calls(as_block(parse_or_null(code)), native))
      if (length(own)) note_object(if (length(own) > 1L) "(compiled routines)" else own, TRUE)
      baseenv()[[native]]
    })
  })
}

# None unless each of the calls names one of the package's, since any of them may be what ran.
own_routines <- function(calls) {
  libraries <- Filter(function(library) startsWith(library[["path"]], watch$path), getLoadedDLLs())
  names <- lapply(calls, own_routine, names(libraries))
  if (all(lengths(names) == 1L)) unique(unlist(names))
}

own_routine <- function(call, libraries) {
  routine <- as_block(parts_of(call)[1L])
  if (is.character(call$PACKAGE)) libraries <- intersect(libraries, call$PACKAGE)
  is_own <- function(name) any(vapply(libraries, is.loaded, NA, symbol = name))
  is_own_object <- function(name) inherits(watch$namespace[[name]], "NativeSymbolInfo")
  c(Filter(is_own, unlist(strings_in(routine))), Filter(is_own_object, all.vars(routine)))
}
