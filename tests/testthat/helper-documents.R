# Returns the private key. Its public half is beside it.
new_key <- function(passphrase = "") {
  key <- tempfile("key")
  processx::run("ssh-keygen", c("-q", "-t", "ed25519", "-N", passphrase, "-f", key))
  key
}

# The arguments are keys, each named for its principal.
allowed_signers <- function(..., file = tempfile()) {
  keys <- c(...)
  writeLines(paste(names(keys), vapply(paste0(keys, ".pub"), readLines, "")), file)
  file
}

sign_as <- function(path, key, meaning = "reviewed", ...) {
  suppressMessages(oq_sign(path, key, "The reviewer", meaning, ...))
}

document_of <- function(x, extension, ...) {
  suppressMessages(oq_document(x, tempfile(fileext = paste0(".", extension)), ...))
}

part_of_docx <- function(file, part) xml2::read_xml(unz(file, paste0("word/", part, ".xml")))

# As a reader that is not ours sees it.
text_of_document <- function(file) {
  switch(tools::file_ext(file),
    html = xml2::xml_text(xml2::xml_find_first(xml2::read_html(file), "//body")),
    pdf = processx::run("pdftotext", c("-raw", file, "-"), encoding = "UTF-8")$stdout,
    docx = processx::run("pandoc", c("-t", "plain", "--wrap=none", "--columns=30000", file))$stdout
  )
}

has_programs <- function(...) all(nzchar(Sys.which(c(...))))
