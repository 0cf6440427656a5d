# Puts a counter before each expression of a function that has source references. A place with a
# counter is a site, and the sites are the ones that covr has.

new_sites <- function(tracer) {
  list2env(list(
    tracer = tracer, found = new.env(), count = 0L,
    layouts = utils::hashtab("address"), captors = utils::hashtab("address")
  ))
}

# A list with the `srcref`, `functions` and `is_quoted` of each site, in the order of their numbers.
site_list <- function(sites) {
  found <- as.list(sites$found, all.names = TRUE)
  found[order(vapply(found, `[[`, 0L, "number"))]
}

place_name <- function(srcref, shorten = basename) {
  paste(c(shorten(attr(srcref, "srcfile")$filename), srcref), collapse = ":")
}

# Copies of one function, such as a method that a subclass inherits, share their sites.
counter_call <- function(srcref, scope) {
  sites <- scope$sites
  key <- place_name(srcref, identity)
  site <- sites$found[[key]]
  if (is.null(site)) {
    sites$count <- sites$count + 1L
    site <- sites$found[[key]] <- list(
      number = sites$count, srcref = srcref, functions = scope$functions,
      is_quoted = scope$is_quoted
    )
  }
  hit_call(sites$tracer, site$number, scope$is_in_argument)
}

instrument_function <- function(fun, name, sites) {
  scope <- list(
    sites = sites, functions = name, env = environment(fun), body = body(fun),
    is_quoted = FALSE, is_in_argument = FALSE
  )
  body <- instrument(body(fun), scope)
  if (!is_call_to(body, "{") && !is.null(attr(fun, "srcref"))) {
    body <- call("{", counter_call(attr(fun, "srcref"), scope), body)
  }
  with_definition(fun, instrument_each(formals(fun), scope), body)
}

# These run their arguments without a frame of their own.
control_flow <- c("{", "(", "if", "for", "while", "repeat", "switch", "<-", "=", "return")

# Code that has no place of its own. Only braces inside it give any.
instrument <- function(code, scope) {
  if (!is.call(code) || !any(all.names(code) %in% c("{", "function"))) return(code)
  if (is_call_to(code, "{") && !is.null(attr(code, "srcref"))) return(instrument_block(code, scope))
  if (is_call_to(code, "function")) {
    code[2L] <- list(as.pairlist(instrument_each(code[[2L]], scope)))
    scope$is_in_argument <- FALSE
    code[3L] <- list(instrument(code[[3L]], scope))
    return(code)
  }
  scope <- within_definition(code, scope)
  if (!is_call_to(code, control_flow)) scope$is_in_argument <- TRUE
  quoted <- quoted_arguments(code, scope)
  for (at in which(vapply(code, is.call, NA))) {
    if (at %in% quoted) {
      # Its sites are listed, so that code which may never have run does not look covered.
      instrument(code[[at]], `[[<-`(scope, "is_quoted", TRUE))
    } else {
      code[[at]] <- instrument(code[[at]], scope)
    }
  }
  code
}

defines_function <- function(code) {
  is_call_to(code, c("<-", "=")) && length(code) == 3L && is_call_to(code[[3L]], "function")
}

within_definition <- function(code, scope) {
  if (defines_function(code)) scope$functions <- c(scope$functions, as.character(code[[2L]]))
  scope
}

instrument_each <- function(formals, scope) {
  scope$is_in_argument <- TRUE
  formals <- as.list(formals)
  has_code <- vapply(formals, is.call, NA)
  formals[has_code] <- lapply(formals[has_code], instrument, scope)
  formals
}

instrument_block <- function(block, scope) {
  # rlang's {{ x }} has to keep its shape.
  if (length(block) == 2L && is_call_to(block[[2L]], "{")) return(block)
  srcrefs <- attr(block, "srcref")
  # A function that was edited after it was parsed has references that no longer fit.
  if (length(srcrefs) != length(block)) return(block)
  steps <- Map(counted_steps, as.list(block)[-1L], srcrefs[-1L], list(scope))
  instrumented <- as.call(c(quote(`{`), unlist(steps, recursive = FALSE, use.names = FALSE)))
  attributes(instrumented) <- attributes(block)
  attr(instrumented, "srcref") <- rep(srcrefs, c(1L, lengths(steps)))
  instrumented
}

# The statements that stand for code with a known place: itself, after a counter if it needs one.
counted_steps <- function(code, srcref, scope) {
  if (is_call_to(code, "{") || is.atomic(code) && anyNA(code)) return(list(instrument(code, scope)))
  places <- places_of_parts(code, srcref, scope$sites$layouts)
  if (is.null(places)) {
    return(list(counter_call(srcref, within_definition(code, scope)), instrument(code, scope)))
  }
  for (at in which(!vapply(places, is.null, NA))) {
    steps <- counted_steps(code[[at]], places[[at]], scope)
    code[at] <- if (length(steps) == 1L) steps else list(as.call(c(quote(`{`), steps)))
  }
  list(code)
}

# For a walk: instruments the functions from the source files that `is_own` accepts.
coverage_rewriter <- function(sites, is_own) {
  function(fun, path) {
    srcref <- Find(Negate(is.null), c(list(attr(fun, "srcref")), attr(body(fun), "srcref")))
    if (is.null(srcref) || !is_own(attr(srcref, "srcfile"))) return(NULL)
    # What Vectorize() or memoise() has wrapped goes by the wrapper's name.
    name <- utils::tail(c(path[[1L]], setdiff(path, c("FUN", "_f"))), 1L)
    instrument_function(fun, name, sites)
  }
}
