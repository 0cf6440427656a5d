test_that("the print gives the request, the counts, the failures and what never ran", {
  lib <- install_package("braces", list(
    a = "stop('{1 + 1} \\\\033[2J')", b = "twice(1)", c = "twice(2)"
  ))
  oq <- record(c("braces", "oqtiny"), c(lib, fixture_library()), max_topics = 2)
  printed <- paste(capture.output(print(oq)), collapse = "\n")
  in_order <- c(
    "valpack operational qualification", R.version$platform, "evidence requested: examples\n",
    "per-package timeout: 600s\n", "capped at 2", "pass: 1\nfail: 1\n",
    "skip: 1 | harness (not judged): 0 | total elapsed ", "A tibble", "braces, examples, a (error)",
    "{1 + 1}", "Nothing was executed in 1 package", "Not qualified: 1 failure"
  )
  places <- vapply(in_order, regexpr, 0L, printed, fixed = TRUE)
  expect_equal(names(places)[places < 0], character())
  expect_false(is.unsorted(places))
  expect_match(printed, "\noqtiny\n")
  expect_no_match(printed, "\033")
})
