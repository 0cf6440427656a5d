test_that("a log holds the unit's code and output, and nothing of its neighbours", {
  oq <- record("logs", install_package("logs", list(
    a = c("cat('no newline')"),
    b = c("message('first')", "stop('second')", "cat('never')"),
    c = "cat('head\\\\n', rep(strrep('x', 999), 2000), 'tail', fill = TRUE)",
    d = "# nothing"
  )))
  expect_equal(unclass(oq_log(oq, "logs", "a")), c("> cat('no newline')", "no newline"))
  expect_output(
    print(oq_log(oq, "logs", "b")),
    "^> message\\('first'\\)\nfirst\n> stop\\('second'\\)\nError: second$"
  )
  long <- oq_log(oq, "logs", "c")
  expect_lt(sum(nchar(long)), 3e5)
  expect_equal(long[c(2, length(long))], c("head", "tail"))
  expect_match(long, "left out [0-9]+ bytes", all = FALSE)
  expect_length(oq_log(oq, "logs", "d"), 0L)

  expect_error(oq_log(oq, "lugs", "a"), "did you mean logs", class = "valpack_error_argument")
  expect_error(oq_log(oq, "logs", "a", attempt = 2), "had 1 attempt")
  unlink(oq$session$dir, recursive = TRUE)
  expect_error(oq_log(oq, "logs", "a"), "is gone")
})
