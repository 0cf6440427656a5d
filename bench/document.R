# The time and the memory for a document, each in a process of its own. The peak is that of the
# largest process, which for a PDF is Typst.

source("bench/measure.R")
source("bench/synthetic.R")

write_one <- function(bundle, format) {
  code <- sprintf("valpack::oq_document('%s', tempfile(fileext = '.%s'))", bundle, format)
  said <- system2("/usr/bin/time", c("-f %e:%M Rscript -e", shQuote(code)), TRUE, TRUE)
  stopifnot(is.null(attr(said, "status")))
  figures <- as.double(strsplit(said[[length(said)]], ":")[[1L]])
  sprintf("%s %5.1f s, %4.0f MB", format, figures[[1L]], figures[[2L]] / 1024)
}

lib <- synthetic_library(50L, 500L)
for (packages in c(12L, 25L, 50L)) {
  bundle <- tempfile()
  oq <- record(dir(lib)[seq_len(packages)], lib.loc = lib)
  suppressMessages(valpack::oq_bundle(oq, bundle))
  figures <- vapply(c("html", "docx", "pdf"), write_one, "", bundle = bundle)
  cat(sprintf("%6d units: %s\n", nrow(oq$results), paste(figures, collapse = " | ")))
}
