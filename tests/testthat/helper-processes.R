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

# The example leaves a process in its group and one that has escaped it, and then waits.
lingering_library <- function(pid_file) {
  install_package("lingers", list(a = "twice(1)", b = c(
    "plain <- system('sleep 300 >/dev/null & echo $!', intern = TRUE)",
    "escaped <- processx::process$new('sleep', '300', env = c(A = 'b'), cleanup = FALSE)",
    "writeLines(paste(c(Sys.getpid(), plain, escaped$get_pid())), 'pids')",
    sprintf("file.copy('pids', '%s')", pid_file),
    "Sys.sleep(300)"
  )))
}

pids_in <- function(file) {
  stopifnot(eventually(function() isTRUE(file.size(file) > 0)))
  as.integer(readLines(file))
}
