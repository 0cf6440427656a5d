# Each package passes only while one thing around it is as it was. `set(TRUE)` spoils that thing,
# and `set(FALSE)` mends it.
local_surroundings <- function(frame = parent.frame()) {
  folder <- normalizePath(withr::local_tempdir(.local_envir = frame))
  place <- function(...) file.path(folder, ...)
  for (name in c("lib", "bin", "zones", "listed")) dir.create(place(name))
  withr::local_path(place("bin"), .local_envir = frame)
  withr::local_envvar(TZDIR = place("zones"), KEY = "", .local_envir = frame)
  helpers <- c("inFork", "inCluster", "inChild", "extra")
  versions <- lapply(c("ok <- function() TRUE", "ok <- function() FALSE"), function(code) {
    install_sources(vapply(helpers, write_package, "", code = code))
  })
  swap <- function(name) {
    function(is_bad) {
      unlink(place("lib", name), recursive = TRUE)
      if (name == "extra" && !is_bad) return()
      file.copy(file.path(versions[[is_bad + 1L]], name), place("lib"), recursive = TRUE)
    }
  }
  having <- function(file) function(is_bad) if (is_bad) file.create(file) else unlink(file)
  write_files(folder, list(good = "good", bad = "bad"))
  things <- list(
    forks = list(
      holds = "parallel::mclapply(1:2, function(i) inFork::ok(), mc.cores = 2)[[1]]",
      set = swap("inFork")
    ),
    clusters = list(
      holds = "parallel::clusterEvalQ(parallel::makePSOCKcluster(1), inCluster::ok())[[1]]",
      set = swap("inCluster")
    ),
    spawns = list(
      holds = "system2(file.path(R.home('bin'), 'Rscript'), shQuote(c('-e', 'inChild::ok()')),
        TRUE) == '[1] TRUE'",
      set = swap("inChild")
    ),
    surveys = list(
      holds = "!is.element('extra', installed.packages(.libPaths()[1])[, 1])", set = swap("extra")
    ),
    secret = list(
      holds = "Sys.getenv('KEY') == 'the-right-key'",
      set = function(is_bad) Sys.setenv(KEY = if (is_bad) "another-key" else "the-right-key")
    ),
    zones = list(holds = "as.POSIXlt(.POSIXct(0), 'Study')$hour == 0", set = function(is_bad) {
      zone <- file.path("/usr/share/zoneinfo", if (is_bad) "Asia/Tokyo" else "UTC")
      file.copy(zone, place("zones", "Study"), overwrite = TRUE)
    }),
    reads = list(holds = "readLines('HERE/data') == '1'", set = function(is_bad) {
      writeLines(if (is_bad) "2" else "1", place("data"))
      Sys.setFileTime(place("data"), "2020-01-01")
    }),
    probes = list(holds = "!file.exists('HERE/flag')", set = having(place("flag"))),
    lists = list(holds = "!length(dir('HERE/listed'))", set = having(place("listed", "a"))),
    follows = list(holds = "readLines('HERE/link') == 'good'", set = function(is_bad) {
      unlink(place("link"))
      file.symlink(if (is_bad) "bad" else "good", place("link"))
    }),
    starts = list(holds = "system('study-tool') == 0", set = function(is_bad) {
      writeLines(c("#!/bin/sh", paste("exit", as.integer(is_bad))), place("bin", "study-tool"))
      Sys.chmod(place("bin", "study-tool"), "755")
    })
  )
  sources <- vapply(names(things), FUN.VALUE = "", function(name) {
    holds <- gsub("HERE", folder, things[[name]]$holds, fixed = TRUE)
    write_package(name, with_use(list(a = sprintf("stopifnot(%s)", holds))))
  })
  for (thing in things) thing$set(FALSE)
  list(lib = install_sources(sources, place("lib")), things = things)
}

test_that("after any changes, a run with reuse has the verdicts of a fresh one", {
  skip_without_namespaces()
  skip_if_not(file.exists("/usr/share/zoneinfo/Asia/Tokyo"))
  around <- local_surroundings()
  packages <- names(around$things)
  run <- function(...) record(packages, around$lib, env = "KEY", ...)
  is_bad <- rlang::rep_named(packages, FALSE)
  # Everything is spoiled at least once, and some things are mended or spoiled again.
  changes <- withr::with_seed(20270105, sample(c(packages, sample(packages, 7L, replace = TRUE))))

  latest <- run()
  reused <- character()
  for (round in split(changes, ceiling(seq_along(changes) / 3))) {
    for (name in unique(round)) {
      is_bad[[name]] <- !is_bad[[name]]
      around$things[[name]]$set(is_bad[[name]])
    }
    latest <- run(reuse = latest)
    expect_equal(verdicts(latest), verdicts(run()))
    expect_equal(latest$results$status, unname(ifelse(is_bad, "fail", "pass")))
    reused <- c(reused, latest$details$package[latest$details$reused])
  }
  expect_gt(length(reused), 10L)
})
