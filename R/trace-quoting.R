# Finds the arguments that a function takes as code. A counter in one would change what it sees.

quoting_functions <- c(
  "quote", "bquote", "substitute", "expression", "alist", "~", "Quote",
  "expr", "exprs", "quo", "quos"
)
# What a function calls to get the code of its own arguments.
capturing_functions <- c(
  "substitute", "enexpr", "enexprs", "enquo", "enquos", "enquo0", "enquos0", "caller_arg"
)
# These take code only in order to run it.
running_functions <- c(
  "local", "with", "within", "evalq", "replicate", "capture.output", "lapply", "sapply", "vapply",
  "mapply", "Map", "Vectorize", "mclapply", "test_that", "defer", "defer_parent", "try_fetch",
  "inject", "%>%", "%<>%", "%T>%", "%do%", "%dopar%", "reactive", "eventReactive", "observe",
  "observeEvent", "isolate"
)
# How far an argument is followed from one function into the next.
capture_depth <- 3L

# Positions in the call.
quoted_arguments <- function(call, scope, depth = capture_depth) {
  name <- callee_name(call)
  if (!length(name) || name %in% running_functions) return(integer())
  if (name %in% quoting_functions) return(if (name == "substitute") 2L else seq_along(call)[-1L])
  callee <- find_callee(call[[1L]], scope)
  if (typeof(callee) != "closure" || depth == 0L) return(integer())
  captors <- scope$sites$captors
  if (is.null(captors[[callee]])) {
    # A function that calls itself finds this.
    captors[[callee]] <- character()
    captors[[callee]] <- captured_formals(callee, scope$sites, depth - 1L)
  }
  positions_of(captors[[callee]], callee, call)
}

callee_name <- function(call) {
  head <- call[[1L]]
  if (is_call_to(head, c("::", ":::"))) head <- head[[3L]]
  if (is.symbol(head)) as.character(head)
}

# NULL if it cannot be known before the code runs. No package is loaded to find out.
find_callee <- function(head, scope) {
  if (is.call(head)) {
    package <- as.character(head[[2L]])
    if (!isNamespaceLoaded(package)) return(NULL)
    return(get0(as.character(head[[3L]]), asNamespace(package), mode = "function"))
  }
  found <- unless_error(get0(as.character(head), scope$env, mode = "function"))
  if (is.primitive(found)) return(found)
  defines_it <- function(call) defines_function(call) && identical(call[[2L]], head)
  definition <- Find(defines_it, calls_to(scope$body, c("<-", "=")))
  if (is.null(definition)) found else eval(definition[[3L]], scope$env)
}

captured_formals <- function(fun, sites, depth) {
  formals <- names(formals(fun))
  body <- as.call(c(quote(list), Filter(is.call, formals(fun)), body(fun)))
  own_call <- function(call) length(call) == 1L || callee_name(call) == "match.call"
  if (any(vapply(calls_to(body, c("match.call", "sys.call")), own_call, NA))) return(formals)

  scope <- list(sites = sites, env = environment(fun), body = body)
  captured <- lapply(calls_to(body, capturing_functions), function(call) all.vars(call[1:2]))
  embraced <- lapply(calls_to(body, "{"), function(call) {
    if (length(call) == 2L && is_call_to(call[[2L]], "{")) all.vars(call)
  })
  passes_dots <- function(call) {
    dots <- which(vapply(call, identical, NA, quote(...)))
    call[dots] <- list(NULL)
    any(dots %in% quoted_arguments(call, scope, depth))
  }
  forwarded <- if (any(vapply(calls_with(body, "..."), passes_dots, NA))) "..."
  dispatched <- lapply(calls_to(body, "UseMethod"), function(call) {
    default <- get0(paste0(call[[2L]], ".default")[[1L]], environment(fun), mode = "function")
    if (typeof(default) != "closure" || depth == 0L) return(NULL)
    captured <- captured_formals(default, sites, depth - 1L)
    replace(captured, !captured %in% formals, "...")
  })
  intersect(formals, unlist(c(captured, embraced, forwarded, dispatched)))
}

# The positions of the call's arguments that go to these formals.
positions_of <- function(formals, fun, call) {
  if (!length(formals)) return(integer())
  is_dots <- vapply(call, identical, NA, quote(...))
  call[-1L] <- as.list(seq_along(call)[-1L])
  matched <- unless_error(match.call(fun, call[!is_dots], expand.dots = FALSE))
  as.integer(unlist(as.list(matched)[formals]))
}

# The calls in `code` that have one of these names among their own elements.
calls_with <- function(code, names) {
  if (!is.call(code) || !any(names %in% all.names(code))) return(list())
  is_named <- function(part) is.symbol(part) && any(as.character(part) == names)
  is_match <- any(callee_name(code) == names) || any(vapply(code, is_named, NA))
  inside <- lapply(Filter(is.call, as.list(code)), calls_with, names)
  c(if (is_match) list(code), unlist(inside, recursive = FALSE, use.names = FALSE))
}

calls_to <- function(code, names) {
  Filter(function(call) any(callee_name(call) == names), calls_with(code, names))
}
