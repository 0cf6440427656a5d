awkward <- c(
  html = "</td></table><script>alert(1)</script> &amp; <!-- x",
  word = "</w:t></w:r><w:p/> ]]> {size} \"quoted\" 'single'",
  typst = "#panic(\"x\") \\\" *bold* _it_ $x$ @ref <label> // /* ] ) -- ... ~ \\u{41}",
  scripts = "\u041f\u0440\u0438\u0432\u0435\u0442 \u03b1\u03b2\u03b3 \u8a66\u9a13 ge\u00e4ndert",
  long = paste(sprintf("%04dz", 1:1000), collapse = "")
)

awkward_bundle <- local({
  bundle <- NULL
  function() {
    if (!is.null(bundle)) return(bundle)
    raisers <- sprintf("%s <- function() stop(%s)", names(awkward), vapply(awkward, deparse1, ""))
    examples <- c(as.list(paste0(names(awkward), "()")), list("twice(1)"))
    names(examples) <- paste0("topic_", c(names(awkward), "fine"))
    code <- c(raisers, "twice <- function(x) 2 * x")
    bundle <<- bundle_of(record("cases", install_package("cases", examples, code)))
  }
})

# A page breaks lines anywhere, and has its head, its foot and the table's header between them.
unspaced <- function(text) {
  furniture <- "Page\\d+of\\d+\f?|Study<1>#\"&Run[-0-9a-f]{20}|UnitStatusReasonMessage"
  gsub(furniture, "", gsub("[[:space:]]", "", text))
}

for (format in c("html", "docx", "pdf")) {
  test_that(paste("every unit, the digest and awkward messages can be read back from", format), {
    skip_if_not(has_programs(switch(format, docx = "pandoc", pdf = c("typst", "pdftotext"), "R")))
    bundle <- awkward_bundle()
    file <- document_of(bundle, format, title = "Study <1> #\"&")
    text <- unspaced(text_of_document(file))
    appendix <- sub(".*Allunits", "", text)
    units <- oq_read(bundle)$results$unit
    for (piece in c(units, unspaced(awkward))) expect_match(appendix, piece, fixed = TRUE)
    expect_match(text, cli::hash_file_sha256(file.path(bundle, "SHA256SUMS")), fixed = TRUE)
    expect_match(text, "Notqualified:5failures", fixed = TRUE)
  })
}

test_that("a PDF is PDF/A, with the run and the count of pages on each", {
  skip_if_not(has_programs("typst", "pdftotext"))
  logo <- tempfile(fileext = ".png")
  withr::with_png(logo, graphics::plot.new())
  file <- document_of(bundle_of(mixed_record()), "pdf", number = "VAL-7", logo = logo)
  expect_length(grepRaw("pdfaid:part>2", readBin(file, "raw", 1e8)), 1L)
  pages <- strsplit(text_of_document(file), "\f")[[1L]]
  expect_match(pages, "Operational qualification VAL-7 . Run [0-9]{8}-")
  expect_equal(
    regmatches(pages, regexpr("Page \\d+ of \\d+", pages)),
    sprintf("Page %d of %d", seq_along(pages), length(pages))
  )
  expect_match(pages[[1L]], "Not qualified: 1 failure.*Approvals")
  expect_match(pages[[2L]], "Contents")
})

test_that("Quarto's Typst will do, and without either the error says what to get", {
  bundle <- bundle_of(mixed_record())
  quarto <- Sys.which("quarto")
  folders <- strsplit(Sys.getenv("PATH"), ":")[[1L]]
  is_free <- !file.exists(file.path(folders, "typst")) & !file.exists(file.path(folders, "quarto"))
  withr::local_envvar(
    PATH = paste(folders[is_free], collapse = ":"), QUARTO_PATH = "", RSTUDIO_PANDOC = ""
  )
  expect_error(document_of(bundle, "pdf"), "Install Quarto", class = "valpack_error_program")
  skip_if(quarto == "")
  withr::local_envvar(QUARTO_PATH = quarto)
  expect_equal(readChar(suppressWarnings(document_of(bundle, "pdf")), 4L, TRUE), "%PDF")
})

test_that("a Word file has heading styles, contents, repeating headers and page numbers", {
  file <- document_of(bundle_of(mixed_record()), "docx", organisation = "R & D")
  found <- function(part, path) xml2::xml_text(xml2::xml_find_all(part_of_docx(file, part), path))
  styled <- function(style) found("document", sprintf("//w:p[w:pPr/w:pStyle/@w:val='%s']", style))
  expect_equal(styled("Heading1")[c(1L, 3L)], c("1. Scope and plan", "3. Deviations"))
  expect_length(styled("TOC1"), length(styled("Heading1")))
  expect_equal(found("styles", "//w:style[@w:styleId='Heading1']/w:name/@w:val"), "heading 1")
  expect_true("UnitStatusReasonMessage" %in% found("document", "//w:tr[w:trPr/w:tblHeader]"))
  expect_equal(trimws(found("footer", "//w:instrText")), c("PAGE", "NUMPAGES"))
  expect_match(found("header", "//w:p"), "^Operational qualificationRun ")
  expect_equal(styled("Normal")[[1L]], "R & D")
})

test_that("a run gives a draft, a summary says what it lacks, and a changed bundle gives nothing", {
  oq <- mixed_record()
  draft <- text_of_document(document_of(oq, "html", detail = "summary"))
  expect_match(draft, "DRAFT.*This is a summary")
  expect_no_match(draft, "All units")
  bundle <- bundle_of(oq)
  expect_no_match(text_of_document(file <- document_of(bundle, "html")), "DRAFT")
  expect_match(text_of_document(document_of(bundle, "html", accepted = known_failure)), "DRAFT")

  links <- xml2::xml_attr(xml2::xml_find_all(xml2::read_html(file), "//*[@id='units']//a"), "href")
  expect_equal(file.exists(file.path(dirname(file), links)), rep(TRUE, 3L))
  expect_error(oq_document(bundle, file), class = "valpack_error_occupied")
  expect_error(oq_document(bundle, file.path(bundle, "a.html")), "would break the seal")
  expect_error(document_of(bundle, "doc"), "a .docx, .pdf or .html")
  cat("\n", file = file.path(bundle, "results.csv"), append = TRUE)
  expect_error(document_of(bundle, "docx"), "changed: results.csv")
})

test_that("the study's document has the plan's cover, and links each requirement to its units", {
  page <- xml2::read_html(file.path(bundle_of(study_record()), "report.html"))
  nodes <- function(path) xml2::xml_find_all(page, path)
  expect_match(xml2::xml_text(nodes("//*[@id='front']")), "VAL-101.*reviewed.*approved")
  link <- nodes("//*[@id='requirements']//tr[contains(., 'survival::coxph')]//a")[[1L]]
  row <- nodes(sprintf("//tr[@id='%s']/td", substring(xml2::xml_attr(link, "href"), 2L)))
  expect_equal(xml2::xml_text(link), "survival/reference/cox.R")
  expect_equal(xml2::xml_text(row)[1:2], c("cox.R", "pass"))
  expect_match(xml2::xml_text(nodes("//*[@id='met']")), "Source: .*Digits that agree: 1")
})
