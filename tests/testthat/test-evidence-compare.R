test_that("a comparison names what changed in units, packages and environment", {
  use <- "twice(1)"
  old <- record("moves", install_package(
    "moves", list(breaks = use, mends = "stop()", hides = use, goes = use, stays = "stop()")
  ))
  new <- record("moves", timeout = 60, install_package(
    "moves", list(breaks = "stop('now')", mends = use, hides = "#", comes = use, stays = "stop()"),
    fields = list(Version = "2.0")
  ))
  comparison <- oq_compare(bundle_of(old), new)
  expect_equal(
    stats::setNames(comparison$units$change, comparison$units$unit),
    c(
      breaks = "newly failing", hides = "no longer executed", mends = "fixed", goes = "removed",
      comes = "added"
    )
  )
  expect_equal(
    comparison$packages,
    tibble::tibble(package = "moves", change = "version", old = "1.0", new = "2.0")
  )
  expect_setequal(comparison$environment$field, c("lib.loc", "lib_paths", "timeout"))
  expect_output(print(comparison), "breaks: pass -> fail\n  Error: now")
  expect_match(knitr::knit_print(comparison), "| breaks | newly failing | pass |", fixed = TRUE)
  expect_output(print(oq_compare(new, new)), "No unit changed")
})

test_that("a package that a run did not use is not said to be uninstalled", {
  lib <- install_package("uses", list(a = "twice(1)", b = "whisker::whisker.escape('<')"))
  comparison <- oq_compare(record("uses", lib), record("uses", lib, max_topics = 1))
  expect_output(print(comparison), "whisker \\(removed\\): [0-9.-]+ -> not in the record")
  expect_output(print(comparison), "Others may have been installed")
  expect_match(knitr::knit_print(comparison), "Others may have been installed")
})

test_that("evidence that has gone, or an edited expectation, is not all well", {
  compare <- function(old, new) valpack("compare", old$session$dir, new$session$dir)
  old <- record_expectations(list(a.R = c("E(pnorm(0), 0.4)", "E(1, 1)")))
  edited <- record_expectations(list(a.R = c("E(pnorm(0), 0.5)", "E(1, 1)")))
  expect_equal(oq_compare(old, edited)$units$change, "expectation changed")
  expect_equal(compare(old, edited)$status, 2L)

  fewer <- compare(edited, record_expectations(list(a.R = "E(1, 1)")))
  expect_match(fewer$stdout, "pnorm(0): pass -> not in the record (removed)", fixed = TRUE)
  expect_equal(fewer$status, 2L)
})
