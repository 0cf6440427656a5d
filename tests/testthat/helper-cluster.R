verdicts <- function(oq) oq$details[c("package", "type", "unit", "status", "reason")]

local_workers <- function(count = 2L, ..., frame = parent.frame()) {
  testthat::skip_if_not_installed("future")
  future::plan(future::multisession, workers = I(count), ...)
  withr::defer(suppressWarnings(future::plan(future::sequential)), frame)
}

record_shares <- function(count, ...) {
  vapply(seq_len(count), function(i) record(..., shard = c(i, count))$session$dir, "")
}

# The topic `b` of the package `fatal` kills the worker that runs it, the first time. It is the
# package with the most topics, and so the first to be sent.
fatal_library <- function(mark) {
  testthat::skip_on_os("mac")
  kill_worker <- sprintf("if (!file.exists('%1$s')) { file.create('%1$s')
    has_engine <- function(process) {
      any(endsWith(readLines(file.path('/proc', ps::ps_pid(process), 'maps')), '/libs/valpack.so'))
    }
    worker <- ps::ps_parent()
    while (!has_engine(worker)) worker <- ps::ps_parent(worker)
    ps::ps_kill(worker)
    Sys.sleep(300)
  }", mark)
  filler <- stats::setNames(as.list(rep("# nothing", 40L)), paste0("z", 1:40))
  install_package("fatal", c(list(a = "twice(1)", b = kill_worker, c = "stop('always')"), filler))
}

# Holds the present future::plan() to the verdicts of a local run and of a sharded one, also after
# a worker is killed and the run is resumed. `renew()` replaces the workers.
expect_engines_agree <- function(renew = function() NULL) {
  mark <- shared_file()
  job <- list(
    c("oqbasic", "fatal", "oqload", "oqtiny", "whisker"),
    c(fatal_library(mark), fixture_library(), .libPaths()),
    types = c("examples", "tests"), writable = dirname(mark)
  )
  lost <- NULL
  testthat::expect_warning(
    lost <- do.call(record, c(job, engine = "future")),
    "fatal",
    class = "valpack_warning_worker"
  )
  # Or else the local run would kill this process.
  if (!file.exists(mark)) stop("No worker ran the fatal topic. ", lost$details$message[[1L]])
  # On one core, as on the workers: what a suite loads can depend on where it is split.
  here <- do.call(record, c(job, jobs = 1L))
  testthat::expect_setequal(here$details$status, c("pass", "fail", "skip", "harness"))
  is_lost <- lost$details$package == "fatal"
  testthat::expect_equal(lost$details$reason[is_lost], rep("worker_lost", 2L))
  unharmed <- verdicts(here)[here$details$package != "fatal", ]
  testthat::expect_equal(verdicts(lost)[!is_lost, ], unharmed)
  testthat::expect_false(lost$session$finished)

  copy <- withr::local_tempdir()
  file.copy(list.files(lost$session$dir, full.names = TRUE), copy, recursive = TRUE)
  renew()
  others <- list(
    resumed = oq_resume(lost$session$dir, quiet = TRUE),
    resumed_here = oq_resume(copy, engine = "local", jobs = 1L, quiet = TRUE),
    unbroken = do.call(record, c(job, engine = "future")),
    merged = oq_merge(do.call(record_shares, c(3L, job, jobs = 1L)))
  )
  for (oq in others) {
    testthat::expect_equal(verdicts(oq), verdicts(here))
    testthat::expect_equal(oq$cases[1:8], here$cases[1:8])
    testthat::expect_equal(oq$packages, here$packages)
    testthat::expect_equal(oq$suites, here$suites)
    testthat::expect_true(oq$session$finished)
    testthat::expect_match(oq_log(oq, "fatal", "c"), "always", all = FALSE)
  }
  kept <- others$resumed$details
  testthat::expect_equal(kept[kept$package != "fatal", ], lost$details[!is_lost, ])
}
