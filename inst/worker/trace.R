# Traces the package under test, if the plan asks for that, and leaves a file for each attempt.

# `lines` counts every expression, and `entries` the calls of each function.
trace_kind <- function(kind) {
  switch(kind,
    lines = list(start = start_lines, take = take_lines),
    entries = list(start = start_entries, take = take_entries)
  )
}

start_tracing <- function(batch) {
  if (is.null(batch$tracing)) return()
  # The code that the package itself traces with, without its namespace.
  trace <- the$trace <- list2env(c(batch$tracing, kit = unserialize(get("packed_tracer"))))
  trace_kind(trace$kind)$start(trace)
}

save_sites <- function(namespace) {
  trace <- the$trace
  if (isTRUE(trace$has_started)) return()
  trace$has_started <- TRUE
  file <- file.path(trace$folder, paste0("sites-", the$batch$package))
  sites <- trace$open(namespace)
  if (!file.exists(file)) trace$kit$save_trace(sites, file)
}

# What is there to trace is only seen in a process that loads the package.
with_a_load <- function(units) {
  has_code <- vapply(units, function(unit) unit$content == "code", NA)
  if (any(has_code)) units else c(units, list(script_unit("(attach)", "invisible()")))
}

save_attempts_trace <- function(uses) {
  trace <- the$trace
  if (!isTRUE(trace$has_started) || is.null(the$attempt)) return()
  counts <- trace_kind(trace$kind)$take(trace, uses)
  seen <- c(the$batch[c("package", "type")], the$attempt, counts)
  trace$kit$save_trace(seen, tempfile("attempt-", trace$folder))
}

start_lines <- function(trace) {
  kit <- trace$kit
  engine <- dyn.load(trace$library)
  for (routine in getDLLRegisteredRoutines(engine)$.Call) assign(routine$name, routine, kit)
  # covr's name for it, which testthat::skip_on_covr() reads.
  Sys.setenv(R_COVR = "true")
  # RUnit's files then get source references.
  if (trace$record_tests) options(keep.source.pkgs = TRUE)
  trace$tracer <- kit$new_tracer(trace$record_tests, is_call_in_test_file)
  sites <- kit$new_sites(trace$tracer)
  trace$open <- function(namespace) {
    kit$start_tracer(trace$tracer, sites$count, trace$max_hits)
    found <- kit$site_list(sites)
    trace$places <- names(found)
    found
  }
  is_source <- function(srcfile) startsWith(srcfile$filename, trace$source)
  instrument_on_load(trace, the$batch$package, kit$coverage_rewriter(sites, is_source))
}

instrument_on_load <- function(trace, package, rewrite) {
  instrument <- function() {
    # It keeps the originals alive: compiled code, such as rlang's, may hold them unprotected.
    walk <- new_walk(rewrite)
    trace$walks <- c(trace$walks, list(walk))
    replace_in_package(asNamespace(package), walk)
    save_sites(asNamespace(package))
  }
  setHook(packageEvent(package, "onLoad"), function(...) own_work(instrument()))
  if (isNamespaceLoaded(package)) instrument()
}

is_call_in_test_file <- function(call) {
  srcfile <- attr(attr(call, "srcref"), "srcfile")
  # tinytest evaluates a file's statements without their source references.
  if (is.null(srcfile)) return(identical(call, the$tinytest_output$call))
  file <- srcfile$filename
  startsWith(if (startsWith(file, "/")) file else file.path(srcfile$wd, file), the$work)
}

take_lines <- function(trace, uses) {
  seen <- trace$kit$take_trace(trace$tracer)
  was_hit <- seen$counts > 0
  seen$places <- trace$places[was_hit]
  seen$counts <- seen$counts[was_hit]
  if (trace$record_tests) seen$hits <- seen$hits[was_hit]
  seen
}
