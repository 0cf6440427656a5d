# oq_record(types = "tests") beside the suites' own drivers: the time, and the count of assertions.

source("bench/measure.R")
source("bench/debian-sources.R")

suites <- readLines("bench/suites.txt")
long_suite <- "vctrs"
sources <- debian_sources(c(suites, long_suite))
counts <- new.env()

# Runs a suite's scripts as R CMD check does, and keeps testthat's count of passed assertions.
peer <- function(package) {
  work <- tempfile()
  dir.create(work)
  file.copy(file.path(sources, package, "tests"), work, recursive = TRUE)
  back <- setwd(file.path(work, "tests"))
  on.exit(setwd(back))
  for (script in dir(pattern = "[.][rR]$")) {
    system2("R", c("CMD BATCH --vanilla", script), env = c("LANGUAGE=C", "LC_COLLATE=C", "CI="))
  }
  output <- unlist(lapply(dir(pattern = "[.]Rout$"), readLines))
  total <- utils::tail(grep("\\| PASS [0-9]+ \\]", output, value = TRUE), 1L)
  counts$testthat[package] <- as.integer(sub(".*PASS ([0-9]+).*", "\\1", total))
}
ours <- function(packages) {
  cases <- record(packages, types = "tests", sources = sources)$cases
  counts$valpack[packages] <- tapply(cases$passed, cases$package, sum)[packages]
}

race(
  sprintf("Tests of %d packages", length(suites)),
  valpack = function() ours(suites),
  "drivers, in turn" = function() lapply(suites, peer)
)
race(
  paste("Tests of", long_suite),
  valpack = function() ours(long_suite),
  driver = function() peer(long_suite)
)

cat("\nPassed assertions\n")
print(cbind(valpack = counts$valpack, testthat = counts$testthat))
stopifnot(identical(counts$valpack, counts$testthat))
