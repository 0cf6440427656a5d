suite_source <- function(version = "1.0") {
  write_package("cases", fields = list(Version = version), code = "twice <- 0", files = list(
    "tests/testthat.R" = "testthat::test_check('cases')",
    "tests/testthat/test-a.R" = a_test("expect_equal(twice(2), 4)")
  ))
}

pack <- function(source, tarball) {
  dir.create(dirname(tarball), recursive = TRUE, showWarnings = FALSE)
  withr::with_dir(dirname(source), utils::tar(tarball, basename(source), "gzip", tar = "internal"))
  tarball
}

test_that("tests come from a folder, a tarball or a mirror, and the record says which", {
  lib <- install_package("cases")
  from <- function(sources) record("cases", lib, types = "tests", sources = sources)
  expect_match(from(NULL)$results$message, "No test suite is installed.*sources")

  folder <- suite_source()
  mirror <- tempfile()
  pack(suite_source("2.0"), file.path(mirror, "cases_2.0.tar.gz"))
  writeLines("never opened", file.path(mirror, "other_1.0.tar.gz"))
  expect_match(from(mirror)$results$message, "version 2.0, not the installed 1.0")

  tarball <- pack(folder, file.path(mirror, "Archive", "cases", "cases_1.0.tar.gz"))
  for (sources in c(folder, dirname(folder), tarball, mirror)) {
    oq <- from(sources)
    expect_equal(oq$results$status, "pass")
    expect_equal(oq$suites$origin, "source")
  }
  expect_equal(oq$suites$path, normalizePath(tarball))
  expect_equal(oq$suites$sha256, cli::hash_file_sha256(tarball))
})

test_that("an archive may hold empty folders and inner links, and be compressed in any way", {
  lib <- install_package("cases")
  source <- write_package("cases", files = list(
    "inst/extdata/x.txt" = "x",
    "tests/a.R" = c(
      "stopifnot(twice(1) == 2, dir.exists('empty'))",
      "for (file in c('hard.txt', 'soft.txt', 'folder/x.txt')) stopifnot(readLines(file) == 'x')"
    )
  ))
  withr::local_dir(file.path(source, "tests"))
  dir.create("empty")
  file.link("../inst/extdata/x.txt", "hard.txt")
  file.symlink(c("../inst/extdata/x.txt", "../inst/extdata"), c("soft.txt", "folder"))
  # In this order, the hard link is the one among the tests.
  parts <- file.path("cases", c("DESCRIPTION", "inst", "tests"))
  for (ending in c("gz", "bz2", "xz")) {
    tarball <- file.path(withr::local_tempdir(), paste0("cases_1.0.tar.", ending))
    processx::run("tar", c("-caf", tarball, parts), wd = dirname(source))
    packed <- readBin(tarball, "raw", 1e5)
    writeBin(c(packed, raw(10240L - length(packed))), tarball)
    oq <- record("cases", lib, types = "tests", sources = dirname(tarball))
    expect_equal(oq$results$message, "Ran to its end.", info = ending)

    writeBin(utils::head(packed, -5L), tarball)
    expect_error(record("cases", lib, types = "tests", sources = tarball), "Cannot use the source")
  }
})

test_that("a source that cannot be used is refused before anything runs", {
  dir <- tempfile()
  refused <- function(sources, pattern) {
    expect_error(
      record("splines", types = "tests", sources = sources, dir = dir), pattern,
      class = "valpack_error_source"
    )
  }
  refused(tempfile(), "no file or folder")
  refused(withr::local_tempdir(), "holds none")
  tarball <- pack(suite_source(), tempfile(fileext = ".tar.gz"))
  writeBin(readBin(tarball, "raw", 200), tarball)
  refused(tarball, "Cannot use the source archive")
  expect_false(dir.exists(dir))
})

test_that("what Debian gzipped is unpacked, and what the authors gzipped stays", {
  lib <- install_package("cases")
  statuses <- function(files, gzipped) {
    tests <- write_files(file.path(write_package("cases"), "tests"), files)
    cat("twice(1)\n", file = file.path(tests, "a.R"), append = TRUE)
    system2("gzip", c("-9n", shQuote(file.path(tests, gzipped))))
    by_unit(record("cases", lib, types = "tests", sources = dirname(tests)), "status")
  }
  lists <- "stopifnot(identical(dir('data'), 'x.txt'), !length(dir(pattern = 'z$')))"
  expect_equal(statuses(list(a.R = "twice(1)"), "a.R"), c(a.R = "pass"))
  expect_equal(statuses(list(a.R = lists, "data/x.txt" = "x"), "data/x.txt"), c(a.R = "pass"))
  expect_equal(statuses(list(a.R = lists, "data/x.txt" = "x"), "a.R"), c(a.R = "pass"))
  reads <- "stopifnot(readLines('x.txt.gz') == 'x')"
  expect_equal(statuses(list(a.R = reads, x.txt = "x"), c("a.R", "x.txt")), c(a.R = "pass"))
})

test_that("real suites give testthat's own counts", {
  counts <- c(glue = 230L, magrittr = 79L, R6 = 602L, prettyunits = 150L)
  # glue's tests of SQL need a database.
  if (nzchar(system.file(package = "RSQLite"))) counts[["glue"]] <- 262L
  versions <- c(glue = "1.6.2", magrittr = "2.0.3", R6 = "2.5.1", prettyunits = "1.1.1")
  sources <- withr::local_tempdir()
  for (package in c(names(counts), "stringr")) {
    tests <- sprintf("/usr/share/doc/r-cran-%s/tests", tolower(package))
    skip_if_not(dir.exists(tests) && startsWith(system.file(package = package), "/usr/lib/R"))
    dir.create(file.path(sources, package))
    description <- system.file("DESCRIPTION", package = package)
    file.copy(c(tests, description), file.path(sources, package), recursive = TRUE)
  }
  oq <- record(c(names(counts), "stringr"), types = "tests", sources = sources)
  expect_equal(sum(oq$summary$fail, oq$summary$harness), 0L)
  skip_if_not(identical(oq$packages$version[1:4], unname(versions)), "not Debian 12's versions")
  expect_equal(c(tapply(oq$cases$passed, oq$cases$package, sum))[names(counts)], counts)
  blames <- grepl("htmlwidgets", by_unit(oq, "message")[["testthat/test-view.R"]])
  expect_equal(blames, !nzchar(system.file(package = "htmlwidgets")))
})
