# In a replay, this stands in for the worker's channel to valpack's engine. The commands are a list
# that replay.R has made, and each report is a file that has the number of its command.

boot_replay <- function() {
  boot()
  the$step <- 0L
  own_work({
    batch <- the$replay$batch
    batch$units <- Map(with_code_from, the$replay$scripts, batch$units)
    saveRDS(batch, file.path(batch$folder, "batch.rds"))
  })
  invisible()
}

# The file may have been edited. Guards are not watched, so their markers are taken out again.
with_code_from <- function(script, unit) {
  read <- script_unit(unit$name, read_code(script, list(encoding = "latin1")))
  if (is.null(read)) read <- script_unit(unit$name, "invisible()")
  unit$private[names(read$private)] <- read$private
  unit$private$code <- unmarked(unit$private$code)
  unit
}

receive <- function(expected) {
  the$step <- the$step + 1L
  commands <- the$replay$commands
  if (the$step > length(commands)) list(verb = "exit") else commands[[the$step]]
}

send <- function(event, ...) {
  report <- list(...)
  with_file(paste0(event, "-", the$step), "wb", function(file) serialize(report, file))
}
