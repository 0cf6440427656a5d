reached_by <- function(oq) split(oq$reached[["function"]], oq$reached$unit)

in_new_r <- function(code, flags = NULL) {
  arguments <- deparse1(c(flags, "-e", shQuote(code)))
  sprintf("stopifnot(system2(file.path(R.home('bin'), 'Rscript'), %s) == 0)", arguments)
}

test_that("each unit and case has what it reached, and each export its evidence", {
  lib <- install_package(
    "cases", list(good = "outer(1)", bad = "in_failure(); stop('no')"),
    code = c(
      "outer <- function(x) lapply(x, .inner)", ".inner <- function(x) x",
      sprintf("%s <- function() 1", c("by_testthat", "by_tinytest", "by_runit", "by_e")),
      sprintf("%s <- function() 1", c("in_failure", "in_skip", "between", "`never<b>`"))
    ),
    files = list(
      "tests/testthat/test-a.R" = c(
        "between()", a_test("expect_equal(by_testthat(), 1)"),
        "test_that('skipped', { in_skip(); skip('no') })"
      ),
      "tests/testthat/test-b.R" = c(a_test("expect_equal(in_failure(), 1)"), a_test("fail()")),
      "inst/tinytest/test_a.R" = c("between()", "expect_equal(by_tinytest(), 1)"),
      "tests/runit.R" = "RUnit::runTestSuite(RUnit::defineTestSuite('a', 'runit'))",
      "tests/runit/runit-a.R" = "test.a <- function() RUnit::checkEquals(by_runit(), 1)"
    )
  )
  expectations <- write_files(tempfile(), list("cases/a.R" = c("between()", "E(by_e(), 1)")))
  oq <- record(
    "cases", lib,
    types = c("examples", "tests", "expectations"), expectations = expectations
  )
  expect_named(oq$reached, c("package", "function", "type", "unit", "case", "direct"))
  expect_setequal(with(oq$reached, paste(unit, case, `function`, direct)), c(
    "good NA outer TRUE", "good NA .inner FALSE", "runit.R test.a by_runit TRUE",
    "testthat/test-a.R NA between TRUE", "testthat/test-a.R a test by_testthat TRUE",
    "testthat/test-a.R skipped in_skip TRUE", "tinytest/test_a.R NA between TRUE",
    "tinytest/test_a.R expect_equal(by_tinytest(), 1) by_tinytest TRUE",
    "a.R NA between TRUE", "a.R by_e() by_e TRUE"
  ))
  expect_equal(split(oq$exports[["function"]], oq$exports$evidence), list(
    checked = c("by_e", "by_runit", "by_testthat", "by_tinytest"),
    not_reached = c("in_failure", "never<b>"), run = c("between", "in_skip", "outer")
  ))

  expect_output(print(oq), "cases: 4 checked, 3 run, 2 not reached")
  expect_match(knitr::knit_print(oq), "| cases | 4 | 3 | 2 |", fixed = TRUE)
  bundle <- bundle_of(oq)
  report <- xml2::read_html(file.path(bundle, "report.html"))
  cells <- xml2::xml_text(xml2::xml_find_all(report, "//section[@id='exports']//td"))
  expect_equal(cells[5:6], c("Not reached", "in_failure, never<b>"))
  expect_equal(utils::read.csv(file.path(bundle, "exports.csv"))$evidence, oq$exports$evidence)
  expect_equal(oq_read(bundle)$reached, oq$reached)
})

test_that("a reused or resumed run has the same reach", {
  lib <- install_package("cases", list(a = "twice(1)", b = "twice(2)"))
  oq <- record("cases", lib, jobs = 1)
  expect_equal(reached_by(oq), list(a = "twice", b = "twice"))
  expect_equal(record("cases", lib, reuse = oq)$reached, oq$reached)
  expect_equal(oq_resume(cut_short(oq), quiet = TRUE)$reached, oq$reached)
})

