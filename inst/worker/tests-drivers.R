# Makes a unit of each file of a suite, with the driver that is to run it.

suite_units <- function(suite, batch) {
  framework <- suite$framework
  if (length(not_installed(framework)) && (framework %in% batch$absent || !length(suite$drivers))) {
    note <- sprintf("The test framework %s is not installed.", framework)
    units <- lapply(suite$units, empty_unit, note, "no_framework")
    return(lapply(units, c, framework = framework))
  }
  files <- file.path(stage_folder(batch), suite$units)
  if (framework == "tinytest") stage_surroundings(files, batch)
  code <- vapply(basename(files), driver_code, "", suite, batch, USE.NAMES = FALSE)
  drivers <- lapply(unique(code), driver_unit, suite, batch)
  lapply(seq_along(files), function(index) {
    driver <- match(code[[index]], unique(code))
    unit <- drivers[[driver]]
    unit$name <- suite$units[[index]]
    unit$size <- file.size(files[[index]])
    if (unit$private$serves) unit$group <- paste(suite$folder, driver)
    unit$private$file <- basename(files[[index]])
    unit
  })
}

driver_code <- function(file, suite, batch) {
  if (!length(suite$drivers)) {
    return(deparse1(switch(suite$framework,
      tinytest = bquote(tinytest::test_package(.(batch$package))),
      testthat = bquote(
        testthat::test_dir(
          .(suite$folder),
          package = .(batch$package), load_package = "installed", reporter = "check"
        )
      )
    )))
  }
  # Several drivers mostly share out the files by `filter`.
  drivers <- suite$drivers
  if (length(drivers) > 1L) drivers <- Filter(function(code) may_run(code, file), drivers)
  paste(if (length(drivers)) drivers else suite$drivers[[1L]], collapse = "\n")
}

may_run <- function(code, file) {
  context <- gsub("^test[-_]?|[.][rR]$", "", file)
  lets_through <- function(call) {
    !is.character(call$filter) || is.language(call$invert) ||
      grepl(call$filter, context) != isTRUE(call$invert)
  }
  any(vapply(find_calls(as_block(parse_or_null(code)), unlist(entry_points)), lets_through, NA))
}

driver_unit <- function(code, suite, batch) {
  statements <- parse_or_null(code)
  attaches_itself <- attaches(statements, batch$package)
  unit <- script_unit("", code, driven = TRUE, attaches_itself = attaches_itself)
  unit$private$folder <- suite$folder
  unit$private$has_own_driver <- length(suite$drivers) > 0L
  # A driver that starts the framework more than once has to run whole for each file.
  unit$private$serves <- times_called(as_block(statements), entry_points[[suite$framework]]) <= 1L
  unit
}

# tinytest's files are written to run inside the installed package, and may reach for `../extdata`.
stage_surroundings <- function(files, batch) {
  reaches_up <- function(file) grepl("[\"'][.][.][/\"']", read_code(file, batch))
  if (!any(vapply(files, reaches_up, NA))) return()
  entries <- setdiff(list.files(batch$path), c("R", "libs", "help", "html", "Meta", "tests"))
  is_folder <- dir.exists(file.path(batch$path, entries))
  stage <- stage_folder(batch)
  file.copy(file.path(batch$path, entries[!is_folder]), stage, copy.mode = FALSE)
  for (name in entries[is_folder]) copy_into(file.path(stage, name), file.path(batch$path, name))
}

# How often code can call one of `names`, where 2 stands for "more than once".
times_called <- function(code, names) {
  if (!is.call(code) || !any(names %in% all.names(code))) return(0L)
  inside <- vapply(parts_of(code), times_called, 0L, names)
  if (is_call_of(code, "if")) return(inside[[1L]] + max(inside[-1L]))
  repeats <- is_call_of(code, c("for", "while", "repeat", "function"))
  sum(inside) * (1L + repeats) + is_call_of(code, names)
}
