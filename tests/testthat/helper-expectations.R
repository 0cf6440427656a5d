# The result of an E(), which testthat does not get to see.
outcome <- function(...) E(..., postprocessor = identity)

is_matched <- function(...) length(outcome(...)$matches) > 0L

expect_refused <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "valpack_error_argument")
}

# `files` are the expectations of `package`, by name.
record_expectations <- function(files, package = "stats", ..., folder = tempfile()) {
  write_files(file.path(folder, package), files)
  record(package, ..., types = "expectations", expectations = folder)
}
