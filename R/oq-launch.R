# How child processes are started: the same R as this one, free of the caller's settings.

new_launch <- function(request, scratch, tracing = NULL) {
  settings <- request$session
  batches <- lapply(request$packages, function(package) {
    lapply(settings$types, function(type) {
      list(
        package = package$name, version = package$version, path = package$path,
        source = package$source, expectations_folder = package$expectations$path, type = type
      )
    })
  })
  plan <- list(batches = unlist(batches, recursive = FALSE), settings = settings)
  plan$settings$tracing <- tracing
  tryCatch(saveRDS(plan, file.path(scratch, "plan.rds")), error = function(error) {
    abort("Cannot write to {.path {scratch}}. Is the disk full?", "write", parent = error)
  })
  list(
    r = file.path(R.home("bin"), "R"),
    warden = system.file("bin", "valpack-warden", package = "valpack", mustWork = TRUE),
    worker = system.file("bin", "worker.rds", package = "valpack", mustWork = TRUE),
    scratch = scratch,
    env = child_environment(settings),
    # A run for future's workers may name no number, and a merged one several.
    jobs = c(settings$jobs, check_jobs(NULL))[[1L]]
  )
}

# Changes to the environment variables. NA removes one.
child_environment <- function(settings) {
  # What profiles, R CMD check, testthat, CI and IDEs leave behind to steer R.
  steering <- paste0(
    "^(R_TESTS|R_DEFAULT_PACKAGES|R_SCRIPT_DEFAULT_PACKAGES|R_PROFILE|R_ENVIRON|R_BATCH|",
    "R_INSTALL_PKG|R_KEEP_PKG_SOURCE|R_CLI_.*|_R_CHECK_.*|NOT_CRAN|TESTTHAT.*|TT_AT_HOME|",
    "CI|DEVTOOLS_LOAD|RSTUDIO(?!_PANDOC).*|POSITRON.*|LC_ALL)$"
  )
  removed <- grep(steering, names(Sys.getenv()), perl = TRUE, value = TRUE)
  locale <- strsplit(settings$locale, ";", fixed = TRUE)[[1L]]
  set <- c(
    R_LIBS = paste(glob_literal(settings$lib_paths), collapse = ":"),
    R_LIBS_USER = "NULL",
    R_LIBS_SITE = "NULL",
    # --vanilla covers the child. These two cover any R that the child starts.
    R_PROFILE_USER = nullfile(),
    R_ENVIRON_USER = nullfile(),
    R_BROWSER = "false",
    R_PDFVIEWER = "false",
    PAGER = "cat",
    LANGUAGE = "en",
    rlang::set_names(sub(".*=", "", locale), sub("=.*", "", locale))
  )
  kept <- "_R_CHECK_LIMIT_CORES_"
  as.list(c(rlang::rep_named(setdiff(removed, kept), NA), set))
}

# R expands wildcards in library paths.
glob_literal <- function(paths) gsub("([][*?\\\\])", "\\\\\\1", paths)

# Sorting is in C, as under R CMD check. Outside a UTF-8 locale, code with other characters than
# ASCII would fail through no fault of its package.
child_locale <- function() {
  utf8 <- if (Sys.info()[["sysname"]] == "Darwin") "en_US.UTF-8" else "C.UTF-8"
  characters <- if (l10n_info()[["UTF-8"]]) Sys.getlocale("LC_CTYPE") else utf8
  locale <- c(
    LC_CTYPE = characters, LC_COLLATE = "C", LC_MESSAGES = characters,
    LC_TIME = Sys.getlocale("LC_TIME"), LC_MONETARY = Sys.getlocale("LC_MONETARY")
  )
  paste0(names(locale), "=", locale, collapse = ";")
}
