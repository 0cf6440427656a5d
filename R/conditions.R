# Every error has the class `valpack_error`, and `valpack_error_<kind>` before it.
error_class <- function(kind) c(paste0("valpack_error_", kind), "valpack_error")

# For code that also runs in child processes, which must not load cli.
abort_in_base <- function(kind, ...) stop(errorCondition(paste0(...), class = error_class(kind)))

abort <- function(message, kind, ..., .envir = parent.frame()) {
  cli::cli_abort(message, class = error_class(kind), ..., call = NULL, .envir = .envir)
}

unless_error <- function(value) tryCatch(value, error = function(error) NULL)
