verify <- function(...) suppressMessages(oq_verify(...))

reseal <- function(path) {
  files <- setdiff(list.files(path, recursive = TRUE), "SHA256SUMS")
  sums <- paste0(cli::hash_file_sha256(file.path(path, files)), "  ", files)
  writeLines(sums, file.path(path, "SHA256SUMS"))
}

edit_and_reseal <- function(path, name, old, new) {
  file <- file.path(path, name)
  text <- readChar(file, file.size(file), useBytes = TRUE)
  writeBin(charToRaw(gsub(old, new, text, fixed = TRUE, useBytes = TRUE)), file)
  reseal(path)
}

test_that("a bundle holds the record, and sha256sum accepts it", {
  oq <- mixed_record()
  path <- tempfile()
  said <- capture_messages(digest <- oq_bundle(oq, path))
  expect_match(said, digest, all = FALSE)
  expect_equal(digest, cli::hash_file_sha256(file.path(path, "SHA256SUMS")))
  expect_equal(verify(path, toupper(digest)), digest)

  expect_identical(oq_read(path)$results, oq$results)
  expect_equal(jsonlite::fromJSON(file.path(path, "results.json"))$message, oq$results$message)
  expect_equal(utils::read.csv(file.path(path, "results.csv"))$message, oq$results$message)
  failure <- xml2::xml_find_all(xml2::read_xml(file.path(path, "junit.xml")), "//failure")
  expect_equal(xml2::xml_text(failure), paste("Error:", hostile_text))
  skip_if(Sys.which("sha256sum") == "")
  expect_equal(withr::with_dir(path, system2("sha256sum", "--quiet -c SHA256SUMS")), 0L)
})

test_that("every changed, missing or added file is named", {
  withr::local_seed(1)
  path <- bundle_of(mixed_record())
  for (name in list.files(path, recursive = TRUE)) {
    file <- file.path(path, name)
    whole <- bytes <- readBin(file, "raw", file.size(file))
    at <- sample(length(bytes), 1L)
    bytes[at] <- xor(bytes[at], as.raw(1L))
    writeBin(bytes, file)
    expect_error(verify(path), name, fixed = TRUE, class = "valpack_error_verify")
    writeBin(whole, file)
  }
  unlink(file.path(path, "junit.xml"))
  file.create(file.path(path, "logs", ".{extra}"))
  expect_error(verify(path), "missing: junit.xml.*added: logs/.\\{extra\\}")
  expect_error(oq_read(path), class = "valpack_error_verify")
})

test_that("sealing an edit anew is caught by the journal, or by the digest", {
  path <- bundle_of(mixed_record())
  digest <- verify(path)
  edit <- function(name) edit_and_reseal(path, name, "\"fail\"", "\"pass\"")
  edit_and_reseal(path, "report.html", ">fail<", ">pass<")
  expect_error(verify(path, digest), "not the one given")
  edit("results.csv")
  expect_error(verify(path), "disagrees with journal.jsonl: results.csv")
})

test_that("a bundle keeps its log, and its conclusion cannot be edited apart from that", {
  log <- transform(known_failure, CAPA = "<b>17")
  again <- oq_read(bundle_of(oq_read(bundle_of(mixed_record(), log))))
  expect_equal(oq_deviations(again)$CAPA, "<b>17")
  expect_match(knitr::knit_print(again), "CAPA: &#60;b&#62;17", fixed = TRUE)
  page <- xml2::read_html(file.path(again$session$dir, "report.html"))
  expect_match(xml2::xml_text(xml2::xml_find_all(page, "//*[@id='deviations']")), "CAPA.*<b>17")
  expect_equal(conclude(again, log[0, ])$outcome, "failures")

  edits <- list(
    c("bundle.json", "Not qualified: 1 failure", "Qualified"),
    c("bundle.json", "\"format\": 2", "\"format\": 1"),
    c("report.html", "<h2>Not qualified: 1 failure", "<h2>Qualified"),
    c("junit.xml", "failures=\"1\"", "failures=\"0\""),
    c("deviations.csv", "mixed", "other")
  )
  for (edit in edits) {
    path <- bundle_of(mixed_record())
    edit_and_reseal(path, edit[[1]], edit[[2]], edit[[3]])
    expect_error(verify(path), paste("disagrees with journal.jsonl:", edit[[1]]))
  }
  path <- bundle_of(mixed_record(), log)
  edit_and_reseal(path, "accepted.json", "QA", "Someone else")
  expect_error(verify(path), "disagrees")
})

test_that("what valpack 0.1.0 wrote opens whole, with the conclusion that was filed", {
  released <- withr::local_tempdir()
  # Packed, or R CMD build would drop the logs: it leaves out every folder named "old".
  utils::untar(test_path("fixtures", "released-0.1.0.tar.gz"), exdir = released)
  path <- file.path(released, "bundle")
  expect_equal(verify(path), cli::hash_file_sha256(file.path(path, "SHA256SUMS")))
  filed <- oq_read(path)
  run <- oq_read(file.path(released, "run"))
  expect_equal(filed$results$status, c("pass", "fail"))
  expect_equal(run$results, filed$results)
  expect_match(oq_log(run, "old", "b"), "known", all = FALSE)

  expect_equal(attr(summary(filed), "outcome"), "qualified")
  expect_output(print(filed), "Qualified, with 1 accepted exception.*rules give \"Incomplete")
  log <- oq_deviations(filed)
  expect_equal(paste(log$unit, log$by), c("(topics left out) ", "b QA"))
  expect_equal(conclude(oq_read(bundle_of(run, signed(log))))$outcome, "qualified")

  edit_and_reseal(path, "bundle.json", "\"used\"", "\"unused\"")
  expect_error(verify(path), "disagrees with journal.jsonl: bundle.json")
})

test_that("a bundle is written whole or not at all, and never over other files", {
  parent <- withr::local_tempdir()
  path <- write_files(file.path(parent, "taken"), list(mine.txt = "mine"))
  expect_error(oq_bundle(mixed_record(), path), class = "valpack_error_occupied")

  oq <- record("whisker", max_topics = 3)
  edited <- oq
  edited$results$status <- "pass"
  expect_error(oq_bundle(edited, file.path(parent, "new")), "differs from the journal")
  unlink(oq$details$log[[3]])
  expect_error(oq_bundle(oq, file.path(parent, "new")), class = "valpack_error_read")
  expect_equal(dir(parent, all.files = TRUE, recursive = TRUE), "taken/mine.txt")
})

test_that("a spreadsheet takes no cell for a formula", {
  oq <- record_tests(list("testthat/test-a.R" = "test_that('=cmd', { skip('@SUM(1)') })"))
  cases <- utils::read.csv(file.path(bundle_of(oq), "cases.csv"))
  expect_equal(c(cases$case, cases$message), c("'=cmd", "'@SUM(1)"))
})

test_that("an empty disk takes a bundle, and Windows' line ends in the seal do no harm", {
  disk <- withr::local_tempdir()
  dir.create(file.path(disk, "lost+found"))
  digest <- suppressMessages(oq_bundle(mixed_record(), disk))
  sums <- file.path(disk, "SHA256SUMS")
  writeLines(readLines(sums), sums, sep = "\r\n")
  expect_equal(verify(disk, digest), digest)
})

test_that("a file that is past its limit is refused by name", {
  path <- bundle_of(mixed_record())
  file <- file(file.path(path, "SHA256SUMS"), "r+b")
  seek(file, 2^30, rw = "write")
  writeBin(raw(1L), file)
  close(file)
  expect_error(verify(path), "SHA256SUMS' is larger than 256", class = "valpack_error_too_large")
})
