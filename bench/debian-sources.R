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

# Fetches a package's whole source from the mirror that apt uses, and returns its folder.
upstream_source <- function(package) {
  root <- tempfile("upstream")
  dir.create(file.path(root, "lists", "partial"), recursive = TRUE)
  withr::local_dir(root)
  targets <- c("--format", "deb-src $(REPO_URI) $(RELEASE) main", "Origin: Debian")
  entries <- system2("apt-get", c("indextargets", shQuote(targets)), stdout = TRUE)
  writeLines(unique(entries), "sources.list")
  settings <- c(
    "-qq", "-o", "Dir::Etc::SourceParts=/dev/null",
    "-o", paste0("Dir::Etc::SourceList=", root, "/sources.list"),
    "-o", paste0("Dir::State::Lists=", root, "/lists"), "-o", paste0("Dir::Cache=", root)
  )
  name <- paste0("r-cran-", tolower(package))
  stopifnot(
    system2("apt-get", c(settings, "update")) == 0L,
    system2("apt-get", c(settings, "source", "--download-only", name)) == 0L
  )
  utils::untar(Sys.glob("*.orig.tar.*"))
  file.path(root, package)
}
