# Two records of a package whose code differs, and whose examples and files are the same.
two_records <- function(old, new, examples = list(), ..., types = "examples") {
  lapply(list(old = old, new = new), function(code) {
    record("cases", install_package("cases", examples, code, ...), types = types)
  })
}

compare_versions <- function(...) do.call(oq_compare, two_records(...))

by_topic <- function(rows, column) {
  rows <- rows[!duplicated(rows$unit), ]
  stats::setNames(rows[[column]], rows$unit)
}

model <- "fit <- function() list(coefficients = c(sex = 1, age = %s), n = 10L)"
refitted <- local({
  records <- NULL
  function() {
    if (is.null(records)) {
      records <<- two_records(
        sprintf(model, "2.2307"), sprintf(model, "2.087"),
        list(a = c("x <- fit()", "y <- 1", "x$coefficients * 1e3 - 2080"), b = "fit()$n")
      )
    }
    records
  }
})

test_that("a changed number is found, with its place, its suspect and what follows from it", {
  comparison <- do.call(oq_compare, refitted())
  results <- comparison$results
  expect_equal(as.list(results[1L, 1:8]), list(
    package = "cases", type = "examples", unit = "a", expression = "x <- fit()", kind = "numbers",
    where = "$coefficients[\"age\"]", old = "2.2307", new = "2.087"
  ))
  expect_equal(results$change, c(0.1437 / 2.2307, 143.7 / 150.7))
  expect_equal(results$suspects, rep("cases (other files)", 2L))
  expect_equal(as.list(comparison$causes[1:4]), list(
    cause = "cases::fit()", kind = "numbers", units = 1L, expressions = 2L
  ))
  expect_equal(nrow(do.call(oq_compare, c(refitted(), tolerance = 1))$results), 1L)
  expect_error(do.call(oq_compare, c(refitted(), tolerance = -1)), class = "valpack_error_argument")
})

test_that("a comparison prints, knits, plots, becomes a page, and fails in the shell", {
  page <- withr::local_tempfile(fileext = ".html")
  comparison <- do.call(oq_compare, c(refitted(), html = page))
  expect_output(print(comparison), "[\"age\"]: 2.2307 -> 2.087", fixed = TRUE)
  expect_match(knitr::knit_print(comparison), "| 2.2307 | 2.087 |", fixed = TRUE)
  withr::local_pdf(NULL)
  expect_identical(plot(comparison), comparison)
  marked <- xml2::xml_text(xml2::xml_find_all(xml2::read_html(page), "//mark"))
  expect_equal(marked[1:2], c("2.2307", "2.087"))
  expect_error(do.call(oq_compare, c(refitted(), html = page)), "exists")

  dirs <- vapply(refitted(), function(oq) oq$session$dir, "")
  expect_equal(valpack("compare", dirs)$status, 1L)
  expect_equal(valpack("compare", dirs, "--tolerance", "10")$status, 0L)
})

test_that("every kind of value is compared, at any size, and rounding is no change", {
  changed <- c(
    scalar = "x <- k()", printed = "cat('p =', k(), '\\\\n')", slot = "Box(size = k())",
    attribute = "x <- structure(1, weight = k())",
    in_place = "x <- c(1, 2); for (i in 1:2) x[i] <- k()",
    matrix = "x <- matrix(c(1, 2, 3, k()), 2, dimnames = list(c('a', 'b'), NULL))",
    long = "x <- sqrt(1:1e6); x[77777] <- x[77777] * k()", complex = "x <- 1 + k() * 1i",
    wide = "x <- as.list(c(1:5000, k(), 1:5000))", frame = "x <- data.frame(a = c(1:99, k()))",
    tiny = "x <- list(statistic = 50, p = 1e-20 * k())",
    missing = "x <- if (k() > 1) NA_real_ else 1",
    formatted = "x <- as.character(k())", assigned = "assign('x', k())"
  )
  rounded <- c(
    noisy = "x <- sqrt(1:1e6) * (1 + (k() - 1) * 1e-7 * runif(1e6))",
    residue = "x <- c(1, (k() - 1) * 1e-13)", exact_fit = "x <- list(5, rep(k() - 1, 60) * 1e-12)"
  )
  others <- c(
    longer = "x <- seq_len(ceiling(k()))", renamed = "x <- setNames(1, letters[ceiling(k())])",
    worded = "x <- letters[ceiling(k())]", warned = "if (k() > 1) warning('new')"
  )
  code <- c("k <- function() %s", "Box <- methods::setClass('Box', list(size = 'numeric'))")
  results <- compare_versions(
    sprintf(code, "1"), c(sprintf(code[[1L]], "1.001"), code[[2L]]),
    as.list(c(changed, rounded, others)), fields = list(Imports = "methods"),
    files = list(NAMESPACE = c("export(k, Box)", "import(methods)"))
  )$results
  kinds <- c(rep("numbers", length(changed)), "structure", "structure", "text", "text")
  expect_mapequal(by_topic(results, "kind"), stats::setNames(kinds, names(c(changed, others))))
  expect_equal(
    unname(by_topic(results, "where")[c("slot", "matrix", "long", "frame", "printed")]),
    c("@size", "[\"b\", 2]", "[77777]", "$a[100]", "output, line 1")
  )
  expect_equal(by_topic(results, "change")[["long"]], 1e-3, tolerance = 1e-3)
})

