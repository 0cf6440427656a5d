# Qualifies the library with valpack, and notes the processes that each run leaves behind.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
for (file in c("common.R", "subjects.R")) source(file.path(here, file))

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

qualify("tests", suites, sources = output("sources"))
qualify("examples", packages)
