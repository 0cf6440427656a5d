# Works out which function a call is going to run.
#
# The call stays as it was written, so that the function can quote its arguments. Only a part
# whose value has to be known beforehand is replaced, by a variable that is named like that part:
# `t.test(rnorm(5))` becomes t.test(`rnorm(5)`), and still labels its data "rnorm(5)".

check_call <- function(call) {
  while (rlang::is_call(call, "(")) call <- call[[2L]]
  syntax <- c(
    "{", "<-", "<<-", "=", "if", "for", "while", "repeat", "function", "~", "::", ":::", "return"
  )
  if (!is.call(call) || rlang::is_call(call, syntax)) {
    abort(
      c(
        "{.arg expr} must be a call of a function, such as {.code stats::fivenum(x)}.",
        x = "It is {.code {short_code(call)}}."
      ),
      "argument"
    )
  }
  call
}

short_code <- function(code) {
  text <- paste(trimws(deparse(code, 500L, nlines = 10L)), collapse = " ")
  if (nchar(text) > 150L) paste(substr(text, 1L, 150L), "...") else text
}

# `call` is to be evaluated in `env`. `fun` is what will run, and `name` and `package` say where
# that was found. The rest is filled in by dispatch.
resolve_target <- function(call, caller, eval_dispatch) {
  target <- list2env(list(
    call = call, caller = caller, env = caller, eval_dispatch = eval_dispatch,
    evaluated = character(), kind = "function"
  ))
  expand_dots(target)
  pin_active_bindings(target)
  for (index in seq_along(target$call)[-1L]) pin_inlined_value(target, index)
  find_function(target)
  target$entry <- mget(c("fun", "name", "package"), target)
  target$state <- hidden_state()
  tryCatch(resolve_dispatch(target), valpack_argument_failed = function(failure) {
    target$error <- failure$error
    target$kind <- "unresolved"
  })
  target
}

# Returns the symbol of a new variable, which the caller's own frame never sees.
pin <- function(target, label, value) {
  while (exists(label, target$env)) label <- paste0(label, "_")
  bind_for_call(target, label, value)
  as.symbol(label)
}

bind_for_call <- function(target, name, value) {
  if (identical(target$env, target$caller)) target$env <- new.env(parent = target$caller)
  assign(name, value, target$env)
}

expand_dots <- function(target) {
  parts <- as.list(target$call)
  is_dots <- vapply(parts, identical, NA, quote(...))
  if (!any(is_dots) || !exists("...", target$caller)) return()
  quosures <- eval(quote(rlang::enquos0(...)), home_of("...", target$caller))
  dots <- lapply(seq_along(quosures), function(index) dot_code(target, quosures[[index]], index))
  names(dots) <- names(quosures)
  pieces <- lapply(seq_along(parts), function(index) if (is_dots[[index]]) dots else parts[index])
  target$call <- as.call(do.call(c, pieces, quote = TRUE))
}

# What stands in the call for one of the caller's dots: its code, if that means the same here.
dot_code <- function(target, quosure, index) {
  code <- rlang::quo_get_expr(quosure)
  origin <- rlang::quo_get_env(quosure)
  value <- function() eval(call("...elt", index), target$caller)
  if (rlang::quo_is_missing(quosure) || rlang::is_syntactic_literal(code)) return(code)
  if (identical(origin, emptyenv())) return(pin(target, paste0("dot_", index), value()))
  means_the_same <- function(name) identical(home_of(name, origin), home_of(name, target$caller))
  if (all(vapply(all.names(code), means_the_same, NA))) return(code)
  # One that cannot be evaluated is for the function to quote.
  tryCatch(pin(target, short_code(code), value()), error = function(error) code)
}

# Reading one for the capture and again for the call would evaluate it twice.
pin_active_bindings <- function(target) {
  for (name in names_used(target$call)$read) {
    home <- home_of(name, target$env)
    if (!is.null(home) && bindingIsActive(name, home)) bind_for_call(target, name, home[[name]])
  }
}

# do.call() puts whole objects into a call.
pin_inlined_value <- function(target, index) {
  if (is.symbol(target$call[[index]])) return()
  part <- target$call[[index]]
  if (is.call(part) && !is.object(part) || rlang::is_syntactic_literal(part)) return()
  target$call[[index]] <- pin(target, paste0("argument_", index - 1L), part)
}

home_of <- function(name, env, mode = "any") {
  Find(function(env) exists(name, env, mode = mode, inherits = FALSE), ancestry(env))
}

ancestry <- function(env) c(list(env), unclass(rlang::env_parents(env, last = emptyenv())))

is_literal <- function(code) {
  !is.language(code) || rlang::is_call(code, c("~", "function")) ||
    rlang::is_call(code, "-", n = 1L) && is.numeric(code[[2L]])
}

find_function <- function(target) {
  head <- target$call[[1L]]
  fun <- tryCatch(
    if (is.symbol(head)) {
      get(as.character(head), target$env, mode = "function")
    } else {
      eval(head, target$env)
    },
    error = function(error) {
      abort("Cannot find the function {.code {short_code(head)}}.", "argument", parent = error)
    }
  )
  if (!is.function(fun)) abort("{.code {short_code(head)}} is not a function.", "argument")
  if (is_qualified(head)) {
    return(aim_at(target, fun, as.character(head[[3L]]), as.character(head[[2L]])))
  }
  if (!is.symbol(head)) {
    head <- pin(target, if (is.function(head)) "fun" else short_code(head), fun)
    target$call[[1L]] <- head
  }
  name <- as.character(head)
  aim_at(target, fun, name, attached_package(home_of(name, target$env, "function")))
}

attached_package <- function(env) {
  name <- attr(env, "name")
  if (rlang::is_string(name) && startsWith(name, "package:")) substring(name, 9L)
}

# The package whose code a function is, or NULL for the user's own.
package_of <- function(fun) {
  if (is.primitive(fun)) return("base")
  top <- topenv(environment(fun), NULL)
  if (isNamespace(top)) unname(getNamespaceName(top))
}

# A function that a package made with another's, as by Vectorize(), belongs where it was `found_in`.
aim_at <- function(target, fun, name, found_in = NULL) {
  is_made <- !is.null(found_in) && !is.primitive(fun) && !isNamespace(environment(fun)) &&
    exists(name, asNamespace(found_in), inherits = FALSE)
  target$fun <- fun
  target$name <- name
  target$package <- if (is_made) {
    found_in
  } else if (is.primitive(fun) || !is_users_code(environment(fun), caller_scope(target$env))) {
    package_of(fun)
  }
}

# The environments that hold the user's variables. In a replay they are all the global one.
caller_scope <- function(env) {
  chain <- ancestry(env)
  is_top <- vapply(chain, is_top_level, NA)
  c(chain[cumsum(is_top) == 0L], globalenv())
}

is_top_level <- function(env) {
  identical(env, globalenv()) || identical(env, baseenv()) || identical(env, emptyenv()) ||
    isNamespace(env) || !is.null(attached_package(env))
}

is_among <- function(env, envs) any(vapply(envs, identical, NA, env))

is_users_code <- function(env, scope) {
  while (!is_top_level(env) && !is_among(env, scope)) env <- parent.env(env)
  !isNamespace(env)
}
