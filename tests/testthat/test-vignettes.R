chunk <- function(options, ...) c(sprintf("```{r, %s}", options), ..., "```", "")

markdown <- function(..., yaml = NULL, engine = "knitr::rmarkdown") {
  c(
    "---", "title: A", yaml, "vignette: >", "  %\\VignetteIndexEntry{A}",
    sprintf("  %%\\VignetteEngine{%s}", engine), "---", "", ...
  )
}

sweave <- function(...) {
  start <- c("%\\VignetteIndexEntry{A}", "\\documentclass{absent}", "\\begin{document}")
  c(start, ..., "\\end{document}")
}

# Installs documents as a build would have left them. Returns the library and the source.
install_vignettes <- function(documents, files = list(), ...) {
  in_folder <- function(folder) stats::setNames(documents, file.path(folder, names(documents)))
  source <- write_package(
    "cases",
    code = c("twice <- function(x) 2 * x", "has_feature <- function() FALSE"),
    fields = list(Suggests = "absentOne, knitr", VignetteBuilder = "knitr"),
    files = c(in_folder("inst/doc"), files)
  )
  lib <- install_sources(source)
  write_files(source, in_folder("vignettes"))
  index <- data.frame(File = names(documents), R = "")
  saveRDS(index, file.path(lib, "cases", "Meta", "vignette.rds"))
  list(lib = lib, source = source)
}

# `cases` gives documents, by their files, under the reason that each must get.
expect_vignette_reasons <- function(cases) {
  documents <- unlist(unname(cases), recursive = FALSE)
  oq <- record("cases", install_vignettes(documents)$lib, types = "vignettes")
  expected <- stats::setNames(rep(names(cases), lengths(cases)), sub("[.].*", "", names(documents)))
  expect_equal(by_unit(oq, "reason")[names(expected)], expected)
  invisible(oq)
}

tripwire <- "stop('never meant to run')"
use <- "cases::twice(1)"

test_that("R Markdown runs as in a build, and passes only if it used the package", {
  skip_if_not(rmarkdown::pandoc_available())
  oq <- expect_vignette_reasons(list(
    completed = list(
      inline.Rmd = markdown("It is `r cases::twice(21)`."),
      empty_chunk.Rmd = markdown(chunk("ref.label = 'none'"), chunk("", use)),
      shows_error.Rmd = markdown(chunk("error = TRUE", "stop('shown')"), chunk("", use)),
      indexed.Rmd = markdown(chunk("eval = -2", use, tripwire)),
      parameters.Rmd = markdown(chunk("", "cases::twice(params$n)"), yaml = "params: {n: 1}"),
      no_latex.Rmd = markdown(chunk("", use), yaml = c("output: pdf_document", "documentclass: no"))
    ),
    partial = list(
      referred.Rmd = markdown(chunk("label = 'a', eval = FALSE", use), chunk("ref.label = 'a'")),
      asks.Rmd = markdown(chunk("", use, "if (interactive()) stop()"))
    ),
    guard = list(
      exits.Rmd = markdown(chunk("", "knitr::knit_exit()"), chunk("", tripwire)),
      own_probe.Rmd = markdown(chunk("eval = cases::has_feature()", tripwire)),
      flag.Rmd = markdown(
        chunk("include = FALSE", "run <- cases::has_feature()"), chunk("eval = run", tripwire)
      ),
      all_off.Rmd = markdown(
        chunk("", "knitr::opts_chunk$set(eval = cases::has_feature())"), chunk("", tripwire)
      )
    ),
    dontrun = list(piped.Rmd = markdown(chunk("", "#| eval = FALSE", tripwire))),
    package_unused = list(set_up.Rmd = markdown(chunk("", "library(cases)", "plot(1)"))),
    no_code = list(prose.Rmd = markdown("Only words.")),
    missing_suggests = list(
      optional.Rmd = markdown(chunk("eval = requireNamespace('absentOne')", tripwire)),
      needs.Rmd = markdown(chunk("", "require(absentOne)"), chunk("", "its_function()")),
      styled.Rmd = markdown(chunk("", use), yaml = "output: absentOne::style"),
      engine.Rmd = markdown(chunk("", use), engine = "absentOne::engine")
    ),
    not_reached = list(unregistered.Rmd = markdown(chunk("", use), engine = "knitr::none")),
    error = list(unpurled.Rmd = markdown(chunk("", use), chunk("purl = FALSE", "stop('a defect')")))
  ))
  expect_match(oq_log(oq, "cases", "inline"), "It is 42.", all = FALSE)
  expect_match(by_unit(oq, "message")[["unpurled"]], "a defect")
  expect_match(by_unit(oq, "message")[["flag"]], "`run` was false")
  expect_match(by_unit(oq, "message")[["engine"]], "needs absentOne")
})

