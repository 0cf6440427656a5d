# Follows a call of an S3 or S4 generic to its method.

resolve_dispatch <- function(target) {
  if (is.primitive(target$fun)) return(resolve_internal(target))
  if (methods::is(target$fun, "genericFunction")) resolve_s4(target, target$fun)
  if (target$kind != "function") return()
  if (is_internal_generic(target)) resolve_internal(target) else resolve_s3(target)
}

# The value of the call's argument at `index`, in a list, or NULL if it is not to be known.
dispatch_value <- function(target, index) {
  if (identical(target$call[[index]], rlang::missing_arg())) return(NULL)
  code <- target$call[[index]]
  is_plain <- is.symbol(code) || is_literal(code) || is_qualified(code)
  if (is.symbol(code) && !exists(as.character(code), target$env)) return(NULL)
  if (!is_plain && !target$eval_dispatch) return(NULL)
  value <- tryCatch(eval(code, target$env), error = function(error) {
    rlang::abort("", "valpack_argument_failed", error = error, trace = data.frame())
  })
  if (!is_plain) {
    target$call[[index]] <- pin(target, short_code(code), value)
    target$evaluated <- c(target$evaluated, short_code(code))
  }
  list(value)
}

# The place in the call of each argument, by the name of its formal. NULL if they do not match.
argument_places <- function(call, fun) {
  call[-1L] <- as.list(seq_along(call)[-1L])
  unless_error(as.list(match.call(fun, call))[-1L])
}

resolve_s3 <- function(target) {
  generic <- target$fun
  use_method <- find_use_method(body(generic))
  if (is.null(use_method) || !is.character(use_method$generic)) return()
  target$kind <- "unresolved"
  target$generic <- use_method$generic
  steps <- if (rlang::is_call(body(generic), "{")) as.list(body(generic)) else list(body(generic))
  target$may_not_dispatch <- "return" %in% all.names(body(generic)) ||
    !any(vapply(steps, rlang::is_call, NA, "UseMethod"))
  places <- argument_places(target$call, generic)
  object <- use_method$object
  formal <- if (is.null(object)) c(names(formals(generic)), "...")[[1L]] else short_code(object)
  # An object that the generic computes itself cannot be known from here.
  if (!length(places) || !is.null(object) && is.null(places[[formal]])) return()
  value <- dispatch_value(target, c(places[[formal]], 2L)[[1L]])
  if (is.null(value)) return()
  classes <- c(.class2(value[[1L]]), "default")
  choose_s3_method(target, target$generic, classes, topenv(environment(generic), NULL))
}

find_use_method <- function(code) {
  if (!is.call(code) || !"UseMethod" %in% all.names(code)) return(NULL)
  if (rlang::is_call(code, "UseMethod")) return(match.call(function(generic, object) NULL, code))
  if (rlang::is_call(code, "function")) return(NULL)
  Find(Negate(is.null), lapply(as.list(code)[-1L], find_use_method))
}

choose_s3_method <- function(target, generics, classes, defined_in) {
  names <- paste(generics, rep(classes, each = length(generics)), sep = ".")
  places <- c(caller_scope(target$env), defined_in[[".__S3MethodsTable__."]], baseenv())
  find <- function(name) {
    place <- Find(function(env) exists(name, env, mode = "function", inherits = FALSE), places)
    if (!is.null(place)) get(name, place)
  }
  chain <- Filter(Negate(is.null), lapply(rlang::set_names(names), find))
  if (!length(chain)) return(FALSE)
  target$kind <- "S3"
  target$next_methods <- chain[-1L]
  aim_at(target, chain[[1L]], names(chain)[[1L]])
  TRUE
}

# The S3 group that a function of R belongs to, if any.
group_of <- function(names) {
  groups <- list(
    Ops = c("+", "-", "*", "/", "^", "%%", "%/%", "&", "|", "!", "==", "!=", "<", "<=", ">=", ">"),
    Math = c(methods::getGroupMembers("Math"), "round", "signif"),
    Summary = methods::getGroupMembers("Summary"),
    Complex = methods::getGroupMembers("Complex"),
    matrixOps = "%*%"
  )
  names(Filter(function(members) any(names %in% members), groups))
}

# Functions of R that dispatch under another's name.
also_dispatches <- c(
  as.numeric = "as.double", seq.int = "seq", seq_along = "length", lengths = "length",
  rep_len = "rep", rep.int = "rep", anyNA = "is.na"
)

generics_behind <- function(names) {
  unique(c(names, unname(also_dispatches[names(also_dispatches) %in% names]), group_of(names)))
}

is_internal_generic <- function(target) {
  closures <- c("cbind", "rbind", "unlist", "as.vector", "nchar", "lengths", "rep_len", "rep.int")
  identical(target$package, "base") && target$name %in% closures
}

resolve_internal <- function(target) {
  name <- if (is.primitive(target$fun)) rlang::prim_name(target$fun) else target$name
  generics <- generics_behind(name)
  is_generic <- !is.primitive(target$fun) || length(generics) > 1L ||
    name %in% c(.S3PrimitiveGenerics, "[", "[[", "$", "[<-", "[[<-", "$<-")
  if (!is_generic) return()
  has_two_sides <- any(generics %in% c("Ops", "matrixOps", "cbind", "rbind"))
  places <- utils::head(seq_along(target$call)[-1L], 1L + has_two_sides)
  values <- lapply(places, dispatch_value, target = target)
  target$generic <- name
  if (any(vapply(values, is.null, NA))) return(target$kind <- "unresolved")
  objects <- Filter(is.object, lapply(values, `[[`, 1L))
  if (is.primitive(target$fun) && any(vapply(objects, isS4, NA))) {
    resolve_s4(target, methods::getGeneric(name))
    if (target$kind != "function") return()
  }
  Find(function(object) choose_s3_method(target, generics, .class2(object), baseenv()), objects)
}

resolve_s4 <- function(target, generic) {
  target$kind <- "unresolved"
  target$generic <- as.vector(generic@generic)
  # Arguments past those that some method names take no part in the choice.
  formals <- utils::head(generic@signature, environment(generic)$.SigLength)
  places <- argument_places(target$call, generic)
  if (is.null(places) || "..." %in% formals) return()
  class_of <- function(formal) {
    if (is.null(places[[formal]])) return("missing")
    if (identical(target$call[[places[[formal]]]], rlang::missing_arg())) return("missing")
    value <- dispatch_value(target, places[[formal]])
    if (is.null(value)) NA_character_ else class(value[[1L]])[[1L]]
  }
  classes <- vapply(formals, class_of, "")
  if (anyNA(classes)) return()
  method <- suppressMessages(
    methods::selectMethod(target$generic, classes, optional = TRUE, fdef = generic)
  )
  if (is.null(method)) return()
  if (is.primitive(method) || methods::is(method, "derivedDefaultMethod")) {
    # The ordinary function that the generic was made from.
    target$kind <- "function"
    if (!is.primitive(target$fun)) aim_at(target, method@.Data, target$generic)
    return()
  }
  target$kind <- "S4"
  signature <- as.vector(method@defined)
  target$s4 <- list(
    generic = as.vector(method@generic), package = attr(method@generic, "package"),
    signature = signature
  )
  name <- paste0(paste(c(method@generic, signature), collapse = ","), "-method")
  aim_at(target, method@.Data, name)
}