test_that("use in a fork or in another R counts", {
  oq <- expect_reasons(list(
    completed = list(
      fork = "parallel::mccollect(parallel::mcparallel(twice(1)))",
      script = in_new_r("cases::twice(1)"),
      vanilla = in_new_r("library(cases); twice(1)", "--vanilla"),
      callr = "stopifnot(callr::r(function() paste0(cases::twice(1), Sys.getenv('R_TESTS'))) == 2)",
      sent = "cl <- parallel::makeCluster(1); parallel::parLapply(cl, 1, twice); close(cl[[1]]$con)"
    ),
    package_unused = list(only_loaded = in_new_r("library(cases)"))
  ))
  expect_equal(unique(oq$reached[["function"]]), "twice")
})

test_that("data sets, constants, re-exports, classes, routines and files count, every time", {
  uses <- list(
    data = "heights", loaded = "data(heights)", qualified = "cases::heights", constant = "limit",
    hidden = "cases:::Secret", reexport = "head(1)", class = "methods::showClass('Box')",
    routine = ".Call('nothing', PACKAGE = 'cases')", remembered = "cached(1)",
    deferred = "late", file = "readLines(system.file('note.txt', package = 'cases'))",
    r6 = "Person$new()$greet()", reference = "Account$new()$show_it()"
  )
  oq <- expect_reasons(
    list(
      completed = c(uses, stats::setNames(uses, paste0(names(uses), "_again"))),
      package_unused = list(
        described = "packageDescription('cases'); system.file('note.txt', package = 'cases')",
        foreign_routine = c(
          "unused <- function() .Call('nothing', PACKAGE = 'cases')",
          ".Call(tools:::C_doTabExpand, 'a', 0L)"
        ),
        zz_loaded = "unloadNamespace('cases'); library(cases)"
      ),
      guard = list(
        asked = sprintf("if (%s == 'yes') cached(1)", uses$file),
        flagged = c(sprintf("go <- %s == 'yes'", uses$file), "if (go) cached(1)")
      ),
      partial = list(read_first = c(uses$file, "go <- interactive()", "if (go) cached(1)"))
    ),
    fields = list(LazyData = "true", Imports = "methods, R6, utils"),
    code = c(
      "limit <- 3; Secret <- 1; late <- NULL; cached <- function(x) x",
      "methods::setClass('Box', methods::representation(size = 'numeric'))",
      "Person <- R6::R6Class('Person', list(greet = function() 'hello'))",
      "Account <- methods::setRefClass('Account', methods = list(show_it = function() 1))",
      ".onLoad <- function(library, package) {",
      "  readLines(file.path(library, package, 'note.txt'))",
      "  value <- cached(limit); cached <<- function(x) value",
      "  delayedAssign('late', 2, assign.env = topenv())",
      "}"
    ),
    files = list(
      NAMESPACE = c(
        "export(limit, late, cached, head, Person, Account)", "importFrom(utils, head)",
        "import(methods)", "exportClasses(Box)", "useDynLib(cases)"
      ),
      "data/heights.R" = "heights <- 1:3", "inst/note.txt" = "a note",
      "src/nothing.c" = c("#include <Rinternals.h>", "SEXP nothing(void) { return R_NilValue; }")
    )
  )
  reached <- reached_by(oq)
  expect_equal(unname(reached[paste0(names(uses), "_again")]), unname(reached[names(uses)]))
  expect_equal(
    unlist(reached[c("data", "constant", "reexport", "class", "routine", "file")], FALSE, FALSE),
    c("heights", "limit", "head", "Box-class", "nothing", "note.txt")
  )
  expect_true("Person$greet" %in% reached$r6)
  expect_true("Account$show_it" %in% reached$reference)
})

