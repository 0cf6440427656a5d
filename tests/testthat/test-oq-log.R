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

test_that("a log or a line of the journal that is past its limit is refused", {
  oq <- record("splines", max_topics = 1)
  writeBin(raw(2^24 + 1), oq$details$log)
  expect_error(oq_log(oq, "splines", "asVector"), "16 MiB", class = "valpack_error_too_large")

  journal <- file.path(oq$session$dir, "journal.jsonl")
  withr::defer(unlink(oq$session$dir, recursive = TRUE))
  cat("{\"entry\":\"resumed\",\"at\":[", strrep("0,", 5e7), "0]}\n", file = journal, append = TRUE)
  reads <- "tryCatch(valpack::oq_read(commandArgs(TRUE)), valpack_error_too_large = print)"
  command <- c(file.path(R.home("bin"), "Rscript"), "-e", reads, oq$session$dir)
  skip_on_os("mac")
  capped <- processx::run(
    "sh", c("-c", "ulimit -v 2000000 && exec \"$@\"", "sh", command),
    env = c("current", OPENBLAS_NUM_THREADS = "1")
  )
  expect_match(capped$stdout, "Line [0-9]+ of")
})
