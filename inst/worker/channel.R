# Commands from the engine and reports to it. Each message opens its pipe anew, because a unit
# may close every connection.

receive <- function() {
  words <- with_file("commands", "r", function(pipe) readLines(pipe, n = 1L))
  words <- strsplit(words, " ", fixed = TRUE)[[1L]]
  list(verb = words[[1L]], numbers = as.integer(words[-1L]))
}

send <- function(event, ...) {
  # The engine takes all output that precedes a report to belong to it.
  flush(stdout())
  flush(stderr())
  write_lines(json(list(event = event, ...)), "reports")
}

write_lines <- function(lines, name) {
  with_file(name, "ab", function(file) writeLines(lines, file, useBytes = TRUE))
}

with_file <- function(name, mode, use) {
  open <- function() file(file.path(the$home, name), mode, encoding = "native.enc", raw = TRUE)
  connection <- tryCatch(open(), error = function(error) {
    # A unit has used up R's connections.
    closeAllConnections()
    open()
  })
  on.exit(close(connection))
  use(connection)
}

# A list with names is an object, and one without is an array. Anything else is a scalar,
# unless it is JSON already.
json <- function(x) {
  if (inherits(x, "json")) {
    x
  } else if (is.list(x)) {
    items <- vapply(x, json, "", USE.NAMES = FALSE)
    # The engine's arrays have no place for an NA, which a unit can give as a name or a class.
    if (is.null(names(x))) return(paste0("[", paste(items[items != "null"], collapse = ","), "]"))
    paste0("{", paste0("\"", names(x), "\":", items, collapse = ","), "}")
  } else if (length(x) != 1L || is.na(x)) {
    "null"
  } else if (is.character(x)) {
    json_string(x)
  } else if (is.logical(x)) {
    if (x) "true" else "false"
  } else {
    sprintf("%.15g", x)
  }
}

json_string <- function(text) {
  points <- utf8ToInt(as_utf8(text))
  special <- points < 32L | points == 34L | points == 92L
  if (!any(special)) return(paste0("\"", intToUtf8(points), "\""))
  characters <- intToUtf8(points, multiple = TRUE)
  characters[special] <- sprintf("\\u%04x", points[special])
  paste(c("\"", characters, "\""), collapse = "")
}

as_utf8 <- function(text) iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")

shorten <- function(text, limit) {
  text <- as_utf8(paste(text, collapse = "\n"))
  if (nchar(text) > limit) paste(substr(text, 1L, limit), "[...]") else text
}
