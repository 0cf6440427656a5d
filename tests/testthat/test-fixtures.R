for (type in c("examples", "tests")) {
  for (jobs in 1:2) {
    test_that(sprintf("the fixtures' %s get their verdicts with jobs = %d", type, jobs), {
      expect_fixture_verdicts("fixtures", type, jobs)
    })
  }
}

for (type in c("examples", "tests", "vignettes")) {
  test_that(sprintf("the hard fixtures' %s get their verdicts", type), {
    skip_if(type == "vignettes" && !rmarkdown::pandoc_available())
    expect_fixture_verdicts("fixtures/hard", type, jobs = 2)
  })
}

test_that("real packages pass, and absent suggestions are skips that name them", {
  oq <- record("whisker", max_topics = 3)
  expect_equal(oq$results$status, c("skip", "skip", "pass"))

  oq <- record(c("splines", "withr"))
  expect_equal(sum(oq$summary$fail, oq$summary$harness), 0L)
  expect_gt(min(oq$summary$pass), 10L)
  absent <- Filter(function(package) system.file(package = package) == "", c("DBI", "RSQLite"))
  row <- oq$details[oq$details$unit == "with_db_connection", ]
  expect_equal(row$reason, if (length(absent)) "missing_suggests" else "completed")
  expect_match(row$message, c(absent, "Ran to its end")[[1L]])
})
