# Finds the output that a package has saved from its own examples. The engine compares it.

# Gives `saved_output` to each topic that tests/Examples/<package>-Ex.Rout.save has.
with_saved_output <- function(units, batch) {
  roots <- c(batch$path, if (identical(batch$source$version, batch$version)) batch$source$folder)
  files <- file.path(roots, "tests", "Examples", paste0(batch$package, "-Ex.Rout.save"))
  file <- Find(function(file) file.access(file) == 0L, c(files, paste0(files, ".gz")))
  if (is.null(file)) return(units)
  lines <- strsplit(read_code(file, batch), "\n", fixed = TRUE)[[1L]]
  is_heading <- startsWith(lines, "> ### * ")
  topics <- split(lines, c("", substring(lines[is_heading], 9L))[cumsum(is_heading) + 1L])
  lapply(units, function(unit) {
    if (unit$content != "code" || is.null(topics[[unit$name]])) return(unit)
    unit$saved_output <- tempfile("saved-", batch$folder)
    writeLines(topics[[unit$name]], unit$saved_output, useBytes = TRUE)
    unit
  })
}
