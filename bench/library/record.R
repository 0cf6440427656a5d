# Qualifies the library with valpack, and notes the processes that each run leaves behind.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "common.R"))

# Debian's tests as it ships them, gzipped files included.
lay_out_source <- function(package) {
  folder <- output("sources", package)
  dir.create(folder, recursive = TRUE)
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
  valpack::oq_record(packages, types = type, timeout = 1800, ..., jobs = 2, dir = output(type))
  cat(sprintf("%s\n", other_processes()), sep = "", file = output("left-behind.txt"), append = TRUE)
}

for (package in listed("suites.txt")) lay_out_source(package)
qualify("tests", listed("suites.txt"), sources = output("sources"))
qualify("examples", listed("packages.txt"))
