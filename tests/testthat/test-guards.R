tripwire <- "stop('guarded code was run')"
guarded_by <- function(condition) sprintf("if (%s) {\n  %s\n}", condition, tripwire)

test_that("code behind a false guard is never a pass", {
  oq <- expect_reasons(
    fields = list(Suggests = "absentOne (>= 1.0),\n  stats", Enhances = "absentTwo"),
    code = c(
      "twice <- function(x) 2 * x", "has_feature <- function() FALSE",
      ".onLoad <- function(...) twice(1)"
    ),
    list(
      guard = list(
        constant = guarded_by("FALSE"),
        not_cran = guarded_by("identical(Sys.getenv('NOT_CRAN'), 'true')"),
        platform = guarded_by(".Platform$OS.type == 'windows'"),
        undeclared = guarded_by("requireNamespace('neverDeclared')"),
        own_probe = "if (has_feature()) twice(1)",
        after_set_up = c(
          "library(cases); set.seed(1)", "f <- function() twice(1)", "if (interactive()) f()"
        ),
        after_inputs = c(
          "options(a = list(1)); path <- file.path(R.home(), 'a')", "if (interactive()) twice(path)"
        ),
        flag = c("run <- has_feature()", "if (run) twice(1)"),
        flag_and_more = c("run <- has_feature()", "if (run && sum(1) > 0) twice(1)"),
        flag_lowered = c("run <- TRUE", "if (!has_feature()) run <- FALSE", "if (run) twice(1)"),
        only_set_up = "if (has_feature()) x <- 1:3",
        with_notice = "if (interactive()) twice(1) else message('needs a console')",
        negated = "if (!interactive()) print('needs a console') else twice(1)",
        nested = "if (require(stats)) { if (interactive()) twice(1) }",
        wrapped = "suppressWarnings(local({ if (interactive()) twice(1) }))",
        caught = "tryCatch({ if (interactive()) twice(1) }, error = identity)",
        looped = "for (i in 1:2) if (interactive()) twice(i)",
        with = "withr::with_options(list(a = 1), if (interactive()) twice(1))",
        returns = "local({ if (!interactive()) return(); twice(1) })",
        shortcut = "interactive() && twice(1) > 0",
        in_function = c("f <- function() if (interactive()) twice(1)", "f()"),
        inner_probe = "if (TRUE) { x <- sum(1); if (has_feature()) twice(x) }",
        after_scan = c("x <- scan()", "1", "", "if (has_feature()) twice(x)"),
        spread = "if # why\n(interactive()) twice(1)",
        assigned = "answer <- if (interactive()) twice(1)",
        notice_only = "if(interactive()) cat('if (x)') # if (y)",
        examples_if = "\\dontshow{if (has_feature()) withAutoprint(\\{}\ntwice(1)\n\\dontshow{\\})}"
      ),
      missing_suggests = list(
        required = guarded_by("require(absentOne)"),
        enhanced = guarded_by("rlang::is_installed('absentTwo')"),
        by_file = guarded_by("nzchar(system.file(package = 'absentOne'))"),
        by_variable = c("has <- requireNamespace('absentOne')", guarded_by("has")),
        quits = c("if (!require(absentOne)) q('no')", tripwire)
      ),
      dontrun = list(
        after_library = c("library(cases)", "\\dontrun{twice(1)}"),
        twice = c("f <- getFromNamespace('twice', 'cases')", "\\dontrun{f(1)}"),
        only_fetched_it = c("getFromNamespace('twice', 'cases')", "\\dontrun{twice(1)}"),
        others_data = c("x <- women", "x[1, ]", "\\dontrun{twice(x)}"),
        after_data = c("data(cars)", "x <- 1:3", "\\dontrun{twice(x)}"),
        tidied = c("\\dontshow{old <- setwd(tempdir())}", "\\donttest{twice(1)}", "setwd(old)")
      ),
      package_unused = list(
        by_system = "switch(.Platform$OS.type, windows = twice(1))",
        swallowed = "try({ stop('early'); twice(1) })",
        empty_loop = "for (x in list()) twice(x)",
        zz_loaded_again = c("unloadNamespace('cases')", "library(cases)", "print(twice)")
      ),
      no_assertions = list(
        never_called = c("library(cases)", "f <- function() twice(1)"),
        only_shown = "function(x) twice(x)",
        only_fetched = "f <- getFromNamespace('twice', 'cases')",
        only_null = c("#' @export", "NULL")
      ),
      partial = list(
        applied = c("x <- sapply(1:3, twice)", "\\dontrun{twice(2)}"),
        in_set_up = c("x <- list(twice(1))", "\\dontrun{twice(2)}"),
        checked = c("ok <- twice(1) == 2", "if (!ok) stop('wrong')", "\\dontrun{twice(2)}"),
        some = c("twice(1)", "if (interactive()) twice(2)"),
        fallback = "if (requireNamespace('absentOne')) twice(1) else twice(2)",
        some_dontrun = c("twice(1)", "\\dontrun{twice(2)}")
      ),
      completed = list(
        check = "if (twice(1) != 2) stop('wrong')",
        flag_raised = c("run <- !has_feature()", "if (run) twice(1)"),
        thrown = "if (twice(1) != 2) throw('wrong')",
        called = c("f <- function() twice(1)", "f()"),
        check_with_else = "if (twice(1) == 2) message('right') else stop('wrong')",
        alternative = "if (twice(1) > 5) twice(2) else twice(3)",
        refusal = c("if (!requireNamespace('stats')) stop('no stats')", "twice(1)"),
        value_kept = c("if (twice(1) == 2) twice(21)", "stopifnot(.Last.value == 42)"),
        no_frame = "if (sys.nframe() == 0) twice(1) else stop('in a frame')",
        accents = "x <- '\u00e9\t\u00e9'; if (nchar(x) == 3) twice(x[, drop = TRUE] == '')"
      )
    )
  )
  expect_match(by_unit(oq, "message")[["some"]], "`interactive()` was false", fixed = TRUE)
  expect_match(by_unit(oq, "message")[["enhanced"]], "absentTwo")
  expect_equal(
    unclass(oq_log(oq, "cases", "some")),
    c("> twice(1)", "[1] 2", "> if (interactive()) twice(2)")
  )
})

