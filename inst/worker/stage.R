# Tests and vignettes run in a copy of their folder. The stage is the clean copy that a listing
# makes, and each lane works in its own copy of that.

stage_folder <- function(batch) file.path(batch$folder, "stage")

# Adds what is in `from`, if that exists, and makes it writable. Files that are there already stay.
copy_into <- function(to, from) {
  dir.create(to, recursive = TRUE)
  files <- list.files(from, all.files = TRUE, recursive = TRUE, include.dirs = TRUE)
  is_folder <- dir.exists(file.path(from, files))
  for (folder in files[is_folder]) dir.create(file.path(to, folder))
  files <- files[!is_folder & file.exists(file.path(from, files))]
  files <- files[!file.exists(file.path(to, files))]
  copied <- file.copy(file.path(from, files), file.path(to, files))
  if (!all(copied)) stop("cannot copy ", file.path(from, files[!copied][[1L]]))
  Sys.chmod(file.path(to, files), file.mode(file.path(to, files)) | "600", use_umask = FALSE)
}

enter_copy_of_stage <- function(batch, name) {
  the$work <- file.path(the$work, name)
  if (!dir.exists(the$work)) copy_into(the$work, stage_folder(batch))
  setwd(the$work)
}

start_script <- function(unit) {
  setwd(the$work)
  run_at_top_level(unit)
}

# One UTF-8 string.
read_code <- function(file, batch) {
  lines <- readLines(file, skipNul = TRUE)
  if (!all(validUTF8(lines))) lines <- iconv(lines, batch$encoding, "UTF-8", sub = "byte")
  Encoding(lines) <- "UTF-8"
  paste(lines, collapse = "\n")
}
