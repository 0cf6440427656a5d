# A shortage on the machine is never a package's failure, and never ends the caller.

with_limit <- function(limit) c("bash", "-c", paste("ulimit", limit, '&& exec "$@"'), "-")

test_that("a scratch disk that fills is no failure, also if the unit tidies up", {
  skip_without_namespaces()
  world <- local_world()
  lib <- install_package("fills", lib = file.path(world, "lib"), list(
    a = "(function() { on.exit(unlink('big')); saveRDS(runif(3e6), 'big', compress = FALSE) })()",
    b = "twice(1)"
  ))
  mount <- sprintf('mount -t tmpfs -o size=8m none %s/open && TMPDIR=%1$s/open exec "$@"', world)
  code <- bquote(oq_record("fills", .(lib), jobs = 1))
  oq <- value_in(world, code, prefix = c(in_own_mounts, "sh", "-c", mount, "-"))
  expect_equal(oq$details$reason, c("internal", "completed"))
  expect_match(oq$details$message[[1L]], "scratch disk was full")
})

test_that("a limit on memory is no failure", {
  skip_without_namespaces()
  world <- local_world()
  lib <- install_package("hungry", lib = file.path(world, "lib"), list(
    a = "x <- numeric(4e8)", b = "twice(1)", c = "stop('of its own')"
  ))
  oq <- value_in(world, bquote(oq_record("hungry", .(lib))), prefix = with_limit("-v 2000000"))
  expect_equal(oq$details$reason, c("internal", "completed", "error"))
  expect_match(oq$details$message[[1L]], "ulimit -v")
})

test_that("a limit on processes is no failure, and no panic", {
  skip_without_namespaces()
  skip_if_not(is_root(), "needs a user who has no other processes")
  world <- local_world()
  lib <- install_package("forks", lib = file.path(world, "lib"), list(
    a = "twice(1)",
    b = "parallel::mccollect(lapply(1:60, function(i) parallel::mcparallel(Sys.sleep(1))))"
  ))
  under <- function(limit) {
    value_in(world, user = "ordinary", env = c(OPENBLAS_NUM_THREADS = "1"), bquote({
      system2("prlimit", c("--pid", Sys.getpid(), .(paste0("--nproc=", limit))))
      tryCatch(oq_record("forks", .(lib), jobs = 2)$details, error = identity)
    }))
  }
  expect_equal(under(40)$reason, c("completed", "internal"))
  for (limit in c(1, 4, 6, 9, 12, 15)) {
    seen <- under(limit)
    if (inherits(seen, "error")) {
      expect_s3_class(seen, "valpack_error_limit")
    } else {
      expect_false(any(seen$status == "fail"))
    }
  }
})

test_that("a noexec temporary folder is no failure", {
  skip_without_namespaces()
  world <- local_world()
  lib <- install_package("scripts", lib = file.path(world, "lib"), list(a = c(
    "writeLines('#!/bin/sh', script <- tempfile()); Sys.chmod(script, '700')",
    "stopifnot(system(script) == twice(0))"
  )))
  mount <- sprintf('mount -t tmpfs -o noexec none %s/open && TMPDIR=%1$s/open exec "$@"', world)
  code <- bquote(c(
    oq_record("scripts", .(lib))$details$reason, oq_trace("scripts", lib.loc = .(lib))$units$reason
  ))
  reasons <- value_in(world, code, prefix = c(in_own_mounts, "sh", "-c", mount, "-"))
  expect_equal(reasons, c("completed", "completed"))
})

test_that("a variable that is not UTF-8 is no failure", {
  lib <- install_package("lists", list(a = "Sys.getenv(); twice(1)"))
  latin1 <- 'export NAME=$(printf "caf\\351") TEXINPUTS=$(printf "/caf\\351") && exec "$@"'
  code <- bquote(cat(oq_record("lists", .(lib), dir = tempfile(), quiet = TRUE)$details$reason))
  expect_equal(output_of(start_caller(code, prefix = c("sh", "-c", latin1, "-"))), "completed")
})

test_that("a resume finds a driver's failure that the cut came just before", {
  oq <- record_tests(list(
    testthat.R = c("testthat::test_check('cases')", "stop('at the end')"),
    "testthat/test-a.R" = a_test("expect_true(TRUE)")
  ))
  resumed <- oq_resume(cut_short(oq), quiet = TRUE)
  expect_equal(by_unit(resumed, "status"), c("(driver)" = "fail", "testthat/test-a.R" = "pass"))
})

test_that("a resume runs a killed unit again", {
  folder <- withr::local_tempdir()
  lib <- install_package("killed", list(
    a = sprintf("if (dir.create('%s/once')) tools::pskill(Sys.getpid(), 9L); twice(1)", folder),
    b = "twice(1)"
  ))
  oq <- record("killed", lib, writable = folder)
  expect_equal(oq$details$reason, c("killed", "completed"))
  expect_equal(oq_resume(oq$session$dir, quiet = TRUE)$details$status, c("pass", "pass"))
})
