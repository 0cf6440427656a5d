test_that("each file gets the verdict that its expectations earn", {
  files <- list(
    completed = list(
      attached = "E(twice(2), 4)",
      masked = "E(cases::failstop(), failstop(E(1, 1))$matches)",
      nested = "E(E(1, 2), P(error = effect_like('valpack_error'), stdout = TRUE))",
      helped = c("source('helpers/check.R')", "check(1)"),
      printed = "E(print(P(1)), P(P(1), stdout = '1\\n'))",
      realtest = c("library(realtest)", "E(1, 1)"),
      clean = c(
        "x <- 1", "E(ls(globalenv(), all.names = TRUE), character())",
        "E(intersect(loadedNamespaces(), c('valpack', 'cli', 'rlang')), character())"
      ),
      ends = c("E(1, 1)", "quit()")
    ),
    partial = list(
      guarded = c("E(1, 1)", "if (interactive()) E(1, 2)"),
      lacking = c("E(1, 1)", "E(absentpkg::f(), 1)"),
      unwatched = "E(sink(), NULL)"
    ),
    assertion = list(
      goes_on = c("E(1, 2)", "E(2, 2, postprocessor = failstop)", "E(stop('x'), 1)", "E(3, 3)"),
      forged = c(
        "options(realtest_postprocessor = function(result) { result$matches <- 1L; result })",
        "try(E(1, 2))"
      ),
      namespaced = c("library(valpack)", "valpack::E(1, 2)", "valpack::E(E(1, 1)$matches, 1L)"),
      undeclared = "E(unheardof::f(), 1)",
      quits = c("E(1, 2)", "quit()")
    ),
    error = list(
      outside = c("E(1, 1)", "stop('outside')", "E(2, 2)"),
      syntax = c("E(1, 1)", "x <-"),
      latin1 = "E('\xe9', 1)",
      bare = "E(1)",
      forked = c("E(1, 1)", "parallel::mccollect(parallel::mcparallel(E(1, 2)))")
    ),
    no_assertions = list(
      none = "twice(1)",
      ignored = "E(1, 2, value_comparer = ignore_differences, sides_comparer = ignore_differences)"
    ),
    missing_suggests = list(needs = c("library(absentpkg)", "E(1, 1)")),
    guard = list(unrun = "if (interactive()) E(1, 1)"),
    no_code = list(empty = "# Later."),
    quit = list(early = c("E(1, 1)", "quit()", "E(1, 2)"))
  )
  code <- unlist(unname(files), recursive = FALSE)
  names(code) <- paste0(names(code), ".R")
  lib <- install_package(
    "cases",
    code = c("twice <- function(x) 2 * x", "failstop <- function() 1L"),
    fields = list(Suggests = "absentpkg")
  )
  helper <- list("helpers/check.R" = "check <- function(x) E(x, 1)")
  oq <- record_expectations(c(code, helper), "cases", lib)

  expected <- stats::setNames(rep(names(files), lengths(files)), names(code))
  expect_equal(by_unit(oq, "reason"), expected[sort(names(code), method = "radix")])
  labels <- split(oq$cases$label, oq$cases$unit)
  expect_equal(labels$goes_on.R, c("fail", "pass", "fail", "pass"))
  expect_equal(labels$nested.R, "pass")
  expect_equal(labels$namespaced.R, c("fail", "pass"))
  expect_equal(labels$lacking.R, c("pass", "skip"))
  expect_match(by_unit(oq, "message")[["outside.R"]], "^Error: outside$")
  expect_match(by_unit(oq, "message")[["syntax.R"]], "^Error: syntax.R:3:0")
})

test_that("NULL against a NULL that is not written out is no pass", {
  typo <- "E(t.test(1:9)$typo, list(p.value = 1)$typo)"
  oq <- record_expectations(list(all.R = typo, some.R = c("E(names(1), NULL)", typo)))
  expect_equal(by_unit(oq, "reason"), c(all.R = "no_assertions", some.R = "partial"))
  expect_equal(oq$cases$status, c("skip", "pass", "skip"))
  expect_equal(oq$cases$label, c("skip", "pass", "skip"))
  expect_match(oq$results$message, "$typo`, is NULL", fixed = TRUE)
  expect_match(oq$results$message, "write it out: `E(code, NULL)`", fixed = TRUE)
})

