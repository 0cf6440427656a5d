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
  Sys.unsetenv(c("VALPACK_HOME", "VALPACK_SCRATCH", "VALPACK_WORKER", "R_DEFAULT_PACKAGES"))
  the$pid <- Sys.getpid()
  the$work <- getwd()
  # Autoloads is on every search path, so the worker adds no entry of its own.
  .AutoloadEnv$.valpack_next <- serve
  reg.finalizer(the, report_exit, onexit = TRUE)
  invisible()
}

# What the worker can do for each type of evidence.
evidence <- function(type) {
  switch(type,
    examples = list(list = list_examples, attach = attach_for_examples, start = start_example)
  )
}

# Carries out commands until one of them has given R code to run at its top level.
serve <- function() {
  leave_if_forked()
  own_work(end_unit())
  repeat {
    command <- own_work(receive())
    switch(command$verb,
      list = own_work(list_batch(command$number)),
      attach = own_work(attach_batch(command$number)),
      run = break,
      exit = quit(save = "no", runLast = FALSE)
    )
  }
  # R refuses to change global handlers from inside tryCatch().
  watch_top_level()
  own_work(start_unit(command$number))
  invisible()
}

# An error in the worker's own code must not be taken for the package's.
own_work <- function(code) {
  tryCatch(suppressWarnings(code), error = function(error) {
    the$unit <- NULL
    try(send("trouble", message = conditionMessage(error)))
    quit(save = "no", runLast = FALSE)
  })
}

is_forked <- function() Sys.getpid() != the$pid

# A fork that falls through to the top level would go on to read the parent's script.
leave_if_forked <- function() {
  if (is_forked()) tools::pskill(Sys.getpid(), tools::SIGKILL)
}

batch_folder <- function(number) file.path(the$scratch, paste0("batch-", number))

list_batch <- function(number) {
  if (is.null(the$plan)) the$plan <- readRDS(file.path(the$scratch, "plan.rds"))
  batch <- c(the$plan$batches[[number + 1L]], the$plan$settings, folder = batch_folder(number))
  dir.create(batch$folder)
  batch$absent <- absent_suggests(batch$path)
  batch$units <- evidence(batch$type)$list(batch)
  saveRDS(batch, file.path(batch$folder, "batch.rds"), compress = FALSE)
  listed <- lapply(batch$units, function(unit) unit[names(unit) != "private"])
  send("listed", units = listed, absent_suggests = as.list(batch$absent))
}

attach_batch <- function(number) {
  the$batch <- readRDS(file.path(batch_folder(number), "batch.rds"))
  if (length(the$batch$absent)) watch_lookups()
  evidence(the$batch$type)$attach(the$batch)
  end_unit()
}

# Attaching is observed like a unit, since it runs the package's code.
attach_package <- function(batch) {
  begin_unit(list())
  tryCatch(
    library(batch$package, lib.loc = dirname(batch$path), character.only = TRUE),
    error = function(error) the$unit$error <- describe_condition(error)
  )
  the$not_found_at_load <- the$unit$not_found
  if (is.null(the$unit$error)) {
    loaded_from <- normalizePath(find.package(batch$package))
    if (loaded_from != normalizePath(batch$path)) stop("R loaded another copy: ", loaded_from)
  }
}

start_unit <- function(number) {
  evidence(the$batch$type)$start(the$batch$units[[number + 1L]])
}
