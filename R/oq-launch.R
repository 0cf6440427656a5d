# How child processes are started: the same R as this one, free of the caller's settings.

new_launch <- function(request, scratch, tracing = NULL) {
  settings <- request$session
  batches <- lapply(request$packages, function(package) {
    lapply(settings$types, function(type) {
      list(
        package = package$name, version = package$version, path = package$path,
        source = package$source, type = type,
        expectations_folder = if (has_expectations(type)) package[[type]]$path
      )
    })
  })
  plan <- list(batches = unlist(batches, recursive = FALSE), settings = settings)
  plan$settings$tracing <- tracing
  plan$settings$source_parts <- engine(rs_source_parts, as.list(settings$types))
  tryCatch(saveRDS(plan, file.path(scratch, "plan.rds")), error = function(error) {
    abort("Cannot write to {.path {scratch}}. Is the disk full?", "write", parent = error)
  })
  list(
    r = file.path(R.home("bin"), "R"),
    warden = warden_path(),
    worker = system.file("bin", "worker.rds", package = "valpack", mustWork = TRUE),
    scratch = scratch,
    traces = tracing$folder,
    stored_runs = runs_root(),
    key_file = absolute_path(file.path(tools::R_user_dir("valpack"), "key")),
    env = as.list(own_variables(settings)),
    # A run for future's workers may name no number, and a merged one several.
    jobs = c(settings$jobs, check_jobs(NULL))[[1L]]
  )
}

warden_path <- function() system.file("bin", "valpack-warden", package = "valpack", mustWork = TRUE)

# The environment variables that valpack sets for its children.
own_variables <- function(settings) {
  locale <- strsplit(settings$locale, ";", fixed = TRUE)[[1L]]
  c(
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
