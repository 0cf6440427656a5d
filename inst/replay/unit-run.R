# Returns whether the recorded outcome recurs, or NA if there is none to compare with.
replay_unit <- function(settings) {
  manifest <- readRDS("insider_manifest.rds")
  libraries <- unique(c(settings$libraries[dir.exists(settings$libraries)], .libPaths()))
  path <- find.package(manifest$package, libraries, quiet = TRUE)
  if (!length(path)) {
    stop("Install ", manifest$package, " ", manifest$version, " to run this replay.", call. = FALSE)
  }
  batch <- c(manifest$links$batch, path = normalizePath(path))
  patterns <- gsub("([][*?])", "\\\\\\1", libraries)
  settings$env[["R_LIBS"]] <- paste(patterns, collapse = .Platform$path.sep)
  scripts <- normalizePath(manifest$units$script, mustWork = TRUE)
  run <- function(places) outcome_of(run_units(batch, places, scripts, settings))

  alone <- run(length(scripts))
  needs_order <- manifest$recorded$reason == "inconsistent" ||
    likeness(alone, manifest$expected) != "same"
  in_order <- if (length(scripts) > 1L && needs_order) {
    writeLines(c("", "Once more, after the earlier units:"))
    run(seq_along(scripts))
  }
  version <- read.dcf(file.path(path, "DESCRIPTION"), "Version")[[1L]]
  writeLines(c(
    "",
    sprintf("Ran with %s %s from %s, on %s.", manifest$package, version, path, R.version.string),
    sprintf("%s has been edited since the project was written.", edited_files(manifest))
  ))
  report(manifest, alone, in_order)
}

edited_files <- function(manifest) {
  files <- names(manifest$checksums)
  files[!(tools::md5sum(files) == manifest$checksums) %in% TRUE]
}

# All units share a working folder. Neighbours of one group also share a process. Returns what was
# seen of the last unit.
run_units <- function(batch, places, scripts, settings) {
  scratch <- tempfile("replay")
  on.exit(unlink(scratch, recursive = TRUE, force = TRUE))
  dir.create(file.path(scratch, "work"), recursive = TRUE)
  worker <- new.env(parent = baseenv())
  sys.source("worker.R", worker, keep.source = FALSE)
  worker$example_seed <- batch$seed <- settings$seed
  if (file.exists("files/vocabulary.rds")) worker$the$vocabulary <- readRDS("files/vocabulary.rds")
  worker$the$scratch <- normalizePath(scratch)
  batch$folder <- worker$batch_folder(0L)
  worker$copy_into(worker$stage_folder(batch), file.path("files", batch$type))
  worker$copy_into(worker$surroundings_folder(batch), "files/surroundings")

  groups <- vapply(batch$units[places], function(unit) c(unit$group, NA_character_)[[1L]], "")
  continues <- c(FALSE, groups[-1L] == groups[-length(groups)]) %in% TRUE
  for (together in split(places, cumsum(!continues))) {
    start <- if (batch$units[[together[[1L]]]]$attaches_itself) "prepare" else "attach"
    runs <- lapply(together, function(place) list(verb = "run", numbers = c(place - 1L, 1L)))
    commands <- c(list(list(verb = start, numbers = c(0L, 0L))), runs)
    worker$the$replay <- list(batch = batch, scripts = scripts, commands = commands)
    seen <- run_worker(worker, settings)
  }
  writeLines(utils::tail(seen$log, 2000L))
  c(seen, list(unit = batch$units[[length(scripts)]]))
}

run_worker <- function(worker, settings) {
  scratch <- worker$the$scratch
  home <- tempfile("r-", scratch)
  file <- function(name) file.path(home, name)
  dir.create(home)
  saveRDS(worker, file("worker.rds"))
  boot <- "base::readRDS(base::Sys.getenv(\"VALPACK_WORKER\"))$boot_replay()"
  writeLines(c(boot, worker$next_call), file("script.R"))

  # R.home() needs a variable that is about to be unset.
  r <- file.path(R.home("bin"), "R")
  back <- setwd(file.path(scratch, "work"))
  old_variables <- set_variables(c(
    child_variables(settings, scratch),
    VALPACK_HOME = home, VALPACK_SCRATCH = scratch, VALPACK_WORKER = file("worker.rds")
  ))
  on.exit({
    set_variables(old_variables)
    setwd(back)
  })
  started <- Sys.time()
  status <- suppressWarnings(system2(
    r, c("--vanilla", "--no-echo", "-f", shQuote(file("script.R"))),
    stdout = file("log"), stderr = file("log"), stdin = nullfile(),
    timeout = if (is.finite(settings$timeout)) settings$timeout else 0
  ))
  timed_out <- status == 124L && difftime(Sys.time(), started, units = "secs") >= settings$timeout
  log <- iconv(readLines(file("log"), warn = FALSE, skipNul = TRUE), "UTF-8", "", sub = "byte")
  log <- log[!log %in% paste0("> ", c("", worker$next_call))]
  reports <- read_reports(home, length(worker$the$replay$commands))
  c(reports, list(status = status, timed_out = timed_out, log = log))
}

# Those that answer the `last` command, or the first if the package could not be attached.
read_reports <- function(home, last) {
  for (file in list.files(home, "^trouble-", full.names = TRUE)) {
    stop("The replay itself failed: ", readRDS(file)$message, call. = FALSE)
  }
  answers <- function(step) {
    events <- c(started = "started", ended = "ended", exiting = "exiting")
    files <- vapply(events, function(event) file.path(home, paste0(event, "-", step)), "")
    lapply(files[file.exists(files)], readRDS)
  }
  start <- answers(1L)
  if (is.null(start$ended) || !is.null(start$ended$error)) start else answers(last)
}

# Changes to the environment variables, of which the last of a name counts. NA unsets one.
child_variables <- function(settings, home) {
  own <- own_variables()
  set <- settings$env
  is_here <- function(paths) all(file.exists(strsplit(paths, ":", fixed = TRUE)[[1L]]))
  is_elsewhere <- startsWith(set, "/") & !vapply(set, is_here, NA) & names(set) != "R_LIBS"
  set <- set[!(is_elsewhere & names(set) %in% names(own))]
  if (isTRUE(settings$inherit)) {
    steering <- "^(R_TESTS|R_DEFAULT_PACKAGES|LC_ALL|NOT_CRAN|CI|TESTTHAT.*|TT_AT_HOME)$"
    own[grepl(steering, names(own))] <- NA
  } else {
    own[!names(own) %in% c(settings$inherit, names(settings$env), "PATH")] <- NA
    if (!"HOME" %in% settings$inherit) own[["HOME"]] <- home
  }
  c(own, set)
}

# In a UTF-8 locale, R refuses to list them if one is in another encoding.
own_variables <- function() {
  locale <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", locale))
  Sys.setlocale("LC_CTYPE", "C")
  c(unclass(Sys.getenv()))
}

# Returns the earlier values.
set_variables <- function(values) {
  values <- values[!duplicated(names(values), fromLast = TRUE)]
  old <- Sys.getenv(names(values), unset = NA, names = TRUE)
  Sys.unsetenv(names(values))
  do.call(Sys.setenv, as.list(values[!is.na(values)]))
  old
}
