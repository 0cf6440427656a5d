trio <- local({
  lib <- NULL
  function() {
    if (is.null(lib)) {
      lib <<- install_package("large", with_use(list(a = 1, b = "stop('wrong')", c = 3, d = 4)))
      install_package("small", list(a = "twice(1)"), lib = lib)
      install_package("tiny", list(a = "twice(1)"), lib = lib)
    }
    lib
  }
})
three <- c("small", "large", "tiny")

test_that("shares are balanced, whatever the order of the packages", {
  withr::local_seed(8)
  weights <- stats::setNames(ceiling(stats::rexp(300, 1 / 30)), paste0(c("a", "B"), 1:300))
  shares <- stats::setNames(balance(weights, 7L), names(weights))
  expect_lte(diff(range(tapply(weights, shares, sum))), 2)
  shuffled <- sample(weights)
  expect_equal(balance(shuffled, 7L), unname(shares[names(shuffled)]))
})

test_that("a share says that it is only that", {
  oq <- record(three, trio(), shard = c(2, 2))
  expect_equal(oq$summary$package, c("small", "tiny"))
  expect_output(print(oq), "only share 2 of 2, with 2 of the 3 packages")
  expect_match(
    readLines(file.path(bundle_of(oq), "report.html"), warn = FALSE),
    "<h2>Qualified (only share 2 of 2)",
    fixed = TRUE, all = FALSE
  )
  for (shard in list(1, c(0, 2), c(3, 2), c(1.5, 2), c(1, NA), c(1, Inf), "1/2")) {
    expect_error(record(three, trio(), shard = shard), "shard", class = "valpack_error_argument")
  }
  expect_error(record(three, trio(), shard = c(1, 4)), "3 packages cannot be divided into 4")
})

test_that("a merged record is a record like any other, and needs its shares no longer", {
  whole <- record(three, trio())
  first <- record(three, trio(), shard = c(1, 2), jobs = 1)
  second <- record(rev(three), trio(), shard = c(2, 2), jobs = 2, reuse = whole)
  oq <- oq_merge(list(bundle_of(second), first))
  unlink(c(first$session$dir, second$session$dir), recursive = TRUE)

  expect_equal(verdicts(oq), verdicts(whole))
  expect_equal(oq$details$reused, oq$details$package != "large")
  expect_equal(oq$session$started, first$session$started)
  expect_equal(oq$session$ended, second$session$ended)
  expect_equal(oq$session[c("jobs", "shares")], list(jobs = 1:2, shares = 2L))
  expect_false(any(grepl("only share", format(oq))))
  expect_identical(oq_resume(oq$session$dir), oq)
  expect_equal(verdicts(oq_read(bundle_of(oq))), verdicts(whole))
  expect_equal(vapply(oq_compare(whole, oq), nrow, 0L), rep(0, 8), ignore_attr = TRUE)
  expect_equal(record(three, trio(), reuse = oq)$details$reused, oq$details$reused)
  expect_match(oq_log(oq, "large", "b"), "wrong", all = FALSE)
  expect_output(oq_replay(oq, "large", "b", tempfile()), "wrong")
})

test_that("missing, repeated, unfinished and foreign shares are refused by name", {
  withr::local_options(cli.condition_width = Inf)
  lib <- withr::local_tempdir()
  file.copy(list.files(trio(), full.names = TRUE), lib, recursive = TRUE)
  for (name in c("one", "two")) {
    install_package(name, list(a = "twice(1)"), fields = list(Imports = "tiny"), lib = lib)
  }
  share <- function(..., packages = c("one", "two")) record(packages, lib, ...)$session$dir
  first <- share(shard = c(1, 2))
  into <- tempfile()
  expect_refusal <- function(other, pattern) {
    error <- expect_error(oq_merge(c(first, other), dir = into), class = "valpack_error_merge")
    expect_match(conditionMessage(error), pattern)
    if (length(other)) expect_match(conditionMessage(error), basename(other))
    expect_false(file.exists(into))
  }
  expect_refusal(NULL, "Of the 2 shares, 2 is missing")
  expect_refusal(first, "Share 1 of 2 is repeated")
  expect_refusal(share(), "not recorded with `shard`")
  expect_refusal(share(shard = c(1, 1)), "number of shares was 2 and is 1")
  expect_refusal(share(shard = c(2, 2), packages = c("one", "small")), "asked for two, small")
  expect_refusal(share(shard = c(2, 2), donttest = TRUE), "donttest was FALSE and is TRUE")
  expect_refusal(cut_short(oq_read(share(shard = c(2, 2)))), "has not finished")
  file.create(file.path(lib, "tiny", "added"))
  expect_refusal(share(shard = c(2, 2)), "tiny has another fingerprint")
  expect_error(oq_merge(character()), class = "valpack_error_argument")
})

test_that("shares of hosts that divided the packages differently are refused", {
  lib <- install_package("one", list(a = "twice(1)"))
  install_package("two", list(a = "twice(1)"), lib = lib)
  first <- record(c("one", "two"), lib, shard = c(1, 2))
  install_package("two", list(a = "twice(1)", b = "twice(2)"), lib = lib)
  second <- record(c("one", "two"), lib, shard = c(2, 2))
  expect_error(oq_merge(list(first, second)), "one is in 2", class = "valpack_error_merge")
})
