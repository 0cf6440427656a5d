# Makes the package's functions count their calls. Each is armed as R fetches it from the package's
# database, so one that no unit needs costs nothing.

# `frame` is that of lazyLoadDBexec(), in which the promises of the database will be evaluated.
watch_database <- function(frame) {
  name <- basename(frame$filebase)
  is_own <- name %in% c(watch$package, "sysdata", "Rdata") &&
    dirname(normalizePath(dirname(frame$filebase), mustWork = FALSE)) == watch$path
  folder <- basename(dirname(frame$filebase))
  if (!is_own || !folder %in% c("R", "data")) return()
  load <- frame$fun
  frame$fun <- function(database) {
    # Data sets are also loaded for data(), and watch_namespace() sees to the lazy ones.
    if (folder == "data") lapply(database$vars, note_object, TRUE) else arm_when_fetched(database)
    load(database)
  }
}

arm_when_fetched <- function(database) {
  names <- database$vars
  offsets <- vapply(database$vals, `[[`, 0, 1L)
  watch$namespace <- .getNamespace(watch$package)
  database$lazyLoadDBfetch <- function(key, ...) {
    value <- lazyLoadDBfetch(key, ...)
    name <- names[match(key[[1L]], offsets)]
    if (is.na(name)) return(value)
    # Most are plain functions, which hold no others.
    is_plain <- typeof(value) == "closure" && !is.object(value) &&
      identical(environment(value), watch$namespace)
    if (is_plain) return(armed_function(value, name))
    if (name == ".__S3MethodsTable__.") replace_s7_methods(value, arming_walk())
    armed <- replacement_for(value, arming_walk(), name)
    if (typeof(value) != "closure") use_object(name)
    if (is.null(armed)) value else armed
  }
}

# It keeps the originals alive: compiled code, such as rlang's, may hold them unprotected.
arming_walk <- function() {
  if (is.null(watch$walk)) watch$walk <- new_walk(armed_function)
  watch$walk
}

# Arms what did not come through the database: all of a package that R loaded at its start, and
# otherwise what .onLoad() made.
watch_namespace <- function(is_fresh) {
  namespace <- asNamespace(watch$package)
  if (normalizePath(find.package(watch$package)) != watch$path) return()
  watch$namespace <- namespace
  names <- setdiff(names(namespace), c("...", ".__NAMESPACE__."))
  names <- names[!vapply(names, bindingIsActive, NA, namespace)]
  if (is_fresh) {
    codes <- as.list(do.call(substitute, list(as_block(lapply(names, as.name)), namespace)))[-1L]
    is_promise <- vapply(codes, is.language, NA)
    is_made <- !is_promise & !vapply(codes, inherits, NA, "NativeSymbolInfo")
    for (name in names[is_made]) replace_in_binding(name, namespace, arming_walk())
    is_deferred <- is_promise & !vapply(codes, is_call_to, NA, "lazyLoadDBfetch")
    objects <- names[is_deferred | is_made & vapply(codes, typeof, "") != "closure"]
  } else {
    replace_in_package(namespace, arming_walk())
    objects <- Filter(function(name) typeof(namespace[[name]]) != "closure", names)
  }
  watch_objects(namespace, objects)
  start_counting_all(namespace)
}

# A function that the package has under a name of its own counts wherever it was defined.
armed_function <- function(fun, path) {
  is_own <- length(path) == 1L || identical(topenv(environment(fun), NULL), watch$namespace)
  if (!is_own || !is.null(armed_name(fun))) return(NULL)
  name <- entry_name(path)
  watch$functions[[name]] <- s7_path %in% path
  is_method <- any(path[-1L] %in% class_members) || startsWith(path[[1L]], ".__C__")
  if (is_method) keep_armed_when_rebound()
  arm(fun, name)
}

armed_name <- function(fun) if (typeof(fun) == "closure") attr(code_of(fun), "valpack")

arm <- function(fun, name) {
  step <- counting_step
  step[[c(4L, 3L, 2L)]] <- as.name(name)
  is_compiled <- typeof(code_of(fun)) == "bytecode"
  code <- if (is_compiled) spliced(code_of(fun), step, switch_of(name))
  if (is.null(code)) code <- around(fun, step)
  if (!is_compiled) print_without_byte_code()
  attr(code, "valpack") <- name
  attr(code, "is_compiled") <- is_compiled
  with_code(fun, code)
}

# Counting every call of an inner function would be most of the cost. With an export, it matters
# whether any call at all was direct. What is exported is not known until the package is loaded.
switch_of <- function(name) {
  may_pause <- isTRUE(watch$may_pause) && !is_loading() && !is_exported(name)
  if (may_pause) .Call(probe$switch, as.name(name)) else TRUE
}

operand_counts <- as.integer(asNamespace("compiler")$Opcodes.argc)

# around() takes a second level of evaluation for each call, which halves how deep code can recurse.
# This does not. NULL if a loop starts over at the first instruction.
spliced <- function(code, step, switch) {
  bare <- byte_code(c(.Internal(bcVersion()), operations[["RETURN"]]), list(NULL))
  .Call(probe$lend_instructions, code, bare)
  instructions <- .Internal(disassemble(bare))[[2L]]
  new <- .Call(probe$splice, code, instructions, step, switch, operations, operand_counts)
  if (!is.null(new)) byte_code(new[[1L]], new[[2L]])
}

# R6 and Reference Classes give each object's methods a new environment, and R then drops their
# byte code, with the step in it.
keep_armed_when_rebound <- function() {
  rebound <- baseenv()[["environment<-"]]
  if (!is.primitive(rebound)) return()
  replace_binding("environment<-", baseenv(), function(fun, value) {
    name <- armed_name(fun)
    if (is.null(name)) rebound(fun, value) else arm(rebound(fun, value), name)
  })
}

# print() would add a line for the byte code that arming gave a function.
print_without_byte_code <- function() {
  if (isTRUE(watch$minds_printing)) return()
  watch$minds_printing <- TRUE
  add_step("print.function", baseenv(), copies = list(baseenv()$.__S3MethodsTable__.), function() {
    frame <- parent.frame()
    was_compiled <- if (typeof(frame$x) == "closure") attr(code_of(frame$x), "is_compiled")
    if (isFALSE(was_compiled)) frame$x <- with_definition(frame$x, formals(frame$x), body(frame$x))
  })
}

class_members <- c("public_methods", "private_methods", "active")

# "show,Matrix-method" is how help pages name an S4 method.
entry_name <- function(path) {
  if (length(path) == 1L) return(path)
  if (path[[2L]] == s7_path) return(paste0(paste(path[-2L], collapse = ","), "-method"))
  if (path[[1L]] == ".__S3MethodsTable__.") return(entry_name(path[-1L]))
  if (startsWith(path[[1L]], ".__T__") && length(path) == 2L) {
    generic <- sub("^[.]__T__(.+):[^:]*$", "\\1", path[[1L]])
    return(sprintf("%s,%s-method", generic, chartr("#", ",", path[[2L]])))
  }
  path <- path[!(path %in% class_members & seq_along(path) > 1L)]
  paste(sub("^[.]__C__", "", path), collapse = "$")
}
