# Drives a run in the engine, and shows its progress.

# A folder that is deleted when the calling function ends.
local_scratch <- function(frame = parent.frame()) {
  scratch <- tempfile("valpack-", tmpdir = scratch_root())
  dir.create(scratch, showWarnings = FALSE, mode = "0700")
  clean_up <- call("unlink", scratch, recursive = TRUE, force = TRUE, expand = FALSE)
  do.call(on.exit, list(clean_up, add = TRUE), envir = frame)
  scratch
}

# Units compile code and write scripts there, which could not be run from a `noexec` mount.
scratch_root <- function() {
  is_usable <- function(folder) file.access(folder, 2L) == 0L && engine(rs_allows_programs, folder)
  usual <- tempdir(check = TRUE)
  normalizePath(c(Find(is_usable, c(usual, "/var/tmp", "/tmp", path.expand("~"))), usual)[[1L]])
}

start_run <- function(dir, request, launch, reuse) {
  engine(rs_run_start, dir, request, launch, request$session$engine, reuse)
}

# Returns the record.
run_to_end <- function(run, dir, request, quiet) {
  wait_for(run, dir, request, quiet)
  oq <- read_record(dir)
  changed <- changed_during(oq)
  if (length(changed)) {
    cli::cli_warn("{.pkg {changed}} changed during the run.", class = "valpack_warning_changed")
  }
  warn_of_lost_work(oq)
  oq
}

wait_for <- function(run, dir, request, quiet) {
  progress <- list(done = FALSE)
  on.exit(close_run(run, dir, progress$done))
  attend <- switch(request$session$engine,
    local = progress_display(request, quiet),
    future = node_dispatcher(run, dir, request, quiet)
  )
  # The result needs it, and loading it now overlaps with the start of the children.
  loadNamespace("tibble")
  while (!progress$done) {
    progress <- engine(rs_run_wait, run, 0.1)
    attend(progress)
    # This is where R notices Ctrl-C.
    Sys.sleep(0)
  }
}

close_run <- function(run, dir, is_done) {
  where <- "The finished units are in {.path {dir}}; see {.fn oq_read} and {.fn oq_resume}."
  tryCatch(suspendInterrupts(engine(rs_run_close, run)), valpack_error = function(error) {
    kind <- sub("valpack_error_", "", class(error)[[1L]])
    abort(c("{conditionMessage(error)}", i = if (kind != "changed") where), kind, dir = dir)
  })
  if (!is_done) cli::cli_alert_warning(paste("The run was stopped.", where))
}

# Returns a function that shows the engine's progress. The bar ends with the caller's frame.
progress_display <- function(request, quiet, frame = parent.frame()) {
  if (quiet || isTRUE(getOption("knitr.in.progress"))) return(function(progress) NULL)
  types <- unlist(request$types)
  packages <- package_names(request$packages)
  batches <- paste(types, "for", rep(packages, each = length(types)))
  bar <- if (cli::is_dynamic_tty()) {
    parts <- c("{cli::pb_bar} {cli::pb_current}/{cli::pb_total}", "{cli::pb_status}")
    format <- paste(c(parts, "{cli::pb_eta_str}"), collapse = " | ")
    cli::cli_progress_bar(format = format, auto_terminate = FALSE, .envir = frame)
  }
  function(progress) {
    for (batch in batches[progress$begun + 1L]) cli::cli_alert_info("Running {batch}")
    if (is.null(bar) || is.null(progress$total)) return()
    counts <- unlist(progress$counts)
    status <- paste(counts, names(counts), collapse = ", ")
    cli::cli_progress_update(id = bar, set = sum(counts), total = progress$total, status = status)
  }
}

changed_during <- function(oq) c(oq$packages$package[oq$packages$changed], oq$session$altered)
