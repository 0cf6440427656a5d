# Starts a real worker, with files in the place of its pipes, and returns what it reports.
answer_to <- function(command) {
  home <- withr::local_tempdir()
  write_files(home, list(
    commands = command,
    script.R = c("readRDS(Sys.getenv('VALPACK_WORKER'))$boot()", ".valpack_next()")
  ))
  worker <- system.file("bin", "worker.rds", package = "valpack")
  processx::run(
    file.path(R.home("bin"), "R"), c("--vanilla", "--no-echo", "-f", "script.R"),
    wd = home, timeout = 30,
    env = c(
      "current",
      R_TESTS = "", R_DEFAULT_PACKAGES = "NULL", VALPACK_HOME = home, VALPACK_SCRATCH = home,
      VALPACK_WORKER = worker
    )
  )
  readLines(file.path(home, "reports"))
}

test_that("an unknown verb or wrong arguments are the worker's trouble", {
  for (command in c("dance", "", "pin", "ping 1", "run 1", "list x", "list -1", "list 1.5")) {
    trouble <- "{\"event\":\"trouble\",\"message\":\"the worker cannot follow the command '%s'.\"}"
    expect_equal(answer_to(command), sprintf(trouble, command))
  }
})
