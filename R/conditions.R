# Every error has the class `valpack_error`, and `valpack_error_<kind>` before it.
abort <- function(message, kind, ..., call = NULL, .envir = parent.frame()) {
  class <- c(paste0("valpack_error_", kind), "valpack_error")
  cli::cli_abort(message, class = class, ..., call = call, .envir = .envir)
}
