# Returns whether the recorded outcome recurs, or NA if there is none to compare with.
replay_unit <- function(settings) {
  manifest <- readRDS("insider_manifest.rds")
  libraries <- unique(c(settings$libraries[dir.exists(settings$libraries)], .libPaths()))
  path <- find.package(manifest$package, libraries, quiet = TRUE)
  if (!length(path)) {
    stop("Install ", manifest$package, " ", manifest$version, " to run this replay.", call. = FALSE)
  }
  old_env <- set_variables(c(
    # What a caller may have set to steer R or a test framework.
    R_TESTS = NA, R_DEFAULT_PACKAGES = NA, LC_ALL = NA, NOT_CRAN = NA, CI = NA, TESTTHAT = NA,
    TESTTHAT_PKG = NA, TT_AT_HOME = NA,
    R_LIBS = paste(gsub("([][*?])", "\\\\\\1", libraries), collapse = .Platform$path.sep),
    settings$env
  ))
  on.exit(set_variables(old_env))

  units <- manifest$units
  alone <- outcome_of(run_units(units[nrow(units), ], manifest, settings))
  needs_order <- manifest$recorded$reason == "inconsistent" ||
    likeness(alone, manifest$expected) != "same"
  in_order <- if (nrow(units) > 1L && needs_order) {
    writeLines(c("", "Once more, after the earlier units:"))
    outcome_of(run_units(units, manifest, settings))
  }
  version <- read.dcf(file.path(path, "DESCRIPTION"), "Version")[[1L]]
  writeLines(c(
    "",
    sprintf("Ran with %s %s from %s, on %s.", manifest$package, version, path, R.version.string),
    sprintf("%s has been edited since the project was written.", edited_files(manifest))
  ))
  report(manifest, alone, in_order)
}

# NA unsets one. Returns the earlier values.
set_variables <- function(values) {
  old <- Sys.getenv(names(values), unset = NA, names = TRUE)
  Sys.unsetenv(names(values))
  if (!all(is.na(values))) do.call(Sys.setenv, as.list(values[!is.na(values)]))
  old
}

edited_files <- function(manifest) {
  files <- names(manifest$checksums)
  files[!(tools::md5sum(files) == manifest$checksums) %in% TRUE]
}

# All units share a working folder. Neighbours of one group also share a process.
run_units <- function(units, manifest, settings) {
  scratch <- tempfile("replay")
  on.exit(unlink(scratch, recursive = TRUE, force = TRUE))
  work <- file.path(scratch, "files", manifest$type)
  dir.create(work, recursive = TRUE)
  if (dir.exists("files")) file.copy("files", scratch, recursive = TRUE)
  units$script <- normalizePath(units$script, mustWork = TRUE)
  continues <- c(FALSE, units$group[-1L] == units$group[-nrow(units)]) %in% TRUE
  for (together in split(units, cumsum(!continues))) {
    is_last <- together$name[[nrow(together)]] == manifest$unit
    plan <- list(
      package = manifest$package, type = manifest$type, units = together, seed = settings$seed,
      work = normalizePath(work), seen = tempfile("seen", scratch), code = parent.env(environment())
    )
    seen <- run_process(plan, scratch, settings$timeout, shows_output = is_last)
  }
  seen
}

# The unit's code is part of the script, so that it runs at R's real top level.
run_process <- function(plan, scratch, timeout, shows_output) {
  file <- function(name) file.path(scratch, name)
  unit <- plan$units[nrow(plan$units), ]
  saveRDS(plan, file("plan.rds"))
  script <- c(
    sprintf("local({plan <- readRDS(%s); plan$code$prepare(plan)})", deparse(file("plan.rds"))),
    ".replay_begin()", readLines(unit$script, warn = FALSE), "", ".replay_end()"
  )
  writeLines(script, file("script.R"), useBytes = TRUE)
  back <- setwd(plan$work)
  on.exit(setwd(back))
  started <- Sys.time()
  status <- suppressWarnings(system2(
    file.path(R.home("bin"), "R"), c("--vanilla", "--no-echo", "-f", shQuote(file("script.R"))),
    stdout = file("log"), stderr = file("log"), stdin = nullfile(),
    timeout = if (is.finite(timeout)) timeout else 0
  ))
  if (shows_output) {
    log <- iconv(readLines(file("log"), warn = FALSE, skipNul = TRUE), "UTF-8", "", sub = "byte")
    writeLines(utils::tail(log[!grepl("^> ([.]replay_end[(][)])?$", log)], 2000L))
  }
  seen <- if (file.exists(plan$seen)) readRDS(plan$seen)
  timed_out <- status == 124L && difftime(Sys.time(), started, units = "secs") >= timeout
  c(seen, list(status = status, timed_out = timed_out, unit = unit))
}
