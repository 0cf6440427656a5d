test_that("local, sharded and multisession runs agree, also after a worker is killed", {
  local_workers()
  expect_engines_agree(renew = function() {
    suppressWarnings(future::plan(future::sequential))
    future::plan(future::multisession, workers = 2L)
  })
})

test_that("when the last worker is lost, the run ends and says what is left", {
  local_workers(1L)
  lib <- c(fatal_library(tempfile()), .libPaths())
  expect_warning(oq <- record(c("fatal", "whisker"), lib, engine = "future"), "oq_resume")
  expect_equal(oq$details$reason[[1]], "worker_lost")
  # Later versions of future replace the worker.
  rest <- oq$details$reason[-1]
  expect_true(identical(rest, "worker_lost") || identical(rest, record("whisker")$details$reason))
  expect_equal(attr(summary(oq), "outcome"), "incomplete")
})

# A worker on a host of its own: it has another name, sees only an empty `hidden`, and sees the
# folder `instead[2]` at the path `instead[1]`.
local_other_host <- function(hidden, instead = NULL, frame = parent.frame()) {
  skip_if_not_installed("future")
  apart <- c("unshare", "--user", "--map-root-user", "--mount", "--uts")
  skip_if_not(suppressWarnings(system2("env", c(apart, "true"), stderr = FALSE)) == 0, "namespaces")
  script <- withr::local_tempfile(.local_envir = frame, lines = c(
    "set -e", "hostname elsewhere", paste("mount -t tmpfs none", shQuote(hidden)),
    if (length(instead)) paste("mount --bind", shQuote(instead[[2]]), shQuote(instead[[1]])),
    paste("exec", shQuote(file.path(R.home("bin"), "Rscript")), '"$@"')
  ))
  cluster <- future::makeClusterPSOCK(1L, rscript = c(apart, "sh", script))
  future::plan(future::cluster, workers = cluster)
  withr::defer(envir = frame, {
    future::plan(future::sequential)
    try(parallel::stopCluster(cluster), silent = TRUE)
  })
}

test_that("a worker needs no sight of the run's folder, and its rows name its host", {
  runs <- withr::local_tempdir()
  local_other_host(hidden = runs)
  examples <- list(a = "cat('gr\u00fc\u00df', twice(1))", b = "# none")
  source <- write_package("far", examples, files = list(
    "tests/t.R" = "stopifnot(far::twice(1) == 2)"
  ))
  expectations <- write_files(tempfile(), list("far/e.R" = "E(twice(2), 4)"))
  oq <- record(
    "far", install_sources(source, tests = FALSE),
    types = c("examples", "tests", "expectations"), sources = source, expectations = expectations,
    engine = "future", dir = file.path(runs, "run")
  )
  expect_equal(oq$details$status, c("pass", "skip", "pass", "pass"))
  expect_equal(unique(c(oq$details$host, oq$attempts$host)), "elsewhere")
  expect_equal(oq$session$host, Sys.info()[["nodename"]])
  expect_match(oq_log(oq, "far", "a"), "^gr\u00fc\u00df", all = FALSE)
  expect_equal(unique(read.csv(file.path(bundle_of(oq), "results.csv"))$host), "elsewhere")
})

