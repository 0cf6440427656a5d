# Finds out whether a package of the plan loads.

try_loading <- function(number) {
  path <- readLines(file.path(the$scratch, "loads"))[[number + 1L]]
  send("started")
  error <- tryCatch(error = message_of, {
    loadNamespace(basename(path), dirname(path))
    NULL
  })
  send("loaded", error = error, unresolved = unresolved_libraries(path))
}

# A file that R has loaded lacks nothing. For any other, only ldd can tell.
unresolved_libraries <- function(path) {
  files <- list.files(file.path(path, "libs"), "[.]so$", full.names = TRUE, recursive = TRUE)
  loaded <- normalizePath(vapply(getLoadedDLLs(), `[[`, "", "path"), mustWork = FALSE)
  others <- setdiff(normalizePath(files), loaded)
  if (!length(files) || length(others) && !nzchar(Sys.which("ldd"))) return(NULL)
  lines <- if (length(others)) system2("ldd", shQuote(others), stdout = TRUE, stderr = FALSE)
  as.list(unique(trimws(sub("=>.*", "", grep("=> not found", lines, value = TRUE)))))
}
