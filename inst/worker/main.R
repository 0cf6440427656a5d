# The worker runs in the child process. It observes and reports; the engine judges.
#
# All its files share one environment whose parent is base, so nothing that a unit defines can
# mask a function that the worker calls. R reads a script that grows by one unit at a time, and
# each unit is followed by a call of .valpack_next(), which waits for the engine's next command.

the <- new.env()

next_call <- ".valpack_next()"

boot <- function() {
  the$home <- Sys.getenv("VALPACK_HOME")
  the$scratch <- Sys.getenv("VALPACK_SCRATCH")
  the$programs <- dirname(Sys.getenv("VALPACK_WORKER"))
  Sys.unsetenv(c("VALPACK_HOME", "VALPACK_SCRATCH", "VALPACK_WORKER", "R_DEFAULT_PACKAGES"))
  the$pid <- Sys.getpid()
  lapply(c(the, watch, probe), hide_from_serialize)
  the$work <- the$start <- getwd()
  # A fork inherits the time zone's rules, so reading them has to count as part of R's start.
  as.POSIXlt(Sys.time())
  # Autoloads is on every search path, so the worker adds no entry of its own.
  assign(".valpack_next", serve, .AutoloadEnv)
  reg.finalizer(the, report_exit, onexit = TRUE)
  invisible()
}

# What the worker can do for each type of evidence.
evidence <- function(type) {
  switch(type,
    examples = list(list = list_examples, prepare = prepare_for_examples, start = start_example),
    tests = list(list = list_tests, prepare = prepare_for_tests, start = start_script),
    vignettes = list(list = list_vignettes, prepare = prepare_for_vignettes, start = start_script),
    expectations = ,
    reference = list(
      list = list_expectations, prepare = prepare_for_expectations, start = start_expectations
    )
  )
}

# Carries out commands until one of them has given R code to run at its top level.
serve <- function() {
  leave_if_forked()
  # browser() reads its commands from the script too. The unit is not over until it has gone on.
  if (sys.nframe() > 1L) return(invisible(write_lines(c("c", next_call), "script.R")))
  own_work(end_unit())
  repeat {
    command <- own_work(receive())
    numbers <- command$numbers
    switch(command$verb,
      list = own_work(list_batch(numbers)),
      load = own_work(try_loading(numbers)),
      ping = own_work(send("pong")),
      fork = own_work(fork_child()),
      prepare = own_work(prepare_batch(numbers[[1L]], numbers[[2L]] == 1L, with_package = FALSE)),
      attach = own_work(prepare_batch(numbers[[1L]], numbers[[2L]] == 1L, with_package = TRUE)),
      run = break,
      exit = leave()
    )
  }
  # R refuses to change global handlers from inside tryCatch().
  watch_top_level()
  own_work(evidence(the$batch$type)$start(unit_to_run(numbers)))
  invisible()
}

# A script can still fail in .Last() or in a finalizer, so its end is observed like a unit.
leave <- function() {
  is_script <- !is.null(the$batch) && the$batch$type != "examples"
  if (is_script) own_work(begin_unit(list()))
  quit(save = "no", runLast = is_script)
}

# The command gives the unit's index and the number of the attempt.
unit_to_run <- function(numbers) {
  unit <- the$batch$units[[numbers[[1L]] + 1L]]
  the$attempt <- list(unit = unit$name, attempt = numbers[[2L]])
  unit
}

# An error in the worker's own code must not be taken for the package's.
own_work <- function(code) {
  tryCatch(suppressWarnings(code), error = function(error) {
    the$unit <- NULL
    try(send("trouble", message = conditionMessage(error)))
    quit(save = "no", runLast = FALSE)
  })
}

is_forked <- function() .Internal(Sys.getpid()) != the$pid

# A fork that falls through to the top level would go on to read the parent's script.
leave_if_forked <- function() {
  if (is_forked()) tools::pskill(Sys.getpid(), tools::SIGKILL)
}

batch_folder <- function(number) file.path(the$scratch, paste0("batch-", number))

read_batch <- function(number) readRDS(file.path(batch_folder(number), "batch.rds"))

list_batch <- function(number) {
  if (is.null(the$plan)) the$plan <- readRDS(file.path(the$scratch, "plan.rds"))
  batch <- c(the$plan$batches[[number + 1L]], the$plan$settings, folder = batch_folder(number))
  dir.create(batch$folder)
  description <- readRDS(file.path(batch$path, "Meta", "package.rds"))$DESCRIPTION
  batch$absent <- not_installed(packages_in_fields(description[c("Suggests", "Enhances")]))
  batch$encoding <- c(setdiff(description["Encoding"], c(NA, "UTF-8")), "latin1")[[1L]]
  batch$own_encoding <- c(setdiff(description["Encoding"], NA), "")[[1L]]
  batch$builders <- packages_in_fields(description["VignetteBuilder"])
  batch$is_part_of_r <- isTRUE(description["Priority"] == "base")
  batch$start_first <- description["Config/testthat/start-first"]
  listing <- evidence(batch$type)$list(batch)
  batch$units <- if (is.null(batch$tracing)) listing$units else with_a_load(listing$units)
  if (batch$package == "base") batch$units <- lapply(batch$units, with_sure_calls)
  saveRDS(batch, file.path(batch$folder, "batch.rds"), compress = FALSE)
  exports <- if (can_be_watched(batch)) exports_of(batch$path) else character()
  send(
    "listed",
    units = lapply(batch$units, function(unit) unit[names(unit) != "private"]),
    absent_suggests = as.list(batch$absent), origin = listing$origin,
    left_out = sum(listing$left_out), namespaces = as.list(loadedNamespaces()),
    exports = as_json_array(json_strings(exports[byte_order(exports)]))
  )
}

# base is what the watching is made of, and line coverage rewrites the functions in its own way.
can_be_watched <- function(batch) {
  batch$package != "base" && !identical(batch$tracing$kind, "lines")
}

# Attaching is observed like a unit, since it runs the package's code.
prepare_batch <- function(number, is_watched, with_package) {
  batch <- the$batch <- read_batch(number)
  add_steps()
  evidence(batch$type)$prepare(batch)
  if (is_watched) start_tracing(batch)
  if (is_watched && can_be_watched(batch)) start_watching(batch)
  if (is_watched && is.null(batch$tracing)) prepare_results(batch)
  begin_unit(list())
  if (with_package) {
    tryCatch(attach_package(), error = function(error) the$unit$error <- describe_condition(error))
    the$not_found_at_load <- the$unit$not_found
  }
  end_unit()
}

add_steps <- function() {
  if (isTRUE(the$has_steps)) return()
  the$has_steps <- TRUE
  watch_lookups()
  watch_loading()
  watch_leftovers()
  add_step("stdin", baseenv(), hide_marks)
}

attach_package <- function() {
  # Looking for masked names is half the work, and only gives messages.
  folder <- dirname(the$batch$path)
  library(the$batch$package, lib.loc = folder, character.only = TRUE, warn.conflicts = FALSE)
}

is_package_attached <- function() {
  package <- the$batch$package
  if (!paste0("package:", package) %in% search()) return(FALSE)
  # Tests may load other copies on purpose, but the one that the evidence is about comes first.
  if (is.null(the$loaded_from)) the$loaded_from <- normalizePath(find.package(package))
  if (the$loaded_from != normalizePath(the$batch$path)) stop("R loaded ", the$loaded_from)
  TRUE
}
