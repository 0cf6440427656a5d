# Diverts stdout and stderr, and puts them back whatever the code in between does to the sinks.
#
# This is most of the cost of an E(), so sink() and sink.number() are called as seldom as can be.

start_capture <- function() {
  outer_stdout <- unless_console(stdout())
  # A text connection would take quadratic time for long output.
  nothing <- raw()
  capture <- list(
    depth = if (is.null(outer_stdout)) 0L else sink.number(),
    outer_stdout = outer_stdout, outer_stderr = unless_console(sink.number("message")),
    stdout = rawConnection(nothing, "w"), stderr = rawConnection(nothing, "w")
  )
  sink(capture$stdout)
  sink(capture$stderr, type = "message")
  capture
}

unless_console <- function(number) if (unclass(number) > 2L) getConnection(number)

# Returns the `text` of each stream that has any, and names those that were `unwatched` at the end.
end_capture <- function(capture) {
  output <- if_open(capture$stdout)
  errors <- if_open(capture$stderr)
  was_watched <- c(
    stdout = restore_stdout(output, capture$outer_stdout, capture$depth),
    stderr = is_connection(sink.number("message"), errors)
  )
  sink(if_open(capture$outer_stderr), type = "message")
  list(
    text = c(stdout = take_text(output), stderr = take_text(errors)),
    unwatched = names(was_watched)[!was_watched]
  )
}

# Returns whether our sink was still in place.
restore_stdout <- function(ours, outer, depth) {
  while (!is_connection(stdout(), ours) && sink.number() > depth) sink()
  if (is_connection(stdout(), ours)) {
    while (is_connection(stdout(), ours)) sink()
    return(TRUE)
  }
  # The code may have taken the caller's sinks too. R shows only the innermost of those.
  if (!is.null(if_open(outer)) && !is_connection(stdout(), outer)) sink(outer)
  FALSE
}

take_text <- function(connection) {
  if (is.null(connection)) return(NULL)
  bytes <- rawConnectionValue(connection)
  close.connection(connection)
  if (length(bytes)) list(rawToChar(bytes))
}

is_connection <- function(number, connection) {
  !is.null(connection) && unclass(number) == unclass(connection)
}

# The number of a connection that was closed is given out again.
if_open <- function(connection) {
  is_open <- !is.null(connection) && any(getAllConnections() == unclass(connection)) &&
    identical(attr(getConnection(connection), "conn_id"), attr(connection, "conn_id"))
  if (is_open) connection
}
