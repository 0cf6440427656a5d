# Finds the testthat and tinytest suites among a package's tests. Each of a suite's files is a unit,
# and the scripts that start the framework are its drivers.

entry_points <- list(
  tinytest = c("test_package", "run_test_dir", "test_all"),
  testthat = c("test_check", "test_package", "test_dir", "test_local")
)
test_file_pattern <- "^test.*[.][rR]$"

find_suites <- function(scripts, stage, batch) {
  suites <- list()
  for (file in names(scripts)) {
    script <- as_block(parse_or_null(scripts[[file]]))
    for (found in suites_started_by(script, stage, batch)) {
      suite <- c(suites[[found$folder]], found)
      suites[[found$folder]] <- c(found[c("framework", "folder", "pattern")], list(
        drivers = union(suite[["drivers"]], file),
        code = unique(c(suite[["code"]], scripts[[file]]))
      ))
    }
  }
  for (framework in setdiff(names(entry_points), names(suites))) {
    suites[[framework]] <- suite_without_driver(framework, framework, batch)
  }
  loose <- names(Filter(expects_testthat, scripts[grepl(test_file_pattern, names(scripts))]))
  if (length(loose) && is.null(suites[["."]])) {
    suites[["."]] <- suite_without_driver("testthat", ".", batch)
    suites[["."]]$support <- grep("^(helper|setup|teardown)", names(scripts), value = TRUE)
  }
  lapply(unname(suites), function(suite) {
    files <- r_files(file.path(stage, suite$folder), suite$pattern)
    if (!is.null(suite$support)) files <- loose
    units <- if (suite$folder == ".") files else file.path(suite$folder, files)
    suite$units <- setdiff(units, suite$drivers)
    suite$has_own_driver <- length(suite$drivers) > 0L
    suite$drivers <- c(suite$drivers, suite$support)
    suite
  })
}

suites_started_by <- function(script, stage, batch) {
  words <- c(all.names(script), unlist(strings_in(script)))
  framework <- intersect(names(entry_points), c(words, if ("test_check" %in% words) "testthat"))
  if ("test_check" %in% words) framework <- "testthat"
  if (!length(framework)) return(list())
  framework <- framework[[1L]]
  suites <- lapply(find_calls(script, entry_points[[framework]]), function(call) {
    folder <- folder_named_in(call, framework, stage, batch)
    pattern <- if (is.character(call$pattern)) call$pattern else test_file_pattern
    if (!is.null(folder)) list(framework = framework, folder = folder, pattern = pattern)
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

suite_without_driver <- function(framework, folder, batch) {
  call <- switch(framework,
    tinytest = bquote(tinytest::test_package(.(batch$package))),
    testthat = bquote(
      testthat::test_dir(.(folder), package = .(batch$package), load_package = "installed")
    )
  )
  list(framework = framework, folder = folder, pattern = test_file_pattern, code = deparse1(call))
}

# Old packages install testthat files directly in tests/. They do not attach testthat themselves.
expects_testthat <- function(code) {
  !grepl("testthat", code, fixed = TRUE) &&
    any(vapply(parse_or_null(code), is_call_of, NA, c("test_that", "context")))
}

suite_units <- function(suite, batch) {
  framework <- suite$framework
  if (length(not_installed(framework)) && (framework %in% batch$absent || !suite$has_own_driver)) {
    note <- sprintf("The test framework %s is not installed.", framework)
    return(lapply(suite$units, empty_unit, note, "no_framework"))
  }
  code <- paste(suite$code, collapse = "\n")
  statements <- parse_or_null(code)
  # A driver that starts the framework more than once has to run whole for each file.
  starts_once <- times_called(as_block(statements), entry_points[[framework]]) <= 1L
  driver <- script_unit(
    "", code,
    group = if (starts_once) suite$folder, driven = TRUE,
    attaches_itself = attaches(statements, batch$package)
  )
  driver$private <- c(driver$private, suite[c("folder", "has_own_driver")], serves = starts_once)
  lapply(suite$units, function(name) {
    unit <- driver
    unit$name <- name
    unit$size <- file.size(file.path(stage_folder(batch), name))
    unit$private$file <- basename(name)
    unit
  })
}

# How often code can call one of `names`, where 2 stands for "more than once".
times_called <- function(code, names) {
  if (!is.call(code) || !any(names %in% all.names(code))) return(0L)
  inside <- vapply(parts_of(code), times_called, 0L, names)
  if (is_call_of(code, "if")) return(inside[[1L]] + max(inside[-1L]))
  repeats <- is_call_of(code, c("for", "while", "repeat", "function"))
  sum(inside) * (1L + repeats) + is_call_of(code, names)
}
