# Counts the calls of an installed package's functions. Each has two counters: one for calls from
# the unit's own code, and one for calls from any package's.

start_entries <- function(trace) {
  kit <- trace$kit
  tracer <- trace$tracer <- kit$new_tracer(record_tests = FALSE)
  numbers <- new.env()
  trace$open <- function(namespace) {
    trace$functions <- names(sort(unlist(as.list(numbers, all.names = TRUE))))
    kit$start_tracer(tracer, 2L * length(trace$functions), 0L)
    tracer$door$list <- entry_counter(trace, namespace)
    list(functions = trace$functions, public = public_functions(namespace, trace$functions))
  }
  context <- compiler:::make.toplevelContext(compiler:::makeCenv(baseenv()))

  function(fun, path) {
    if (!identical(topenv(environment(fun), NULL), asNamespace(the$batch$package))) return(NULL)
    name <- entry_name(path)
    if (is.null(numbers[[name]])) numbers[[name]] <- 2L * (length(numbers) + 1L)
    hit <- kit$through_door(tracer, numbers[[name]])
    # R6 and Reference Classes give a method a new environment, and R then drops its byte code.
    is_rebound <- length(path) > 1L && !inherits(fun, "MethodDefinition")
    body <- if (is_rebound) call("{", hit, body(fun)) else with_hidden_call(fun, hit, context)
    kit$with_definition(fun, formals(fun), body)
  }
}

# Byte code that makes the call and then runs the function's own, which need not be compiled again.
# To body(), print() and deparse(), it is still the function as it was.
with_hidden_call <- function(fun, hit, context) {
  steps <- call("{", hit, .Internal(bodyCode(fun)))
  if (typeof(steps[[3L]]) != "bytecode") return(steps)
  compiler:::genCode(body(fun), context, function(buffer, context) {
    buffer$putcode(compiler:::CALLSPECIAL.OP, buffer$putconst(steps), compiler:::RETURN.OP)
  })
}

# "show,Matrix-method" is how help pages name an S4 method.
entry_name <- function(path) {
  if (startsWith(path[[1L]], ".__T__") && length(path) == 2L) {
    generic <- sub("^[.]__T__(.+):[^:]*$", "\\1", path[[1L]])
    return(sprintf("%s,%s-method", generic, chartr("#", ",", path[[2L]])))
  }
  path <- path[!(path %in% c("public_methods", "private_methods", "active") & seq_along(path) > 1L)]
  paste(sub("^[.]__C__", "", path), collapse = "$")
}

entry_counter <- function(trace, namespace, count = trace$tracer$count, id = trace$tracer$number) {
  has_tests <- the$batch$type == "tests"
  function(site) {
    if (has_tests) note_test(trace)
    top <- topenv(parent.frame(2L), NULL)
    is_direct <- !identical(top, namespace) && is_called_by_unit(top)
    .Call(count, id, site - is_direct)
  }
}

# base only passes a call on, as in lapply() and print(), so its caller decides.
is_called_by_unit <- function(top) {
  generations <- 3L
  while (identical(top, .BaseNamespaceEnv) && generations < 100L) {
    generations <- generations + 1L
    top <- topenv(parent.frame(generations), NULL)
  }
  # testthat runs tests in a copy of the namespace. The worker's own code ends in baseenv().
  is_package <- isNamespace(top) && identical(top, .getNamespace(getNamespaceName(top)))
  !is_package && !identical(top, baseenv())
}

note_test <- function(trace) {
  test <- the$unit$open_case
  if (is.null(test)) test <- the$tinytest_output$call
  if (identical(test, trace$test) || is_forked()) return()
  close_entries(trace)
  trace$test <- test
}

close_entries <- function(trace) {
  counts <- trace$kit$take_trace(trace$tracer)$counts
  at <- which(counts > 0)
  test <- trace$test
  name <- if (is.environment(test)) test$name else if (!is.null(test)) deparse(test, nlines = 1L)
  trace$parts[[length(trace$parts) + 1L]] <- list(
    `function` = trace$functions[(at + 1L) %/% 2L], direct = at %% 2L == 1L, calls = counts[at],
    test = rep(c(name, NA_character_)[[1L]], length(at))
  )
}

take_entries <- function(trace) {
  close_entries(trace)
  on.exit(trace$parts <- trace$test <- NULL)
  list(parts = trace$parts)
}

# What users can call: `name`, `kind`, and a `note` where no call could be seen.
public_functions <- function(namespace, traced) {
  exports <- getNamespaceExports(namespace)
  exports <- sort(exports[!startsWith(exports, ".__")], method = "radix")
  s3 <- getNamespaceInfo(namespace, "S3methods")[, 3L]
  s3 <- sort(setdiff(unlist(Filter(is.character, s3)), exports), method = "radix")
  s4 <- grep(",.*-method$", traced, value = TRUE)
  names <- c(exports, s3, s4)
  owners <- sub("[$][^$]+$", "", traced)
  note <- function(name) {
    if (name %in% c(traced, owners)) return(NA_character_)
    value <- get0(name, namespace)
    if (is.function(value)) "It is defined elsewhere." else "It is not a function."
  }
  is_class <- function(name) {
    name %in% owners && (!name %in% traced || inherits(namespace[[name]], "refObjectGenerator"))
  }
  list(
    name = names, note = vapply(names, note, "", USE.NAMES = FALSE),
    kind = rep(c("export", "S3 method", "S4 method"), lengths(list(exports, s3, s4))),
    is_class = vapply(names, is_class, NA, USE.NAMES = FALSE)
  )
}

# Attaching the package, and the worker's own use of it between units, reach nothing.
drop_stray_entries <- function() {
  if (!is.null(the$trace$functions)) take_entries(the$trace)
}