test_that("each E() is a row, and the print, the report and the tables show it", {
  oq <- record_expectations(list(a.R = c(
    "E(pnorm(0), best = 0.5, value_comparer = within_tolerance(abs = 1e-9), .description = 'half')",
    "local({", "  E(qnorm(2), best = P(error = TRUE), bad = P(NaN, warning = TRUE))", "})",
    sprintf("E(1, '<b>', .description = %s)", deparse(hostile_text))
  )))
  expect_equal(
    oq$cases[c("case", "line", "status", "label", "description", "expected", "observed")],
    tibble::tibble(
      case = c("pnorm(0)", "qnorm(2)", "1"), line = c(1L, 3L, 5L),
      status = c("pass", "pass", "fail"), label = c("best", "bad", "fail"),
      description = c("half", NA, hostile_text),
      expected = c(
        "best: 0.5 (within abs = 1e-09)", "best: error: any\nbad: NaN; warning: any", '"<b>"'
      ),
      observed = c("0.5", 'NaN; warning: "NaNs produced" (simpleWarning)', "1")
    )
  )
  expect_output(print(oq), "by label: best 1, bad 1, fail 1.*labelled bad.*line 3, qnorm")
  expect_output(print(summary(oq)), "2 of 3 expectations were met")
  expect_match(knitr::knit_print(oq), "| bad | 1 |", fixed = TRUE)

  bundle <- bundle_of(oq)
  expect_identical(oq_read(bundle)$cases, oq$cases)
  csv <- utils::read.csv(file.path(bundle, "cases.csv"), encoding = "UTF-8")
  expect_equal(csv$description[[3]], paste0("'", hostile_text))
  page <- xml2::read_html(file.path(bundle, "report.html"))
  text <- function(path) {
    sections <- "//section[@id='expectations' or @id='met']"
    xml2::xml_text(xml2::xml_find_all(page, paste0(sections, path)))
  }
  expect_equal(text("//tr[not(td[3])]/td"), c("best", "1", "bad", "1", "fail", "1"))
  expect_equal(text("//tr[td[3]]/td[2]"), c("fail", "bad", "best"))
  expect_equal(text("//td[3]"), rev(oq$cases$expected))
  expect_equal(text("//td[4]/code"), rev(oq$cases$observed))
  expect_match(text("//tr[td[3]]/td[1]")[[1]], hostile_text, fixed = TRUE)
  expect_match(xml2::xml_text(page), "1 expectation passed with an outcome that is labelled bad")
})

test_that("a comparison reports changed labels, wherever the lines have moved", {
  loop <- "for (n in 1:2) E(twice(n), current = 2 * n, bad = 0)"
  old <- record_expectations(list(a.R = c(loop, "E(1, 1)")), "cases", install_package("cases"))
  worse <- install_package("cases", code = "twice <- function(x) if (x == 2) 0 else 2 * x")
  new <- record_expectations(list(a.R = c("E(2, 2)", loop)), "cases", worse)
  comparison <- oq_compare(old, new)
  expect_equal(
    comparison$labels[c("case", "old", "new")],
    tibble::tibble(
      case = c("2", "twice(n)", "1"), old = c(NA, "current", "pass"), new = c("pass", "bad", NA)
    )
  )
  expect_output(print(comparison), "line 2, twice(n): current -> bad", fixed = TRUE)
  expect_match(knitr::knit_print(comparison), "| current | bad |", fixed = TRUE)
  expect_equal(nrow(oq_compare(new, new)$labels), 0L)
  expect_output(status <- shell_main(c("compare", old$session$dir, new$session$dir)))
  expect_equal(status, 1L)
})

test_that("an edit of the files is noticed by reuse and by resuming", {
  folder <- tempfile()
  files <- list(a.R = "E(readLines('data.txt'), 'a')", data.txt = "a")
  first <- record_expectations(files, folder = folder)
  expect_equal(first$session$expectations, normalizePath(folder))
  expect_equal(first$suites$origin, "expectations")
  again <- record_expectations(files, reuse = first)
  expect_true(again$details$reused)
  expect_identical(again$cases, first$cases)

  journal <- file.path(first$session$dir, "journal.jsonl")
  cut_short <- function() write_files(tempfile(), list(journal.jsonl = readLines(journal, 1L)))
  expect_equal(oq_resume(cut_short(), quiet = TRUE)$cases, first$cases)

  edited <- record_expectations(list(data.txt = "b"), folder = folder, reuse = first)
  expect_equal(edited$results$status, "fail")
  expect_false(edited$suites$sha256 == first$suites$sha256)
  expect_error(oq_resume(cut_short()), "expectations of stats", class = "valpack_error_changed")
})

test_that("a package without files is a skip, until it has some", {
  folder <- write_files(tempfile(), list("stats/a.R" = "E(1, 1)"))
  arguments <- c("--types", "expectations", "--expectations", folder, "--dir", dir <- tempfile())
  expect_output(status <- shell_main(c("record", "stats", "splines", "--quiet", arguments)))
  expect_equal(status, 2L)
  expect_equal(by_unit(oq_read(dir), "reason"), c(a.R = "completed", "(none)" = "no_suite"))
  later <- record_expectations(list(a.R = "E(1, 1)"), "splines", folder = folder, reuse = dir)
  expect_equal(later$results$status, "pass")

  expect_refused(record("stats", types = "expectations"), "given together")
  expect_refused(record("stats", expectations = folder), "given together")
  expect_refused(record("stats", types = "expectations", expectations = tempfile()), "folder")
})
