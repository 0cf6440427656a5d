# Diverts stdout and stderr, and puts them back whatever the code in between does to the sinks.

# A text connection would take quadratic time for long output.
start_capture <- function() {
  nothing <- raw()
  capture <- list(
    depth = sink.number(),
    outer_stdout = getConnection(stdout()), outer_stderr = getConnection(sink.number("message")),
    stdout = rawConnection(nothing, "w"), stderr = rawConnection(nothing, "w")
  )
  sink(capture$stdout)
  sink(capture$stderr, type = "message")
  capture
}

# Returns the `text` of each stream that has any, and names those that were `unwatched` at the end.
end_capture <- function(capture) {
  was_watched <- c(stdout = restore_stdout(capture), stderr = restore_stderr(capture))
  list(
    text = c(stdout = take_text(capture$stdout), stderr = take_text(capture$stderr)),
    unwatched = names(was_watched)[!was_watched]
  )
}

# This and restore_stderr() return whether our sink was still in place.
restore_stdout <- function(capture) {
  # Asking for the depth is slow, and there is no need if ours is on top.
  while (!is_connection(stdout(), capture$stdout) && sink.number() > capture$depth) sink()
  was_ours <- is_connection(stdout(), capture$stdout)
  while (is_connection(stdout(), capture$stdout)) sink()
  # The code may have taken the caller's sinks too. R shows only the innermost of those.
  outer <- capture$outer_stdout
  if (!was_ours && !is_connection(stdout(), outer) && is_alive(outer)) sink(outer)
  was_ours
}

restore_stderr <- function(capture) {
  was_ours <- is_connection(sink.number("message"), capture$stderr)
  sink(if (is_alive(capture$outer_stderr)) capture$outer_stderr, type = "message")
  was_ours
}

take_text <- function(connection) {
  if (!is_alive(connection)) return(NULL)
  bytes <- rawConnectionValue(connection)
  close.connection(connection)
  if (length(bytes)) list(rawToChar(bytes))
}

is_connection <- function(number, connection) {
  unclass(number) == unclass(connection) && is_alive(connection)
}

# The number of a connection that was closed is given out again.
is_alive <- function(connection) {
  any(getAllConnections() == unclass(connection)) &&
    identical(attr(getConnection(connection), "conn_id"), attr(connection, "conn_id"))
}
