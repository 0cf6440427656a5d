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
  "context", "knit_exit", "getFromNamespace",
  "{", "(", "if", "<-", "<<-", "=", "!", "&&", "||", "&", "|", "==", "!=", "<", ">", "<=", ">=",
  "%in%", "$", "[", "[["
)

constructors <- c(
  "c", "list", "new.env", "data.frame", "matrix", "character", "numeric", "integer", "rep", "seq",
  ":", "-", "+", "*", "/", "("
)

# Calls that fetch an input, find a place for the output, or tidy up.
housekeeping <- c(
  "data", "file.path", "R.home", "tempfile", "tempdir", "dir.create", "getwd", "setwd", "unlink",
  "file.remove", "Sys.setenv", "Sys.unsetenv", "Sys.setlocale", "RNGkind", "RNGversion", "par",
  "dev.new", "dev.off", "attach", "detach", "rm"
)

parse_or_null <- function(code) {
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
  if (is_chunk_setting(code)) return(TRUE)
  if (is_call_of(code, "print")) return(all(vapply(parts_of(code), is.character, NA)))
  is_call_of(code, inert) && all(vapply(parts_of(code), is_inert, NA))
}

# Whether code only prepares for work, or tidies up after it. What a help topic documents, its
# `subjects`, is always its work: data() is all that there is to do with a data set.
is_set_up <- function(code, is_printed, subjects = NULL) {
  if (is_printed && is_call_of(code, subjects)) return(FALSE)
  if (is_chunk_setting(code)) return(!any(all.names(code[[1L]]) %in% subjects))
  if (is_inert(code)) return(TRUE)
  calls <- c(housekeeping, "options", "invisible", if (!is_printed) constructors)
  is_call_of(code, calls) && !any(c(all.names(code), strings_in(code)) %in% subjects) &&
    all(vapply(parts_of(code), is_set_up, NA, is_printed = FALSE))
}

is_function_definition <- function(code) {
  is_call_of(code, c("<-", "=")) && is_call_of(code[[3L]], "function")
}

is_chunk_setting <- function(code) {
  is.call(code) && any(c("opts_chunk", "opts_knit") %in% all.names(code[[1L]]))
}

is_definition <- function(statement) {
  is_data <- function(code) {
    is_inert(code) || is_call_of(code, constructors) && all(vapply(parts_of(code), is_data, NA))
  }
  if (is_call_of(statement, c("<-", "="))) is_data(statement[[3L]]) else is_inert(statement)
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
