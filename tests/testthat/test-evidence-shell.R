expect_exit <- function(status, pattern, ...) {
  ran <- valpack(...)
  expect_equal(ran$status, status)
  expect_match(ran$stdout, pattern)
}

test_that("each outcome has its exit status", {
  lib <- dirname(mixed_record()$details$path[[1]])
  accepted <- tempfile()
  utils::write.csv(known_failure, accepted, row.names = FALSE)
  bundle <- tempfile()

  everything <- c("record", "--all", "--lib", lib)
  expect_exit(0L, "Digest of", everything, "--accepted", accepted, "--bundle", bundle)
  expect_exit(1L, "Not qualified", "record", "mixed", "--lib", lib)
  expect_exit(2L, "Incomplete.*Leave out `--max-topics`", "record", "whisker", "--max-topics", "1")
  expect_exit(1L, "Not qualified", "resume", mixed_record()$session$dir)
  expect_exit(0L, "matches", "verify", bundle)
  expect_exit(1L, "not the one given", "verify", bundle, "--digest", strrep("0", 64))
  expect_exit(0L, "No unit changed", "compare", bundle, bundle)
  expect_exit(1L, "newly failing", "compare", record("whisker")$session$dir, bundle)
})

test_that("the log is drafted and carried over", {
  run <- mixed_record()$session$dir
  files <- tempfile(fileext = c(".csv", ".xlsx"))
  expect_exit(0L, "mixed 1.0, examples, bad\n  Error: =cmd", "deviations", run)
  utils::write.csv(known_failure, files[[1]], row.names = FALSE)
  expect_exit(0L, "Carried over: 1", "deviations", run, files[[2]], "--accepted", files[[1]])
  expect_exit(0L, "1 accepted deviation", "resume", run, "--accepted", files[[2]])
  expect_exit(3L, "it exists", "deviations", run, files[[2]])
})

test_that("help is given, and wrong usage is refused", {
  expect_exit(0L, "Exit status", "--help")
  expect_exit(0L, "--max-topics", "record", "--help")
  expect_exit(3L, "Usage")
  expect_exit(3L, "--timeout", "record", "whisker", "--timeuot", "5")
  expect_exit(3L, "did you mean whisker", "record", "wisker")
  expect_exit(3L, "in the way", "record", "whisker", "--bundle", R.home())
})

test_that("shares are recorded and merged", {
  dirs <- c(tempfile(), tempfile())
  job <- c("record", "splines", "whisker")
  expect_exit(0L, "only share 1 of 2", job, "--shard", "1/2", "--dir", dirs[[1]])
  expect_exit(3L, "2 is missing", "merge", dirs[[1]])
  expect_exit(0L, "only share 2 of 2", job, "--shard", "2/2", "--dir", dirs[[2]])
  expect_exit(0L, "in 2 packages passed.*Digest of", "merge", dirs, "--bundle", tempfile())
  expect_exit(3L, "counting from 1", job, "--shard", "0/2")
})