test_that("Sweave runs without LaTeX, and its errors keep their cause", {
  code <- function(options, ...) c(sprintf("<<%s>>=", options), ..., "@")
  oq <- expect_vignette_reasons(list(
    completed = list(figure.Rnw = sweave(code("fig=TRUE", "plot(cases::twice(1))"))),
    dontrun = list(off.Rnw = sweave("\\SweaveOpts{eval=FALSE}", code("", tripwire))),
    package_unused = list(other.Rnw = sweave(code("", "try(stop('caught'))"))),
    missing_suggests = list(needs.Rnw = sweave(code("", "absentOne::f()"))),
    error = list(wrong.Rnw = sweave(code("", use, "stop('a defect')")))
  ))
  expect_equal(by_unit(oq, "message")[["wrong"]], "Error: a defect")
})

test_that("Quarto runs its own process, whose use of the package counts", {
  skip_if_not_installed("quarto")
  skip_if(is.null(quarto::quarto_path()))
  quarto <- function(...) markdown(..., engine = "quarto::html")
  oq <- expect_vignette_reasons(list(
    completed = list(used.qmd = quarto(chunk("", use))),
    package_unused = list(off.qmd = quarto(chunk("", tripwire), yaml = "execute: {eval: false}")),
    error = list(wrong.qmd = quarto(chunk("", use, "stop('a defect')")))
  ))
  expect_match(by_unit(oq, "message")[["wrong"]], "a defect")
})

test_that("a vignette has the files of its source, and is not blamed for lacking them", {
  skip_if_not(rmarkdown::pandoc_available())
  reads <- function(file) markdown(chunk("", sprintf("cases::twice(scan('%s'))", file)))
  installed <- install_vignettes(
    list(
      above.Rmd = reads("../inst/extdata/x.txt"), beside.Rmd = reads("x.txt"),
      child.Rmd = markdown(chunk("child = 'part.Rmd'")), lost.Rmd = reads("nowhere.txt")
    ),
    list("inst/extdata/x.txt" = "1")
  )
  beside <- list(x.txt = "1", part.Rmd = chunk("", use))
  write_files(file.path(installed$source, "vignettes"), beside)
  reasons <- function(...) record("cases", installed$lib, types = "vignettes", ...)$details$reason
  expect_equal(reasons(), rep("not_reached", 4L))

  tarball <- tempfile(fileext = ".tar.gz")
  withr::with_dir(dirname(installed$source), utils::tar(tarball, "cases", "gzip"))
  expect_equal(reasons(sources = tarball), c(rep("completed", 3L), "error"))
  oq <- record("cases", installed$lib, types = "vignettes", sources = installed$source)
  expect_equal(oq$suites$origin, "source")
  expect_text(source_here(replay_of(oq, "cases", "above")$dir), "outcome recurs")
})

test_that("real vignettes run, and a package without any has a row that says so", {
  skip_if_not(file.exists(system.file("doc", "longintro.Rnw", package = "rpart")))
  oq <- record(c("rpart", "splines"), types = "vignettes")
  expect_equal(oq$results$unit, c("longintro", "usercode", "(none)"))
  expect_equal(oq$results$status, c("pass", "pass", "skip"))
})
