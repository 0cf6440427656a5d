# Qualifies the library with valpack, and notes the processes that each run leaves behind.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "common.R"))

listed <- function(name) readLines(file.path(here, name))

# Debian's tests as it ships them, gzipped files included.
lay_out_source <- function(package) {
  folder <- output("sources", package)
  if (!dir.create(folder, showWarnings = FALSE, recursive = TRUE)) return()
  tests <- sprintf("/usr/share/doc/r-cran-%s/tests", tolower(package))
  description <- system.file("DESCRIPTION", package = package)
  stopifnot(file.copy(c(tests[dir.exists(tests)], description), folder, recursive = TRUE))
}

# The namespace holds nothing but this script, its shell, and what they have started.
other_processes <- function() {
  ids <- setdiff(list.files("/proc", "^[0-9]+$"), c(1L, Sys.getpid()))
  vapply(file.path("/proc", ids, "stat"), readLines, "", USE.NAMES = FALSE)
}

qualify <- function(type, packages, ...) {
  if (!length(packages)) return()
  folder <- output("records", sprintf("%03d-%s", length(dir(output("records"))) + 1L, type))
  valpack::oq_record(packages, types = type, timeout = 1800, ..., jobs = 2, dir = folder)
  cat(sprintf("%s\n", other_processes()), sep = "", file = output("left-behind.txt"), append = TRUE)
}

imports <- tools::package_dependencies("valpack", utils::installed.packages(), recursive = TRUE)
imports <- imports$valpack
packages <- if (length(arguments) > 1L) arguments[-1L] else union(listed("packages.txt"), imports)
suites <- intersect(union(listed("suites.txt"), imports), packages)
# Debian's tests belong to Debian's versions of the packages.
suites <- suites[startsWith(find.package(suites), "/usr/lib/R/site-library/")]

for (package in suites) lay_out_source(package)
qualify("tests", suites, sources = output("sources"))
qualify("examples", packages)
