# Debian compresses the larger files of a suite. Scripts would then go unrun, and tests would miss
# their data. A suite may also hold files that its authors compressed, and those have to stay.

unpack_gzipped <- function(stage) {
  files <- list.files(stage, recursive = TRUE, full.names = TRUE)
  files <- files[validUTF8(files)]
  packed <- files[endsWith(files, ".gz") & !sub("[.]gz$", "", files) %in% files]
  is_code <- grepl("([.]([rR]|Rin|Rout[.]save)|/_snaps/.*[.]md)[.]gz$", packed)
  is_wanted <- is_code | vapply(packed, has_debian_header, NA)
  for (file in packed[is_wanted]) system2("gzip", c("-dk", shQuote(file)))
  packed <- packed[is_wanted & file.exists(sub("[.]gz$", "", packed))]

  # A test that reads every file of a folder must not find the compressed ones too.
  scripts <- list.files(stage, "[.]([rR]|Rin)$", recursive = TRUE, full.names = TRUE)
  code <- if (length(packed)) unlist(lapply(scripts, readLines, skipNul = TRUE))
  if (any(grepl("gz[$]?[\"']", code, useBytes = TRUE))) {
    is_named <- function(file) any(grepl(basename(file), code, fixed = TRUE, useBytes = TRUE))
    packed <- Filter(Negate(is_named), grep("[.][rR][.]gz$", packed, value = TRUE))
  }
  unlink(packed, expand = FALSE)
}

# That of `gzip -9n`: no name, no time, and the best compression.
has_debian_header <- function(file) {
  identical(readBin(file, "raw", 9L), as.raw(c(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 2)))
}
