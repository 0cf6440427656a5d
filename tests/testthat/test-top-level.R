test_that("examples run at R's real top level", {
  expect_reasons(list(completed = with_use(list(
    frames = "n <- sys.nframe(); stopifnot(n == 0)",
    scan_data = c("x <- scan()", "1 2", "3 4", "", "stopifnot(sum(x) == 10)"),
    scan_at_end = c("x <- scan()", "1 2"),
    signal_only = "signalCondition(simpleError('not raised')); twice(1)",
    error_as_warning = "warning(simpleError('not raised'))",
    finalizer = "reg.finalizer(new.env(), function(e) stop('in a finalizer')); invisible(gc())",
    progress = "progressr::handlers(global = TRUE); progressr::handlers(global = FALSE)",
    no_error_option = "stopifnot(is.null(getOption('error')))",
    own_option = c("options(error = expression(1))", "stopifnot(!is.null(getOption('error')))"),
    final_quit = c("twice(1)", "quit(save = 'no')"),
    dontdiff = "\\dontdiff{twice(1)}",
    all_connections = "kept <- lapply(1:130, function(i) try(file(tempfile()), TRUE))"
  ))))
})

test_that("no way of reaching the top level with an error is a pass", {
  overflow <- "f <- function() f(); options(expressions = 5e5); f()"
  oq <- expect_reasons(list(
    error = list(
      plain_condition = "stop(structure(list(message = 'odd'), class = 'condition'))",
      rlang = "rlang::abort('from rlang')",
      own_option = c("options(error = expression(NULL))", "stop('despite the option')", "1"),
      own_option_overflow = c("options(error = expression(NULL))", overflow, "1"),
      no_handlers = c("globalCallingHandlers(NULL)", "stop('without handlers')"),
      no_callbacks = c("removeTaskCallback(1)", "stop('without callbacks')"),
      in_cleanup = "(function() { on.exit(stop('second')); stop('first') })()",
      browsed = "(function() { browser(); stop('after the browser') })()",
      debugged = c("g <- function() { 1; stop('debugged') }", "debug(g)", "g()"),
      dangling = "x <- 1 +",
      unclosed = "twice(1,",
      sunk = "sink(file(tempfile(), 'w'), type = 'message'); stop('behind a sink')",
      percent = "stop('100\\% done \\%s\\%s\\%s\\%s\\%s {x}')"
    ),
    exit_status = list(abort_restart = c("invokeRestart('abort')", "1")),
    quit = list(
      early_quit = "{ quit(save = 'no'); stop('never') }",
      caught_then_quit = c("try(stop('caught')); q('no')", "1"),
      reads_script = c("rest <- readLines(stdin())", "stop('never')")
    ),
    network = list(
      socket = "socketConnection('127.0.0.1', 1, timeout = 2)",
      url = "readLines('http://127.0.0.1:1/data')"
    ),
    partial = with_use(list(
      demonstration = c("op <- options(error = expression(NULL))", "stop('shown')", "options(op)")
    )),
    completed = list(zz_last = "twice(1)")
  ))
  texts <- c(
    plain_condition = "odd", rlang = "from rlang", own_option = "despite the option",
    no_handlers = "without handlers", in_cleanup = "first", sunk = "behind a sink",
    percent = "100% done %s%s%s%s%s {x}"
  )
  for (unit in names(texts)) {
    expect_match(by_unit(oq, "message")[[unit]], texts[[unit]], fixed = TRUE)
  }
})

test_that("code after an error does not run", {
  marker <- tempfile()
  after <- sprintf("file.create('%s')", marker)
  expect_reasons(list(error = list(a = c(paste("stop('here');", after), after))))
  expect_false(file.exists(marker))
})

test_that("the session is reset between topics", {
  oq <- expect_reasons(list(completed = with_use(list(
    a = c(
      "par(mfrow = c(2, 2)); options(contrasts = c('contr.sum', 'contr.poly'), kept = 1)",
      ".hidden <- 1; library(splines); attach(list(), name = 'x'); attach(list(), name = 'x')",
      "options(echo = FALSE, OutDec = ',', encoding = 'UTF-16LE'); warning('1'); warning('2')",
      "unlink(getwd(), recursive = TRUE)"
    ),
    b = c(
      "stopifnot(par('mfrow') == 1, getOption('contrasts')[[1]] == 'contr.treatment')",
      "stopifnot(ls(all.names = TRUE) == '.Random.seed', search()[2] == 'package:cases')",
      "stopifnot(getOption('kept') == 1, file.create('here'), !isNamespaceLoaded('valpack'))"
    )
  ))))
  expect_equal(oq$details$warnings, c(2L, 0L))
  expect_equal(nrow(oq$attempts), 2L)
})
