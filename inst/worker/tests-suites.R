# Finds the testthat and tinytest suites among a package's tests. Each of a suite's files is a unit,
# and the scripts that start the framework are its drivers.

entry_points <- list(
  tinytest = c("test_package", "run_test_dir", "test_all"),
  testthat = c("test_check", "test_package", "test_dir", "test_local")
)
test_file_pattern <- "^test.*[.][rR]$"

# A suite has a framework, a folder, `units`, and `drivers`: the code of each, by its name.
find_suites <- function(scripts, stage, batch) {
  suites <- list()
  for (file in names(scripts)) {
    script <- as_block(parse_or_null(scripts[[file]]))
    for (found in suites_started_by(script, stage, batch)) {
      found$drivers <- suites[[found$folder]]$drivers
      found$drivers[file] <- scripts[file]
      suites[[found$folder]] <- found
    }
  }
  for (framework in setdiff(names(entry_points), names(suites))) {
    suites[[framework]] <- new_suite(framework, framework)
  }
  suites <- lapply(suites, function(suite) {
    files <- r_files(file.path(stage, suite$folder), suite$pattern)
    units <- if (suite$folder == ".") files else file.path(suite$folder, files)
    c(suite, list(units = setdiff(units, names(suite$drivers))))
  })
  loose <- names(Filter(expects_testthat, scripts[grepl(test_file_pattern, names(scripts))]))
  loose <- loose[!file.exists(file.path(stage, sub("[rR]$", "Rout.save", loose)))]
  if (length(loose) && is.null(suites[["."]])) {
    support <- grep("^(helper|setup|teardown)", names(scripts), value = TRUE)
    suites[["."]] <- c(new_suite("testthat", "."), list(units = loose, support = support))
  }
  unname(suites)
}

new_suite <- function(framework, folder, pattern = NULL) {
  if (!is.character(pattern)) pattern <- test_file_pattern
  list(framework = framework, folder = folder, pattern = pattern)
}

# The scripts that are no units. A driver without files is one, if it checks something itself.
scripts_taken_by <- function(suite) {
  checks_more <- function(code) {
    is_check <- function(statement) {
      !is_definition(statement) && !any(unlist(entry_points) %in% all.names(statement))
    }
    !length(suite$units) && any(vapply(parse_or_null(code), is_check, NA))
  }
  c(suite$units, suite$support, names(Filter(Negate(checks_more), suite$drivers)))
}

suites_started_by <- function(script, stage, batch) {
  words <- c(all.names(script), unlist(strings_in(script)))
  framework <- if ("test_check" %in% words) "testthat" else intersect(names(entry_points), words)
  if (!length(framework)) return(list())
  framework <- framework[[1L]]
  suites <- lapply(find_calls(script, entry_points[[framework]]), function(call) {
    folder <- folder_named_in(call, framework, stage, batch)
    if (!is.null(folder)) new_suite(framework, folder, call$pattern)
  })
  Filter(Negate(is.null), suites)
}

# NULL if the call runs a folder that cannot be told from the code. Its script is then a unit.
folder_named_in <- function(call, framework, stage, batch) {
  is_by_package <- is_call_of(call, c("test_check", "test_package", "test_all", "test_local"))
  named <- if (is_by_package) call$testdir else unlist(strings_in(as_block(parts_of(call)[1L])))
  for (folder in setdiff(Filter(is.character, named), c("", batch$package, "tests"))) {
    folder <- sub("^([.]/|inst/)|/$", "", folder)
    if (grepl("^/|[.][.]", folder)) next
    if (!dir.exists(file.path(stage, folder)) && dir.exists(file.path(batch$path, folder))) {
      copy_into(file.path(stage, folder), file.path(batch$path, folder))
    }
    if (length(r_files(file.path(stage, folder), "[.][rR]$"))) return(folder)
  }
  if (is_by_package) framework
}

# Old packages install testthat files directly in tests/, and these expect to see the package's
# internals. Such a file does not attach testthat, or else names a context for a reporter.
expects_testthat <- function(code) {
  statements <- parse_or_null(code)
  has <- vapply(c("test_that", "context"), FUN.VALUE = NA, function(name) {
    any(vapply(statements, is_call_of, NA, name))
  })
  if (grepl("testthat", code, fixed = TRUE)) all(has) else any(has)
}
