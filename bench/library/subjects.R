# The library's packages, and those of them whose suites are run. `here` is this folder.

listed <- function(name) readLines(file.path(here, name))

# Debian's tests as it ships them, gzipped files included.
lay_out_source <- function(package) {
  folder <- output("sources", package)
  if (!dir.create(folder, showWarnings = FALSE, recursive = TRUE)) return()
  tests <- sprintf("/usr/share/doc/r-cran-%s/tests", tolower(package))
  description <- system.file("DESCRIPTION", package = package)
  stopifnot(file.copy(c(tests[dir.exists(tests)], description), folder, recursive = TRUE))
}

imports <- tools::package_dependencies("valpack", utils::installed.packages(), recursive = TRUE)
imports <- imports$valpack
packages <- if (length(arguments) > 1L) arguments[-1L] else union(listed("packages.txt"), imports)
suites <- intersect(union(listed("suites.txt"), imports), packages)
# Debian's tests belong to Debian's versions of the packages.
suites <- suites[startsWith(find.package(suites), "/usr/lib/R/site-library/")]

for (package in suites) lay_out_source(package)
