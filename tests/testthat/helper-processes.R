# Runs `code` in a new R that has valpack attached. Returns the processx handle.
start_caller <- function(code, env = character(), prefix = character(), frame = parent.frame()) {
  script <- tempfile(fileext = ".R")
  writeLines(c("library(valpack)", deparse(code)), script)
  command <- c(prefix, file.path(R.home("bin"), "Rscript"), "--vanilla", script)
  libraries <- paste(.libPaths(), collapse = ":")
  caller <- processx::process$new(
    command[[1L]], command[-1L],
    stdout = tempfile(), stderr = "2>&1", env = c("current", R_LIBS = libraries, R_TESTS = "", env)
  )
  withr::defer(caller$kill(), frame)
  caller
}

output_of <- function(caller) {
  caller$wait(120000)
  paste(readLines(caller$get_output_file(), warn = FALSE), collapse = "\n")
}

eventually <- function(is_so, seconds = 30) {
  deadline <- Sys.time() + seconds
  while (!is_so() && Sys.time() < deadline) Sys.sleep(0.02)
  is_so()
}

is_running <- function(pids) {
  state <- function(pid) tryCatch(ps::ps_status(ps::ps_handle(pid)), error = function(e) "zombie")
  vapply(pids, state, "") != "zombie"
}
