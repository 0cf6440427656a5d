test_that("a forked child sees what a newly started R sees, and shares nothing with the others", {
  seen <- withr::local_tempdir()
  look <- c(
    "fresh <- !length(dir(tempdir()))",
    "loaded <- c(search(), loadedNamespaces(), names(getLoadedDLLs()))",
    "same <- list(fresh, dev.cur(), showConnections(), dir.exists(tempdir()),",
    "  startsWith(getwd(), Sys.getenv('PWD')), Sys.getenv('R_SESSION_TMPDIR') == tempdir(),",
    "  sort(grep('cases|tools|probe', loaded, value = TRUE, invert = TRUE), method = 'radix'))",
    "own <- c(tempdir(), tempfile(), Sys.getpid())",
    sprintf("saveRDS(list(same = same, own = own), tempfile(tmpdir = '%s'))", seen)
  )
  oq <- record_tests(with_use(list(a.R = look, b.R = look)), writable = seen)
  expect_equal(oq$results$status, c("pass", "pass"))
  forked <- lapply(dir(seen, full.names = TRUE), readRDS)
  expect_false(any(forked[[1L]]$own == forked[[2L]]$own))

  unlink(dir(seen, full.names = TRUE))
  r_command("--vanilla", "--no-echo", "-f", withr::local_tempfile(lines = look))
  started <- readRDS(dir(seen, full.names = TRUE))
  expect_equal(forked[[1L]]$same, started$same)
  expect_equal(forked[[2L]]$same, started$same)
})

test_that("losing the template is no failure, and the later units still run", {
  skip_on_os("mac")
  kill_template <- c(
    "template <- ps::ps_parent(ps::ps_parent())",
    "stopifnot(any(endsWith(ps::ps_cmdline(template), 'template/script.R')))",
    "ps::ps_kill(template)", "Sys.sleep(60)"
  )
  oq <- record_tests(list(a.R = kill_template, b.R = "stopifnot(cases::twice(1) == 2)"))
  expect_equal(oq$results$status, c("harness", "pass"))
})

test_that("a package's time budget does not pay for a slow start of the template", {
  skip_on_os("mac")
  skip_if_not(grepl("bash", readLines(file.path(R.home("bin"), "R"), n = 1L)))
  lib <- install_package("cases", list(a = "twice(1)"))
  mark <- withr::local_tempfile()
  delay <- sprintf('[[ "$VALPACK_HOME" != */template ]] || { touch "%s"; sleep 3; }', mark)
  env <- c(BASH_ENV = withr::local_tempfile(lines = delay))
  expect_equal(record("cases", lib, timeout = 2, env = env)$results$status, "pass")
  expect_true(file.exists(mark))
})