for (compile in c(TRUE, FALSE)) {
  test_that(sprintf("watching cannot be seen in a function (compiled: %s)", compile), {
    seen <- withr::local_tempdir()
    look <- c(
      "library(cases)",
      "shown <- sub('0x[0-9a-f]+', '', capture.output(twice, print(looks), library, find.package))",
      "calls <- lapply(list(lost, wrong), function(f) tryCatch(f(), error = conditionCall))",
      "looks <- list(shown, calls, withVisible(looks(1)), withVisible(nothing()), counts(3),",
      "  deparse(twice), identical(twice, `environment<-`(function(x) 2 * x, environment(twice))))",
      sprintf("saveRDS(list(looks, twice), tempfile(tmpdir = '%s'))", seen)
    )
    lib <- install_package("cases", files = list("tests/a.R" = look), compile = compile, code = c(
      "twice <- function(x) 2 * x", "nothing <- function() NULL",
      "looks <- function(x) invisible(list(sys.call(), sys.nframe() - sys.parent(), ls()))",
      "lost <- function() no_such_function()", "wrong <- function() 1 + 'a'",
      "counts <- function(n) repeat if ((n <- n - 1) < 0) return(n)"
    ))
    expect_equal(record("cases", lib, types = "tests", writable = seen)$results$status, "pass")
    watched <- readRDS(dir(seen, full.names = TRUE))
    unlink(dir(seen, full.names = TRUE))
    withr::local_envvar(R_LIBS = lib)
    r_command("--vanilla", "--no-echo", "-f", withr::local_tempfile(lines = look))
    expect_equal(watched[[1L]], readRDS(dir(seen, full.names = TRUE))[[1L]])
    # A function that was saved while it was watched works anywhere.
    expect_equal(watched[[2L]](2), 4)
  })
}

test_that("compiled code recurses as deep as it does unwatched", {
  expect_reasons(
    code = "down <- function(n) if (n > 0) down(n - 1) else 0", compile = TRUE,
    list(completed = list(a = c("options(expressions = 300)", "down(250)")))
  )
})

test_that("a function that is called often is seen again in the next unit, and traced in full", {
  lib <- install_package(
    "cases", list(a = "many(100)", b = "many(1)"), compile = TRUE,
    code = c("many <- function(n) for (i in seq_len(n)) .one()", ".one <- function() 1")
  )
  expect_equal(lengths(reached_by(record("cases", lib, jobs = 1))), c(a = 2L, b = 2L))
  hits <- oq_trace("cases", lib.loc = lib, quiet = TRUE)$hits
  expect_equal(sum(hits$calls[hits[["function"]] == ".one"]), 101)
})

test_that("a failure that happens only while the package is watched is not the package's", {
  oq <- expect_reasons(list(inconsistent = list(a = "stopifnot(!exists('.valpack_enter'))")))
  expect_equal(oq$attempts$status, c("fail", "pass"))
  expect_equal(nrow(oq$reached), 0L)
})

test_that("R's own packages are watched too, and in base any work counts", {
  oq <- record(c("base", "datasets", "stats"), max_topics = 5)
  passed <- oq$details[oq$details$status == "pass", ]
  expect_setequal(passed$package, c("base", "datasets", "stats"))
  expect_false("package_unused" %in% oq$details$reason)
  expect_true(all(c("AIC", "BOD") %in% oq$reached[["function"]]))
  expect_setequal(oq$exports$package, "stats")
})

test_that("S7 methods are reached, traced and covered", {
  skip_if_not_installed("S7")
  source <- write_package(
    "cases", list(a = "speak(Dog('Rex')); format(Dog('Rex'))"),
    fields = list(Imports = "S7"),
    code = c(
      "Dog <- S7::new_class('Dog', properties = list(name = S7::class_character),",
      "  validator = function(self) NULL)",
      "speak <- S7::new_generic('speak', 'x')",
      "S7::method(speak, Dog) <- function(x) 'woof'",
      "S7::method(speak, S7::class_character) <- function(x) x",
      "local(S7::method(format, Dog) <- function(x, ...) 'a dog')",
      ".onLoad <- function(...) S7::methods_register()"
    ),
    files = list(NAMESPACE = "export(speak, Dog)")
  )
  lib <- c(install_sources(source, compile = TRUE), .libPaths())
  methods <- c("format,cases::Dog-method", "speak,cases::Dog-method", "speak,character-method")
  expect_setequal(
    record("cases", lib)$reached[["function"]], c("Dog", "Dog$validator", "speak", methods[1:2])
  )
  functions <- oq_trace("cases", lib.loc = lib, quiet = TRUE)$functions
  functions <- functions[functions$kind == "S7 method", ]
  expect_equal(functions[["function"]], methods)
  expect_equal(functions$reached, c(TRUE, TRUE, FALSE))
  lines <- as.data.frame(package_coverage(source, "examples", quiet = TRUE))
  expect_equal(lines$value[match(c(2, 4:6), lines$first_line)], c(2, 1, 0, 1))
})
