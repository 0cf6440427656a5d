recurs <- "The recorded outcome recurs."

test_that("every fail of the fixtures recurs in plain R", {
  expected <- utils::read.csv(test_path("fixtures", "expected.csv"))
  expected <- expected[expected$status == "fail", ]
  lib <- fixture_library()
  before <- library_state(lib)
  quick <- record(setdiff(expected$package, "oqslow"), lib, types = c("examples", "tests"))
  slow <- record("oqslow", lib, max_topics = 2)
  expect_equal(sum(quick$summary$fail, slow$summary$fail), nrow(expected))

  for (row in split(expected, seq_len(nrow(expected)))) {
    oq <- if (row$package == "oqslow") slow else quick
    project <- replay_of(oq, row$package, row$unit, type = row$type)
    expect_true(all(project$fingerprints$matches))
    output <- run_script(project$dir)
    expect_text(output, recurs, fixed = TRUE, info = row$unit)
    expect_text(sub(".*\nNow: ", "", output), row$message_regex, info = row$unit)
  }
  expect_identical(library_state(lib), before)
})

test_that("a unit that needs its predecessors gets them", {
  lib <- install_package("cases", list(
    a = "quit(status = 3)",
    b = "Sys.setenv(CASES_MODE = 'on'); writeLines('', 'marker')",
    c = "if (nzchar(Sys.getenv('CASES_MODE'))) stop('the mode is on')",
    d = "stopifnot(file.exists('marker'), all.equal(twice(runif(1)), 0.5310173, 1e-6))"
  ))
  oq <- record("cases", lib, jobs = 1)
  expect_equal(by_unit(oq, "reason")[c("c", "d")], c(c = "inconsistent", d = "completed"))
  project <- replay_of(oq, "cases", "c")
  expect_equal(project$units$name, c("b", "c"))
  expect_text(run_script(project$dir), "Alone: it ran to its end.*mode is on\n.*outcome recurs")
  expect_text(source_here(replay_of(oq, "cases", "d")$dir), recurs)
})

test_that("a project from a bundle says when the package has changed, and when a fix works", {
  lib <- install_package("cases", list(bad = "boom()", none = "# none"), code = sprintf(
    "boom <- function() stop(%s)", deparse(paste("\nstop('run')\n", hostile_text))
  ))
  withr::local_envvar(VALPACK_TEST_SECRET = "hunter2")
  oq <- record("cases", lib)
  bundle <- bundle_of(oq)
  project <- replay_of(bundle, "cases", "bad")
  expect_equal(readLines(file.path(project$dir, "unit.R")), "boom()")
  log <- unclass(oq_log(oq, "cases", "bad"))
  expect_equal(readLines(file.path(project$dir, "recorded.log")), log)
  expect_false(any(grepl("hunter2", c(readLines(project$script), deparse(project)))))
  expect_text(run_script(project$dir), recurs)
  expect_error(replay_of(oq, "cases", "bad", dir = project$dir), class = "valpack_error_occupied")
  expect_error(replay_of(oq, "cases", "none"), "has no code to replay")
  expect_error(replay_of(oq, "cases", "bat"), "did you mean bad")

  install_package("cases", list(bad = "boom()"), code = "boom <- function() 1", lib = lib)
  expect_text(source_here(project$dir), "without a failure\nThe recorded outcome does not recur.")
  install_package("cases", list(bad = "stop('other')"), lib = lib)
  changed <- replay_of(bundle, "cases", "bad")
  expect_text(readLines(changed$script), "NOT the same as in the record", all = FALSE)
  expect_text(source_here(changed$dir), "only the text differs")

  expect_error(replay_of(bundle, "cases", "none"), "any more", class = "valpack_error_changed")
  unlink(lib, recursive = TRUE)
  expect_error(replay_of(bundle, "cases", "bad"), class = "valpack_error_not_installed")
})

