# Text, and writing it into the child's own files.

as_utf8 <- function(text) iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")

shorten <- function(text, limit) {
  text <- as_utf8(paste(text, collapse = "\n"))
  if (nchar(text) > limit) paste(substr(text, 1L, limit), "[...]") else text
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
