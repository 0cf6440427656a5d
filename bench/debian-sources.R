# Debian ships upstream's tests with most r-cran-* packages, among their documentation.

# Lays them out as source folders, and returns the folder that holds those.
debian_sources <- function(packages) {
  root <- tempfile("sources")
  for (package in packages) {
    folder <- file.path(root, package)
    dir.create(folder, recursive = TRUE)
    tests <- sprintf("/usr/share/doc/r-cran-%s/tests", tolower(package))
    description <- system.file("DESCRIPTION", package = package)
    stopifnot(file.copy(c(tests, description), folder, recursive = TRUE))
    packed <- list.files(folder, "[.]gz$", recursive = TRUE, full.names = TRUE)
    if (length(packed)) system2("gzip", c("-d", shQuote(packed)))
  }
  root
}