test_that("times, paths and addresses are set aside, and a change beside them is not", {
  examples <- with_use(list(
    now = "t <- Sys.time(); format(t, digits = 6); as.numeric(t) * 7",
    path = "f <- tempfile(); f; getwd()", overwritten = "x <- Sys.time(); x <- k() / 3",
    guarded = "if (Sys.getenv('NO_SUCH') == '') { t <- Sys.time(); k() / 3 }",
    named = "x <- stats::setNames(list(1), tempfile())",
    address = "new.env()", process = "Sys.getpid()", installed = "system.file(package = 'cases')",
    timed = "system.time(Sys.sleep(k() / 20))", fitted = "x <- fit(); x"
  ))
  code <- c(
    "twice <- function(x) 2 * x",
    "fit <- function() list(when = Sys.time(), estimate = k() / 1e3 / 3)"
  )
  comparison <- compare_versions(
    c(code, "k <- function() 1"), c(code, "k <- function() 2"), examples
  )
  expect_setequal(
    paste(comparison$results$unit, comparison$results$where),
    c("fitted $estimate", "guarded value", "overwritten value")
  )
  expect_setequal(comparison$set_aside$unit, names(examples))
  expect_match(attr(comparison, "notes"), "^Set aside in", all = FALSE)
})

test_that("what is random by itself is seen in a repeat, and hides no other change", {
  skip_if_not(has_namespaces)
  draw <- "x <- readBin(file('/dev/urandom', 'rb', raw = TRUE), 'integer')"
  records <- two_records(
    "k <- function() 1", "k <- function() 2", list(a = "k()", b = c(draw, "k()", "x / 2"))
  )
  expect_equal(records$new$attempts$unit[records$new$attempts$role == "repeat"], c("b", "b"))
  comparison <- do.call(oq_compare, records)
  expect_equal(comparison$results$expression, c("k()", "k()"))
  expect_equal(comparison$set_aside$why, c("random", "random"))
})

test_that("what differs from the baseline is repeated, and only what is random is set aside", {
  skip_if_not(has_namespaces)
  package <- function(k) {
    install_package(
      "cases", list(a = "options(left = 10); k()", b = "k() * getOption('left', 1)"),
      sprintf("k <- function() %d", k),
      files = list("tests/t.R" = c(
        "library(cases)", "x <- k()", "x", "set.seed(NULL)", "x <- runif(1)", "x"
      ))
    )
  }
  types <- c("examples", "tests")
  old <- record("cases", package(1L), types = types)
  changes <- record("cases", package(2L), types = types, baseline = old)$drift$results
  expect_setequal(
    paste(changes$unit, changes$expression),
    c("a k()", "b k() * getOption(\"left\", 1)", "t.R x <- k()", "t.R x")
  )
  expect_equal(anyDuplicated(changes[c("unit", "expression")]), 0L)
})

test_that("an edited example is compared where its code is the same", {
  old <- record("cases", install_package("cases", list(a = c("twice(1)", "twice(2)", "twice(3)"))))
  new <- record("cases", install_package(
    "cases", list(a = c("twice(0)", "twice( 1 ) # one", "twice(3)")), "twice <- function(x) 3 * x"
  ))
  comparison <- oq_compare(old, new)
  expect_equal(comparison$results$expression, c("twice(1)", "twice(3)"))
  expect_match(attr(comparison, "notes"), "1 old and 1 new expression", all = FALSE)
})

test_that("looking dispatches nothing, forces nothing, expands nothing and draws nothing", {
  expect_reasons(list(completed = with_use(list(a = c(
    "length.odd <- `[[.odd` <- names.odd <- function(...) stop('dispatched')",
    "x <- structure(list(1), class = 'odd')", "delayedAssign('later', stop('forced'))",
    "makeActiveBinding('active', function() stop('called'), globalenv())",
    "seed <- .Random.seed; long <- 1:1e10; short <- 1:1000; text <- as.character(short)",
    "code <- quote(stop('evaluated'))", "invisible(code)", "empty <- alist(a = )",
    "deep <- list(); for (i in 1:1e4) deep <- list(deep, deep)", "rm(deep)",
    "stopifnot(identical(seed, .Random.seed))",
    "seen <- capture.output(.Internal(inspect(text)))",
    "stopifnot(grepl('deferred', seen[1]), grepl('compact', seen[2]))"
  )))))
})

