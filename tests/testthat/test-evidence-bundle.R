verify <- function(...) suppressMessages(oq_verify(...))

reseal <- function(path) {
  files <- setdiff(list.files(path, recursive = TRUE), "SHA256SUMS")
  sums <- paste0(cli::hash_file_sha256(file.path(path, files)), "  ", files)
  writeLines(sums, file.path(path, "SHA256SUMS"))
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
  edit <- function(name) {
    file <- file.path(path, name)
    writeLines(gsub("\"fail\"", "\"pass\"", readLines(file, warn = FALSE)), file)
    reseal(path)
  }
  edit("report.html")
  expect_error(verify(path, digest), "not the one given")
  edit("results.csv")
  expect_error(verify(path), "disagrees with journal.jsonl: results.csv")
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
