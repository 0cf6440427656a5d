render_template <- function(format, ...) {
  draft <- file.path(withr::local_tempdir(.local_envir = parent.frame()), "report.Rmd")
  rmarkdown::draft(draft, "qualification", "valpack", edit = FALSE)
  env <- new.env(parent = globalenv())
  rmarkdown::render(draft, format, params = list(...), envir = env, quiet = TRUE)
}

as_plain_text <- function(file) {
  text <- system2(rmarkdown::pandoc_exec(), c("-t plain --wrap=none", shQuote(file)), stdout = TRUE)
  paste(text, collapse = "\n")
}

test_that("the template knits to HTML and Word, and a package's text stays text", {
  skip_if_not(rmarkdown::pandoc_available())
  bundle <- bundle_of(mixed_record())
  for (format in c("html_document", "word_document")) {
    text <- as_plain_text(render_template(format, record = bundle, previous = bundle))
    expect_match(text, "Not qualified: 1 failure", fixed = TRUE)
    expect_match(text, hostile_text, fixed = TRUE)
    expect_match(text, "No unit changed", fixed = TRUE)
  }
})

test_that("the template runs packages itself, without clutter", {
  skip_if_not(rmarkdown::pandoc_available())
  text <- as_plain_text(render_template("html_document", packages = "whisker"))
  expect_match(text, "Qualified. 4 of 9 units")
  expect_no_match(text, "Running examples")
})

test_that("in LaTeX, a package's text holds no command and no unknown character", {
  skip_if_not(rmarkdown::pandoc_available())
  tex <- render_template("latex_document", record = mixed_record()$session$dir)
  tex <- paste(readLines(tex), collapse = " ")
  expect_match(tex, "\\textbackslash end\\{verbatim\\}", fixed = TRUE)
  expect_match(tex, "U+2716", fixed = TRUE)
})

test_that("a record plots, summarises and converts", {
  oq <- mixed_record()
  expect_identical(as.data.frame(oq), as.data.frame(oq$results))
  expect_output(print(summary(oq)), "Not qualified: 1 failure.*sound")
  file <- tempfile()
  withr::with_pdf(file, plot(oq, most = 1), compress = FALSE, useKerning = FALSE)
  drawn <- readLines(file, warn = FALSE, skipNul = TRUE)
  expect_match(drawn, "(mixed)", fixed = TRUE, useBytes = TRUE, all = FALSE)
  expect_match(drawn, "in 1 of 2 packages", fixed = TRUE, useBytes = TRUE, all = FALSE)
})

test_that("the sections render in Quarto, where a package's text stays text too", {
  skip_if_not(has_programs("quarto", "pandoc"))
  chunk <- c(
    "```{r}", "#| echo: false", "#| valpack.detail: full",
    sprintf("valpack::oq_read(%s)", deparse(bundle_of(mixed_record()))), "```"
  )
  folder <- write_files(tempfile(), list(report.qmd = chunk))
  env <- c("current", R_TESTS = "", QUARTO_R = R.home("bin"), XDG_CACHE_HOME = tempfile())
  processx::run("quarto", c("render", "report.qmd", "--to", "docx"), wd = folder, env = env)
  text <- text_of_document(file.path(folder, "report.docx"))
  expect_match(text, "Not qualified: 1 failure.*All units")
  expect_match(text, hostile_text, fixed = TRUE)
})

test_that("a record whose folder is gone knits its conclusion", {
  oq <- record("whisker", dir = tempfile())
  unlink(oq$session$dir, recursive = TRUE)
  expect_match(knitr::knit_print(oq), "Qualified.*folder is gone.*whisker")
})