test_that("a worker whose files differ gives no evidence, and the difference is named", {
  ours <- install_package("edited", list(a = "twice(1)"))
  install_package("newer", list(a = "twice(1)"), lib = ours)
  install_package("helper", lib = ours)
  install_package("loads", list(a = "twice(1); loadNamespace('helper')"), lib = ours)
  install_package("expects", list(a = "twice(1)"), lib = ours)
  install_package("same", list(a = "twice(1)"), lib = ours)
  theirs <- withr::local_tempdir()
  file.copy(list.files(ours, full.names = TRUE), theirs, recursive = TRUE)
  file.create(file.path(theirs, c("edited", "helper"), "added"))
  install_package("newer", list(a = "twice(1)"), fields = list(Version = "2.0"), lib = theirs)
  expectations <- write_files(tempfile(), list("expects/e.R" = "E(1, 1)"))
  local_other_host(hidden = expectations, instead = c(ours, theirs))

  differences <- c(
    edited = "edited has another fingerprint", newer = "newer was 1.0 and is 2.0",
    loads = "helper has another fingerprint", expects = "the expectations of expects"
  )
  expect_warning(class = "valpack_warning_worker", oq <- record(
    c(names(differences), "same"), ours,
    types = c("examples", "expectations"), expectations = expectations, engine = "future"
  ))
  for (package in names(differences)) {
    rows <- oq$details[oq$details$package == package, ]
    expect_equal(rows$reason, rep("worker_refused", 2))
    expect_match(rows$message, paste0("on elsewhere.*", differences[[package]]))
  }
  expect_equal(oq$attempts$package, "same")

  oq <- oq_resume(oq$session$dir, engine = "local", quiet = TRUE)
  expect_equal(oq$attempts$status, rep("pass", 6))
  expect_equal(oq$attempts$host == "elsewhere", oq$attempts$package == "same")
  expect_output(print(oq), "2 hosts: .*elsewhere")
})

test_that("a worker whose R differs is refused", {
  withr::with_envvar(c(TZ = "Pacific/Fiji"), local_workers(1L))
  expect_warning(oq <- record("whisker", engine = "future"), "whisker")
  expect_match(oq$details$message, "time_zone was .* and is Pacific/Fiji")
})

test_that("a worker goes on from the units that have a verdict, and gets no reused package", {
  local_workers()
  lib <- install_package("abc", list(a = "twice(1)", b = "twice(2)"))
  dir <- cut_short(record("abc", lib, jobs = 1))
  first <- oq_read(dir)$attempts
  oq <- oq_resume(dir, engine = "future", quiet = TRUE)
  expect_equal(oq$attempts[oq$attempts$role != "predecessor", ]$unit, c("a", "b"))
  expect_equal(oq$attempts[1, ], first)

  messages <- capture_messages(
    again <- oq_record("abc", lib, engine = "future", network = oq$session$network, reuse = oq)
  )
  expect_equal(messages, character())
  expect_equal(again$details$reused, c(TRUE, TRUE))
})

test_that("no process outlives Ctrl-C or SIGKILL of the caller, and finished units are kept", {
  skip_on_os("mac")
  skip_if_not_installed("future")
  pid_file <- shared_file()
  lib <- c(lingering_library(pid_file), .libPaths())
  ends <- list(
    list(plan = "multisession", signal = tools::SIGINT, rows = c("completed", "interrupted")),
    list(plan = "sequential", signal = tools::SIGINT, rows = c("completed", "interrupted")),
    list(plan = "multisession", signal = tools::SIGKILL, rows = "not_reached")
  )
  for (end in ends) {
    unlink(pid_file)
    dir <- tempfile()
    caller <- start_caller(bquote({
      future::plan(.(end$plan))
      tryCatch(
        oq_record(
          "lingers", .(lib),
          engine = "future", jobs = 1, writable = .(dirname(pid_file)), dir = .(dir)
        ),
        interrupt = function(signal) cat("interrupted\n")
      )
      Sys.sleep(300)
    }), env = c(MC_CORES = "2"))
    pids <- pids_in(pid_file)
    expect_equal(is_running(pids), rep(TRUE, 3))
    caller$signal(end$signal)
    expect_true(eventually(function() !any(is_running(pids))))
    has_returned <- function() "interrupted" %in% readLines(caller$get_output_file(), warn = FALSE)
    expect_true(end$signal == tools::SIGKILL || eventually(has_returned))
    expect_equal(oq_read(dir)$details$reason, end$rows)
    caller$kill()
  }
})

test_that("an unknown engine is refused, and tracing takes none", {
  expect_error(record("whisker", engine = "slurm"), "future", class = "valpack_error_argument")
  expect_error(oq_trace("whisker", engine = "future"), "this host only")
  expect_error(oq_trace("whisker", shard = c(1, 1)), "this host only")
})