test_that("vignettes, supplied tests and code that could not be made are replayed", {
  examples <- list(macro = "\\Sexpr[stage=render]{stop('no macro')}")
  source <- write_package("cases", examples, files = list(
    "inst/doc/beside.txt" = "from a file",
    "inst/doc/v.Rnw" = c("%\\VignetteIndexEntry{A}", "<<>>=", "stop(readLines('beside.txt'))", "@"),
    "tests/made.Rin" = "stop('no script')",
    "tests/plain.R" = "testthat::test_that('a', testthat::expect_equal(twice(1), 3))"
  ))
  lib <- install_sources(source, tests = FALSE)
  saveRDS(data.frame(File = "v.Rnw", R = "v.R"), file.path(lib, "cases", "Meta", "vignette.rds"))
  oq <- record("cases", lib, types = c("examples", "tests", "vignettes"), sources = source)
  expect_equal(oq$results$status, rep("fail", 4L))
  for (unit in oq$results$unit) {
    expect_text(source_here(replay_of(oq, "cases", unit)$dir), recurs, info = unit)
  }
  write_files(source, list("tests/new.R" = "1"))
  expect_equal(replay_of(oq, "cases", "plain.R")$fingerprints$matches, c(TRUE, FALSE))
  unlink(source, recursive = TRUE)
  expect_error(replay_of(oq, "cases", "plain.R"), "which is gone", class = "valpack_error_source")
})

test_that("expectations are replayed without valpack", {
  folder <- tempfile()
  oq <- record_expectations(folder = folder, list(
    met.R = "E(median(1:3), 2L)",
    unmet.R = c("E(1, 1)", "E(median(scan('numbers.txt')), 7)"), numbers.txt = "1 2 3"
  ))
  expect_equal(oq$results$status, c("pass", "fail"))
  project <- replay_of(oq, "stats", "unmet.R")
  expect_equal(project$fingerprints$matches, c(TRUE, TRUE))
  expect_text(run_script(project$dir), "Now: a test failed: .*outcome recurs")
  expect_text(source_here(replay_of(oq, "stats", "met.R")$dir), recurs)
  unlink(folder, recursive = TRUE)
  expect_error(replay_of(oq, "stats", "met.R"), "which is gone")
})

test_that("a replay gives a unit the conditions that the run gave it", {
  conditions <- paste(
    "stop(paste(Sys.getenv('_R_CHECK_PACKAGE_NAME_'), Sys.getenv('LANGUAGE'), sys.nframe(),",
    "Sys.getenv('NOT_CRAN'), getOption('warn'), basename(getwd()), names(dev.cur()),",
    "length(ls(globalenv(), all.names = TRUE)), toString(search()[2:3])))"
  )
  lib <- install_package("cases", list(a = conditions), files = list("tests/b.R" = conditions))
  oq <- record("cases", lib, types = c("examples", "tests"), not_cran = TRUE)
  expect_match(oq$results$message, "^Error: cases ")
  for (unit in c("a", "b.R")) {
    expect_text(source_here(replay_of(oq, "cases", unit)$dir), recurs, info = unit)
  }
})

test_that("a replay sets the recorded variables, and takes secrets and paths from its caller", {
  names <- c("MODE", "TOKEN", "TOOLS", "STRAY")
  code <- sprintf("stop(toString(Sys.getenv(%s, '-')), ', ', dir.exists('~/kept'))", deparse(names))
  oq <- record("cases", install_package("cases", list(a = code)))
  home <- write_files(tempfile(), list("kept/file" = ""))
  now <- function(recorded) {
    oq$session$env <- recorded
    own <- c(stats::setNames(rep("own", 4L), names), HOME = home)
    withr::local_envvar(own)
    output <- source_here(replay_of(oq, "cases", "a")$dir)
    expect_identical(Sys.getenv(names(own)), own)
    sub("(?s).*Now: an error: (.*?)\n.*", "\\1", output, perl = TRUE)
  }
  recorded <- c(MODE = "a \"fast\" one", TOKEN = "<masked>", TOOLS = tempfile())
  expect_equal(now(recorded), "a \"fast\" one, own, own, -, FALSE")
  expect_equal(now(NULL), "own, own, own, own, TRUE")
})

test_that("an edit of the unit is run, and the replay's own trouble is no outcome", {
  oq <- record_expectations(list(a.R = "E(median(1:3), 7L)", latin1.R = "E('\xe9', 1)"))
  expect_text(source_here(replay_of(oq, "stats", "latin1.R")$dir), "not UTF-8.*outcome recurs")
  dir <- replay_of(oq, "stats", "a.R")$dir
  edit_file(file.path(dir, "unit.R"), "7L", "2L")
  expect_text(source_here(dir), "unit.R has been edited.*without a failure")
  edit_file(file.path(dir, "worker.R"), "start_cases <- ", "renamed <- ")
  expect_error(source_here(dir), "The replay itself failed")
})
