skip_if(Sys.getenv("VALPACK_TEST_SLURM") == "", "`make slurm` runs these")

slurm_plan <- bquote(future::plan(
  future.batchtools::batchtools_slurm,
  template = .(system.file("templates", "slurm-simple.tmpl", package = "batchtools")),
  resources = list(ncpus = 1L, memory = 500L, walltime = 600L)
))
withr::local_envvar(R_FUTURE_CACHE_PATH = tempfile())

slurm_jobs <- function(...) system2("squeue", c("--noheader", ...), stdout = TRUE)

test_that("local, sharded and Slurm runs agree, also after a worker is killed", {
  eval(slurm_plan)
  withr::defer(future::plan(future::sequential))
  expect_engines_agree()
  expect_gte(length(slurm_jobs("--states=COMPLETED")), 10L)
})

test_that("the shares of a job array merge into the verdicts of a local run", {
  packages <- c("oqbasic", "oqload", "oqtiny")
  folder <- withr::local_tempdir()
  valpack <- system.file("exec", "valpack", package = "valpack")
  command <- paste(
    paste(shQuote(c(valpack, "record", packages, "--lib", fixture_library())), collapse = " "),
    "--jobs 1 --shard $SLURM_ARRAY_TASK_ID/3 --dir share-$SLURM_ARRAY_TASK_ID"
  )
  processx::run(
    "sbatch", c("--wait", "--array=1-3", "--wrap", command),
    wd = folder, error_on_status = FALSE, timeout = 300
  )
  oq <- oq_merge(file.path(folder, paste0("share-", 1:3)))
  expect_equal(verdicts(oq), verdicts(record(packages, fixture_library())))
})

test_that("Ctrl-C leaves no job and no process", {
  pid_file <- shared_file()
  lib <- lingering_library(pid_file)
  # The host has two cores, so the third job is still queued.
  for (name in c("sleeps", "waits")) install_package(name, list(a = "Sys.sleep(300)"), lib = lib)
  dir <- tempfile()
  caller <- start_caller(bquote({
    .(slurm_plan)
    oq_record(
      c("lingers", "sleeps", "waits"), .(lib),
      engine = "future", writable = .(dirname(pid_file)), dir = .(dir)
    )
  }))
  pids <- pids_in(pid_file)
  expect_true(eventually(function() length(slurm_jobs()) == 3L))
  caller$signal(tools::SIGINT)
  expect_match(output_of(caller), "The run was stopped")
  expect_true(eventually(function() !any(is_running(pids)) && !length(slurm_jobs()), 60))
  expect_true(all(oq_read(dir)$details$reason %in% c("completed", "interrupted")))
})
