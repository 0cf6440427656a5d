test_that("a vignette's code runs as its chunk options meant", {
  chunk <- function(options, ...) c(sprintf("## ----%s-----------", options), ...)
  tripwire <- "stop('never meant to run')"
  scripts <- list(
    completed = chunk("", "stopifnot(twice(1) == 2, readLines('beside.txt') == 'here')"),
    completed = chunk("shows-error, error=TRUE", "stop('shown')", "x <- 1", chunk("", "x")),
    completed = chunk("eval = -2", "twice(1)", tripwire),
    guard = chunk("", "knitr::knit_exit()", chunk("later", tripwire)),
    error = chunk("", "stop('a defect')"),
    dontrun = chunk("a, eval=FALSE", tripwire),
    no_code = "# only a comment",
    guard = chunk("", "knitr::opts_chunk$set(eval = FALSE)", chunk("later", tripwire)),
    missing_suggests = chunk("eval = requireNamespace('absentOne')", tripwire),
    partial = chunk("", "twice(1)", chunk("eval = F", paste("#", tripwire))),
    not_reached = chunk("", "read.csv('not-installed.csv')")
  )
  stems <- sprintf("v%02d", seq_along(scripts))
  document <- c("%\\VignetteEngine{utils::Sweave}", "%\\VignetteIndexEntry{A}")
  lib <- install_package("cases", fields = list(Suggests = "absentOne"), files = c(
    stats::setNames(scripts, sprintf("inst/doc/%s.R", stems)),
    stats::setNames(rep(list(document), length(stems)), sprintf("inst/doc/%s.Rnw", stems)),
    "inst/doc/beside.txt" = "here"
  ))
  index <- data.frame(File = paste0(stems, ".Rnw"), R = paste0(stems, ".R"))
  saveRDS(index, file.path(lib, "cases", "Meta", "vignette.rds"))

  oq <- record("cases", lib, types = "vignettes")
  expect_equal(by_unit(oq, "reason"), stats::setNames(names(scripts), stems))
})

test_that("real vignettes run, and a package without any has a row that says so", {
  skip_if_not(file.exists(system.file("doc", "longintro.R", package = "rpart")))
  oq <- record(c("rpart", "splines"), types = "vignettes")
  expect_equal(oq$results$unit, c("longintro", "usercode", "(none)"))
  expect_equal(oq$results$status, c("pass", "pass", "skip"))
})
