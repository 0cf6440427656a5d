# Questions about R code, answered without running it.

package_probes <- c(
  "requireNamespace", "require", "is_installed", "system.file", "find.package",
  "installed.packages", "packageVersion", "packageDescription"
)
# What code calls or names to ask whether it can run here.
probes <- c(
  package_probes, "interactive", "is_interactive", "capabilities", "Sys.which", "Sys.info",
  ".Platform"
)
always_raising <- c("stop", "abort", "cli_abort", "throw", "stopf")
raising <- c(always_raising, "stopifnot")
quitting <- c("q", "quit")
halting <- c(always_raising, quitting)

# Calls that set the scene or print a notice. They exercise no package.
inert <- c(
  probes, "library", "loadNamespace", "set.seed", "options", "getOption", "Sys.getenv",
  "getRversion", "message", "cat", "writeLines", "warning", "paste", "paste0", "sprintf",
  "suppressWarnings", "suppressMessages", "suppressPackageStartupMessages", "try", "invisible",
  "c", "all", "any", "isTRUE", "isFALSE", "identical", "nzchar", "length", "rownames", "is.null",
  "is.element", "inherits", "vapply", "sapply", "logical", "as.logical", "return",
  "context", "getFromNamespace",
  "{", "(", "if", "<-", "<<-", "=", "!", "&&", "||", "&", "|", "==", "!=", "<", ">", "<=", ">=",
  "%in%", "$", "[", "[["
)

constructors <- c(
  "c", "list", "new.env", "data.frame", "matrix", "character", "numeric", "integer", "rep", "seq",
  ":", "-", "+", "*", "/", "("
)

# Calls that just run their first argument.
wrappers <- c(
  "(", "withAutoprint", "force", "local", "try", "invisible", "system.time", "tryCatch",
  "withCallingHandlers", "suppressWarnings", "suppressMessages", "suppressPackageStartupMessages"
)

parse_or_null <- function(code) {
  # Given NULL, parse() would read the script.
  code <- as.character(code)
  tryCatch(parse(text = code, keep.source = FALSE, encoding = "UTF-8"), error = function(e) NULL)
}

as_block <- function(statements) as.call(c(quote(`{`), as.list(statements)))

# The name of the function in a call, without its package.
call_name <- function(code) {
  if (!is.call(code)) return(NULL)
  head <- code[[1L]]
  if (is.call(head) && isTRUE(call_name(head) %in% c("::", ":::"))) head <- head[[3L]]
  if (is.symbol(head)) as.character(head)
}

is_call_of <- function(code, names) any(call_name(code) == names)

# A call's arguments, without empty ones as in `x[, 1]`.
parts_of <- function(call) {
  parts <- as.list(call)[-1L]
  parts[!vapply(parts, function(part) is.symbol(part) && !nzchar(part), NA)]
}

is_inert <- function(code) {
  if (!is.call(code) || is_call_of(code, "function")) return(TRUE)
  if (is_call_of(code, "print")) return(all(vapply(parts_of(code), is.character, NA)))
  is_call_of(code, inert) && all(vapply(parts_of(code), is_inert, NA))
}

is_function_definition <- function(code) {
  is_call_of(code, c("<-", "=")) && is_call_of(code[[3L]], "function")
}

is_definition <- function(statement) {
  is_data <- function(code) {
    is_inert(code) || is_call_of(code, constructors) && all(vapply(parts_of(code), is_data, NA))
  }
  if (is_call_of(statement, c("<-", "="))) is_data(statement[[3L]]) else is_inert(statement)
}

is_wrapper <- function(code) is_call_of(code, wrappers) && length(parts_of(code)) > 0L

# The statements in a block, in its branches and behind wrappers.
plain_statements <- function(code) {
  while (is_wrapper(code)) code <- parts_of(code)[[1L]]
  if (!is_call_of(code, c("{", "if"))) return(list(code))
  inside <- if (is_call_of(code, "if")) as.list(code)[-(1:2)] else parts_of(code)
  unlist(lapply(inside, plain_statements), recursive = FALSE)
}

# Whether one of the statements attaches the package, whatever the others do.
attaches <- function(statements, package) {
  any(vapply(statements, FUN.VALUE = NA, function(code) {
    while (is_wrapper(code)) code <- parts_of(code)[[1L]]
    is_call_of(code, c("library", "require", "test_check")) && length(code) > 1L &&
      identical(as.character(code[[2L]]), package)
  }))
}

find_parts <- function(code, is_wanted) {
  inside <- if (is.call(code)) lapply(parts_of(code), find_parts, is_wanted)
  c(if (is_wanted(code)) list(code), unlist(inside, recursive = FALSE, use.names = FALSE))
}

find_calls <- function(code, names) find_parts(code, function(part) is_call_of(part, names))

strings_in <- function(code) find_parts(code, is.character)

contains <- function(code, part) length(find_parts(code, function(x) identical(x, part))) > 0L

# What `scope` first assigns to a name, or else the name itself.
assigned_value <- function(name, scope) {
  assignments <- find_calls(scope, c("<-", "="))
  assignment <- Find(function(call) identical(call[[2L]], name), assignments)
  if (is.null(assignment)) name else assignment[[3L]]
}

# Replaces each variable that holds a probe's answer by the probe. Given a frame in which to find
# functions, it does the same for a function that only wraps a probe.
inline_probes <- function(code, scope, frame = NULL) {
  if (is.symbol(code)) {
    meaning <- assigned_value(code, scope)
  } else if (is_call_of(code, inert)) {
    return(as.call(c(code[[1L]], lapply(parts_of(code), inline_probes, scope, frame))))
  } else if (is.environment(frame) && length(call_name(code))) {
    wrapper <- get0(call_name(code), frame, mode = "function")
    meaning <- as_block(c(parts_of(code), if (!is.null(wrapper)) body(wrapper)))
  } else {
    return(code)
  }
  if (is_inert(meaning) && any(all.names(meaning) %in% probes)) meaning else code
}

# The statements with which a piece of code can end.
last_steps <- function(code) {
  if (is_call_of(code, "if")) return(unlist(lapply(as.list(code)[-(1:2)], last_steps)))
  if (is_call_of(code, "{") && length(code) > 1L) return(last_steps(code[[length(code)]]))
  list(code)
}