test_that("scripts and the chunks of each engine have their results", {
  chunks <- c("library(cases)", "x <- k(); cat('is', 2 * k())", "1")
  header <- c("<!--", "%\\VignetteEngine{knitr::knitr}", "%\\VignetteIndexEntry{A}", "-->")
  records <- lapply(c(1, 2), function(value) {
    source <- write_package(
      "cases", code = paste("k <- function()", value),
      fields = list(Suggests = "knitr", VignetteBuilder = "knitr"),
      files = list(
        "tests/a.R" = chunks,
        "vignettes/knit.Rhtml" = c(header, "<!--begin.rcode", chunks, "end.rcode-->")
      )
    )
    lib <- install_sources(build_source(source))
    # Building it would take LaTeX.
    write_files(file.path(lib, "cases", "doc"), list(weave.Rnw = c(
      "\\documentclass{article}", "\\begin{document}", "<<>>=", chunks, "@", "\\end{document}"
    )))
    index <- data.frame(File = c("knit.Rhtml", "weave.Rnw"))
    saveRDS(index, file.path(lib, "cases", "Meta", "vignette.rds"))
    record("cases", lib, types = c("tests", "vignettes"))
  })
  results <- do.call(oq_compare, records)$results
  expect_equal(results$unit, rep(c("a.R", "knit", "weave"), each = 2L))
  expect_equal(paste(results$where, results$old), rep(c("value 1", "output, line 1 2"), 3L))
})

test_that("a change from the baseline is a gap, however the run was made", {
  lib <- dirname(refitted()$new$details$path[[1L]])
  install_package("other", list(a = "twice(1)"), lib = lib)
  baseline <- bundle_of(refitted()$old)
  run <- function(...) record(c("cases", "other"), lib, baseline = baseline, ...)
  oq <- run()
  expected <- do.call(oq_compare, refitted())$results
  expect_equal(oq$drift$results, expected)
  expect_output(print(oq), "Changes from the baseline.*Incomplete: 1 gap")
  expect_match(knitr::knit_print(oq), "Changes from the baseline")
  log <- oq_deviations(oq)
  expect_match(log$problem, "^results changed: In x <- fit.*was 2.2307 and is 2.087")
  expect_equal(attr(summary(oq, accepted = signed(log)), "outcome"), "qualified")

  bundle <- bundle_of(oq)
  expect_equal(utils::read.csv(file.path(bundle, "changes.csv"))$where, expected$where)
  expect_equal(oq_compare(baseline, bundle)$results, expected)
  expect_equal(run(reuse = bundle)$drift, oq$drift)
  expect_null(record("cases", lib, reuse = bundle)$drift)
  expect_equal(oq_merge(list(run(shard = c(1, 2)), run(shard = c(2, 2))))$drift, oq$drift)
  expect_equal(run(engine = "future")$drift, oq$drift)
  expect_equal(oq_resume(cut_short(oq), quiet = TRUE)$drift, oq$drift)
  unlink(baseline, recursive = TRUE)
  expect_error(oq_resume(cut_short(oq), quiet = TRUE), "baseline .* is gone")
})

test_that("a record of format 1 is compared by its logs, and says so", {
  old <- withr::local_tempdir()
  file.copy(dir(refitted()$old$session$dir, full.names = TRUE), old, recursive = TRUE)
  journal <- readLines(file.path(old, "journal.jsonl"))
  journal <- sub(",\"results\":[{].*[}][}]$", "}", sub("\"format\":2", "\"format\":1", journal))
  write_files(old, list(journal.jsonl = journal))
  comparison <- oq_compare(old, refitted()$new)
  expect_match(attr(comparison, "notes"), "format 1 has no values", all = FALSE)
  expect_equal(with(comparison$results, paste(kind, old, new)), "numbers 150.7 7")
})

test_that("no value that was made from a secret is stored", {
  withr::local_envvar(DB_PASSWORD = "correct-horse")
  code <- c("x <- twice(1)", "p <- Sys.getenv('DB_PASSWORD')", "shouted <- toupper(p)", "p")
  oq <- record("cases", install_package("cases", list(a = code)), env = "DB_PASSWORD")
  file <- sub("log$", "results", oq$details$log)
  stored <- memDecompress(readBin(file, "raw", file.size(file)), "gzip")
  expect_length(grepRaw("horse", stored, ignore.case = TRUE), 0L)
  expect_length(grepRaw("<masked>", stored, fixed = TRUE), 1L)
})

test_that("examples are compared with their saved output, topic by topic", {
  saved <- function(topic, ...) c(paste("> ### *", topic), "> flush(stderr())", ..., "> cleanEx()")
  oq <- expect_reasons(
    list(
      completed = list(spaced = "dQuote(twice(1), TRUE)", unsaved = "twice(1)", timed = "twice(1)"),
      output_differs = list(wrong = c("twice(1)", "twice(2)"))
    ),
    files = list("tests/Examples/cases-Ex.Rout.save" = c(
      saved("spaced", "> dQuote(twice(1), TRUE)", "[1]   \"'2'\""),
      saved("timed", "> ## IGNORE_RDIFF_BEGIN", "> twice(1)", "[1] 7", "> ## IGNORE_RDIFF_END"),
      saved("wrong", "> twice(1)", "[1] 2", "> twice(2)", "[1] 5")
    ))
  )
  lines <- "In twice(2)\n< [1] 4\n---\n> [1] 5"
  expect_match(by_unit(oq, "message")[["wrong"]], lines, fixed = TRUE)
  expect_match(by_unit(oq, "message")[["spaced"]], "matches the saved output")
  expect_match(by_unit(oq, "message")[["timed"]], "saved output has none of this code")
})