test_that("the marks in guards show neither in data nor in messages", {
  invalid <- "if (NA) print(1) else if (interactive()) twice(2)"
  oq <- expect_reasons(list(
    completed = with_use(list(
      scanned = c(
        "words <- scan(what = '')", "if (interactive()) twice(1)", "",
        "stopifnot(identical(words, c('if', '(interactive())', 'twice(1)')))"
      ),
      caught = c(
        "call <- tryCatch(if (NA) twice(1), error = conditionCall)",
        "stopifnot(identical(call, quote(if (NA) twice(1))))"
      )
    )),
    error = list(invalid = invalid)
  ))
  expect_match(by_unit(oq, "message")[["invalid"]], paste0("Error in ", invalid, ":"), fixed = TRUE)
  expect_no_match(oq_log(oq, "cases", "invalid"), "valpack")
})

test_that("an error is a skip only if an absent suggestion caused it", {
  oq <- expect_reasons(
    fields = list(Suggests = "absentOne"),
    code = c(
      "named <- function() if (!requireNamespace('absentOne')) stop('Paket absentOne fehlt')",
      "unnamed <- function(p) { ok <- requireNamespace(p); if (!ok) stop('bitte installieren') }",
      "has_it <- function() requireNamespace('absentOne', quietly = TRUE)",
      "wrapped <- function() if (!has_it()) rlang::abort('install the extra')",
      "falls_back <- function() if (has_it()) 1 else sqrt(4)",
      "buggy <- function() { x <- falls_back(); if (x != 1) stop('a real defect') }",
      "typo <- function() no_such_function()",
      "cached <- function() if (!.state$has_it) stop('this needs absentOne.')",
      ".state <- new.env(); .onLoad <- function(...) .state$has_it <- has_it()"
    ),
    list(
      missing_suggests = list(
        colons = "absentOne::f()",
        rlang = "rlang::check_installed('absentOne')",
        data = "data(x, package = 'absentOne')",
        named = "named()", unnamed = "unnamed('absentOne')", wrapped = "wrapped()",
        cached = "cached()",
        rethrown = "tryCatch(library(absentOne), error = function(e) rlang::abort('x', parent=e))",
        asserted = "stopifnot(require(absentOne))",
        listed = "if (!is.element('absentOne', rownames(installed.packages()))) stop('no')",
        bare_require = c("require(absentOne)", "its_function()"),
        its_file = c("f <- system.file('x.csv', package = 'absentOne')", "read.csv(f)")
      ),
      error = list(
        after_guard = c("if (requireNamespace('absentOne')) 1", "stop('unrelated')"),
        after_fallback = "buggy()",
        own_typo = c("require(absentOne)", "typo()"),
        wrong_answer = "stopifnot(falls_back() == 1)",
        after_require = c("require(absentOne)", "stop('unrelated')"),
        undeclared = c("has_it()", "unnamed('neverDeclared')"),
        undeclared_colons = "{ has_it(); neverDeclared::f() }"
      )
    )
  )
  skipped <- oq$results[oq$results$status == "skip", ]
  expect_match(skipped$message, "package absentOne is not installed")
})

test_that("naming an absent suggestion does not excuse an error", {
  expect_reasons(
    fields = list(Suggests = "absentOne"),
    list(error = list(a = "stop('there is no package called absentOne')"))
  )
})

test_that("donttest code runs when it is asked for", {
  oq <- record("oqguard", fixture_library(), donttest = TRUE, max_topics = 2)
  expect_equal(by_unit(oq, "reason"), c(all_dontrun = "dontrun", all_donttest = "error"))
})

test_that("an error from looking for a package quotes R's call, not the worker's", {
  oq <- expect_reasons(list(error = list(data = "data(x, package = 'neverDeclared')")))
  expect_match(oq$results$message, "^Error in find.package[(]")
})

test_that("an NA as the name of a package or a class does not upset the report", {
  expect_reasons(list(
    completed = list(package = "twice(length(find.package(NA_character_, quiet = TRUE)))"),
    partial = list(guard = c("twice(1)", "if (FALSE && require(NA_character_)) twice(2)")),
    error = list(class = "stop(errorCondition('odd', class = c(named = 'odd', NA)))")
  ))
})

test_that("what a package keeps out of R CMD check is kept out of its examples and tests", {
  code <- "if (Sys.getenv('_R_CHECK_PACKAGE_NAME_') != 'cases') twice('not a number')"
  lib <- install_package("cases", list(topic = code), files = list("tests/script.R" = code))
  oq <- record("cases", lib, types = c("examples", "tests"))
  expect_equal(oq$details$reason, c("guard", "guard"))
})
