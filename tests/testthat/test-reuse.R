reused_packages <- function(oq) unique(oq$details$package[oq$details$reused])

test_that("only the packages that a change can affect run again", {
  lib <- install_sources(c(
    write_package("below"), write_package("peeked"),
    write_package("imports", list(a = "twice(1)"), fields = list(Imports = "below")),
    write_package("loads", list(a = "below::twice(twice(1))")),
    write_package("peeks", list(a = "twice(nchar(system.file(package = 'peeked')))")),
    write_package("waits", list(a = "twice(1)"), fields = list(Suggests = "notYet")),
    write_package("spawns", fields = list(Suggests = "below"), list(
      a = "twice(system2(file.path(R.home('bin'), 'Rscript'), '-e below::twice'))"
    )),
    write_package("fails", list(a = "stop()"))
  ))
  packages <- c("imports", "loads", "peeks", "waits", "spawns", "fails")
  first <- record(packages, lib)
  bundle <- bundle_of(first)
  again <- function(...) record(packages, lib, reuse = bundle, ...)

  second <- again()
  expect_equal(reused_packages(second), packages[1:5])
  expect_equal(second$details$started[1:5], first$details$started[1:5])
  expect_equal(oq_log(second, "loads", "a"), oq_log(first, "loads", "a"))
  expect_output(print(second), "5 packages are reused")
  expect_equal(reused_packages(record(packages, lib, reuse = second)), packages[1:5])
  expect_length(reused_packages(again(donttest = TRUE)), 0L)

  cat("\n", file = file.path(lib, "below", "NAMESPACE"), append = TRUE)
  expect_equal(reused_packages(again()), c("peeks", "waits"))
  file.create(file.path(lib, "peeked", "new.csv"))
  expect_equal(reused_packages(again()), "waits")
  install_package("notYet", lib = lib)
  expect_length(reused_packages(again()), 0L)

  cat("x", file = file.path(bundle, "results.csv"), append = TRUE)
  expect_error(again(), class = "valpack_error_verify")
})

test_that("a changed shared library, or changed tests, make a package run again", {
  skip_on_os("mac")
  shared <- file.path(withr::local_tempdir(), "splines.so")
  file.copy(system.file("libs", "splines.so", package = "splines"), shared)
  script <- sprintf("dyn.load('%s'); q()", shared)
  source <- write_package("links", files = list("tests/a.R" = script))
  lib <- install_sources(source, tests = FALSE)
  run <- function(...) record("links", lib, types = "tests", sources = source, ...)

  first <- run()
  expect_equal(reused_packages(run(reuse = first)), "links")
  cat("x", file = shared, append = TRUE)
  second <- run(reuse = first)
  expect_length(reused_packages(second), 0L)
  writeLines("1", file.path(source, "tests", "b.R"))
  expect_length(reused_packages(run(reuse = second)), 0L)
})

test_that("other variables void reuse, and more time does not", {
  lib <- install_package("guarded", list(a = "if (nzchar(Sys.getenv('MC_CORES'))) stop()"))
  withr::local_envvar(MC_CORES = NA)
  first <- record("guarded", lib, timeout = 100)
  again <- function(...) record("guarded", lib, reuse = first, ...)$details
  expect_true(again(timeout = Inf)$reused)
  expect_false(again(timeout = 50)$reused)
  expect_equal(again(env = c(MC_CORES = "1"))$status, "fail")
  withr::local_envvar(NOT_PASSED_ON = "1")
  expect_true(again()$reused)
  withr::local_envvar(MC_CORES = "1")
  expect_equal(again()$status, "fail")
})

test_that("a package runs again if there is no telling what it depended on", {
  skip_without_namespaces()
  world <- local_world()
  lib <- install_sources(lib = file.path(world, "lib"), c(
    write_package("plain", list(a = "twice(1)")),
    write_package("calls", list(a = "try(socketConnection(port = 9, timeout = 1))"))
  ))
  code <- bquote({
    run <- function(...) oq_record(c("plain", "calls"), .(lib), ...)
    run(reuse = run())$details$reused
  })
  expect_equal(value_in(world, code), c(TRUE, FALSE))
  expect_equal(value_in(world, code, without = "watching"), c(FALSE, FALSE))
})

test_that("packages are fingerprinted, and one that changes during the run is noticed", {
  lib <- install_package("edits", list(a = "file.create(file.path(find.package('edits'), 'x'))"))
  files <- sort(list.files(file.path(lib, "edits"), recursive = TRUE), method = "radix")
  sums <- paste0(cli::hash_file_sha256(file.path(lib, "edits", files)), "  ", files, "\n")
  expect_warning(oq <- record("edits", lib, writable = lib), "edits changed during the run")

  expect_equal(oq$packages$sha256[[1]], cli::hash_sha256(paste(sums, collapse = "")))
  expect_equal(oq$packages$package[oq$packages$changed], "edits")
  expect_true(all(c("base", "stats") %in% oq$packages$package[!oq$packages$requested]))
  expect_equal(attr(summary(oq), "outcome"), "incomplete")
})
