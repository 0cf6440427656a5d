# Runs `code` under sinks of the caller's own, which must be in force again afterwards.
expect_restored <- function(code) {
  connections <- getAllConnections()
  depth <- sink.number()
  messages <- capture.output(type = "message", {
    output <- capture.output({
      force(code)
      cat("out\n")
      message("err")
    })
  })
  expect_identical(utils::tail(output, 1), "out")
  expect_identical(sink.number(), depth)
  expect_identical(getAllConnections(), connections)
  expect_false(expecting$is_nested)
  messages
}

test_that("sinks and handlers are restored after an error, an interrupt or a jump", {
  interrupt_self <- function() {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(10)
  }
  codes <- expression(
    R(stop("boom")),
    tryCatch(R(interrupt_self()), interrupt = function(interrupt) NULL),
    withRestarts(E(invokeRestart("away"), 1), away = function() NULL)
  )
  for (code in codes) {
    expect_message(messages <- expect_restored({
      eval(code)
      cat("err\n", file = stderr())
    }), "err")
    expect_identical(messages, "err")
  }
})

test_that("code may open and close sinks itself", {
  suppressMessages({
    expect_restored(opens <- R({
      cat("before")
      sink(nullfile())
      sink(nullfile())
    }))
    expect_restored(closes <- R(c(cat("before"), sink(), cat("after\n"))))
    expect_restored(R(c(sink(), sink())))
    expect_restored(R(c(sink(), sink(nullfile()))))
    expect_restored(tidy <- R(cat(capture.output(cat("inner")))))
    messages <- expect_restored({
      resets <- R(sink(type = "message"))
      cat("err\n", file = stderr())
    })
  })
  expect_identical(opens$sides$stdout, "before")
  expect_identical(closes$sides$stdout, "before")
  expect_identical(tidy$sides$stdout, "inner")
  expect_identical(messages, "err")
  expect_identical(
    lapply(list(opens, closes, tidy, resets), `[[`, "unwatched"),
    list(NULL, "stdout", NULL, "stderr")
  )
})

test_that("code may close every connection, and keeps those that it then opens", {
  script <- withr::local_tempfile(lines = c(
    "seen <- valpack::R({ closeAllConnections(); own <- file(tempfile(), 'w'); 1 })",
    "cat(seen$value, seen$unwatched, isOpen(own), sink.number(), sink.number('message'))"
  ))
  expect_identical(r_command("--no-echo", "-f", script), "1 stdout stderr TRUE 0 2")
})
