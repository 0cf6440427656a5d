# Copies a package's test suite out of the library, or out of its source, and lists its files.

list_tests <- function(batch) {
  stage <- stage_folder(batch)
  copy_into(stage, file.path(batch$path, "tests"))
  copy_into(file.path(stage, "tinytest"), file.path(batch$path, "tinytest"))
  units <- staged_units(batch)
  origin <- "installed"

  source <- batch$source
  if (identical(source$version, batch$version) && needs_source(units)) {
    unlink(stage, recursive = TRUE)
    copy_into(stage, file.path(source$folder, "tests"))
    copy_into(file.path(stage, "tinytest"), file.path(batch$path, "tinytest"))
    copy_into(file.path(stage, "tinytest"), file.path(source$folder, "inst", "tinytest"))
    unpack_gzipped(stage)
    supplied <- staged_units(batch)
    if (length(supplied) || !length(units)) {
      units <- supplied
      origin <- "source"
    } else {
      copy_into(stage, file.path(batch$path, "tests"))
    }
  }
  if (!length(units)) {
    return(list(units = list(empty_unit("(none)", why_no_suite(batch), "no_suite"))))
  }
  names <- vapply(units, function(unit) unit$name, "")
  order <- byte_order(names)
  is_testthat <- startsWith(names[order], "testthat/")
  order[is_testthat] <- order[is_testthat][start_order(names[order][is_testthat], batch)]
  list(units = units[order], origin = origin)
}

# DESCRIPTION can list wildcards for the testthat files that go before the others.
start_order <- function(files, batch) {
  if (is.na(batch$start_first)) return(seq_along(files))
  patterns <- utils::glob2rx(trimws(strsplit(batch$start_first, ",", fixed = TRUE)[[1L]]))
  stems <- gsub("^test[-_.]?|[.][rR]$", "", basename(files))
  union(unlist(lapply(patterns, grep, stems)), seq_along(files))
}

# R always installs a tinytest folder, but not the driver and the other scripts that go with it.
needs_source <- function(units) {
  is_incomplete <- function(unit) isTRUE(unit$only_defines) || startsWith(unit$name, "tinytest/")
  has_own_driver <- function(unit) isTRUE(unit$private$has_own_driver)
  all(vapply(units, is_incomplete, NA)) && !any(vapply(units, has_own_driver, NA))
}

why_no_suite <- function(batch) {
  if (is.null(batch$source)) {
    paste(
      "No test suite is installed. Name the package's source in `sources`,",
      "or reinstall it with `--install-tests`."
    )
  } else if (batch$source$version != batch$version) {
    sprintf(
      "No test suite is installed, and the source is of version %s, not the installed %s.",
      batch$source$version, batch$version
    )
  } else {
    "No test suite is installed, and the source has none."
  }
}

staged_units <- function(batch) {
  stage <- stage_folder(batch)
  broken <- run_generators(stage)
  files <- setdiff(r_files(stage, "[.][rR]$"), names(broken))
  scripts <- lapply(file.path(stage, files), read_code, batch)
  names(scripts) <- files

  suites <- find_suites(scripts, stage, batch)
  taken <- unlist(lapply(suites, scripts_taken_by))
  plain <- setdiff(files, taken)
  plain <- unname(Map(plain_test_unit, plain, scripts[plain], list(batch)))
  c(unname(broken), plain, unlist(lapply(suites, suite_units, batch), recursive = FALSE))
}

plain_test_unit <- function(file, code, batch) {
  saved <- sub("[.][rR]$", ".Rout.save", file)
  has_saved_output <- file.exists(file.path(stage_folder(batch), saved))
  statements <- parse_or_null(code)
  unit <- script_unit(
    file, if (identical(statements, expression())) "invisible()" else code,
    attaches_itself = attaches(statements, batch$package),
    only_defines = !is.null(statements) && only_defines(statements),
    output_file = if (has_saved_output) file.path("tests", sub("[.]save$", "", saved)),
    saved_output = if (has_saved_output) file.path(stage_folder(batch), saved)
  )
  unit$private$is_compared <- has_saved_output
  unit
}

# Where test functions are defined and never used, the other assignments only serve them.
only_defines <- function(statements) {
  is_assignment <- vapply(statements, is_call_of, NA, c("<-", "="))
  functions <- Filter(is_function_definition, statements)
  tests <- grep("^test", vapply(functions, function(code) deparse1(code[[2L]]), ""), value = TRUE)
  has_idle_tests <- length(tests) > 0L && sum(all.names(statements) %in% tests) == length(tests)
  all(vapply(statements, is_definition, NA) | is_assignment & has_idle_tests)
}

# Runs the .Rin files, which write scripts. Returns a unit for each script that was not written.
run_generators <- function(stage) {
  generators <- r_files(stage, "[.]Rin$")
  names(generators) <- sub("in$", "", generators)
  back <- setwd(stage)
  on.exit(setwd(back))
  run <- function(generator, script) {
    arguments <- c("--vanilla", "--no-echo", "-f", shQuote(generator))
    # A shell that outlives R gives a signal as 128 plus its number.
    command <- paste(c(shQuote(file.path(R.home("bin"), "R")), arguments), collapse = " ")
    output <- system(paste(command, "2>&1; exit $?"), intern = TRUE)
    status <- attr(output, "status")
    if (is.null(status)) return(NULL)
    if (status %in% (128L + c(tools::SIGKILL, tools::SIGTERM))) {
      return(empty_unit(script, paste(generator, "was killed before it wrote this."), "killed"))
    }
    note <- c(paste(generator, "failed to write this script."), utils::tail(output, 10L))
    empty_unit(script, shorten(note, message_limit), "broken")
  }
  Filter(Negate(is.null), Map(run, generators, names(generators)))
}
