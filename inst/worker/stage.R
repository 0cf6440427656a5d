# Tests and vignettes run in a copy of their folder. The stage is the clean copy that a listing
# makes, and each lane works in its own copy of that.

stage_folder <- function(batch) file.path(batch$folder, "stage")

# Adds what is in `from`, if that exists, and makes it writable. Files that are there already stay.
copy_into <- function(to, from) {
  dir.create(to, recursive = TRUE)
  files <- list.files(from, all.files = TRUE, recursive = TRUE, include.dirs = TRUE)
  originals <- paths_in(from, files)
  copies <- paths_in(to, files)
  is_folder <- dir.exists(originals)
  for (folder in copies[is_folder]) dir.create(folder)
  is_new <- !is_folder & file.exists(originals) & !file.exists(copies)
  copied <- file.copy(originals[is_new], copies[is_new])
  if (!all(copied)) stop("cannot copy ", originals[is_new][!copied][[1L]])
  Sys.chmod(copies[is_new], file.mode(copies[is_new]) | "600", use_umask = FALSE)
}

# file.path() refuses a name that is not UTF-8, and paste() garbles it beside one that is marked so.
paths_in <- function(folder, names) {
  Encoding(folder) <- "unknown"
  paste(folder, names, sep = "/", recycle0 = TRUE)
}

# The files of a staged folder that are to be units. One whose name is not UTF-8 gets the name that
# the record shows, such as `caf<e9>.R`.
r_files <- function(folder, pattern) {
  files <- list.files(folder)
  names <- as_utf8(files)
  is_unit <- grepl(pattern, names) & !dir.exists(paths_in(folder, files))
  is_misnamed <- is_unit & !validUTF8(files)
  file.rename(paths_in(folder, files[is_misnamed]), file.path(folder, names[is_misnamed]))
  names[is_unit][byte_order(names[is_unit])]
}

# The order of the C locale. R's radix sort refuses text that is not marked with its encoding.
byte_order <- function(names) order(as_utf8(names), method = "radix")

enter_copy_of_stage <- function(batch, name) {
  the$work <- file.path(the$work, name)
  if (!dir.exists(the$work)) copy_into(the$work, stage_folder(batch))
  setwd(the$work)
}

start_script <- function(unit) {
  setwd(the$work)
  if (!is.null(the$batch$seed)) set.seed(the$batch$seed)
  run_at_top_level(unit)
}

# One UTF-8 string.
read_code <- function(file, batch) {
  lines <- readLines(file, skipNul = TRUE)
  if (!all(validUTF8(lines))) lines <- iconv(lines, batch$encoding, "UTF-8", sub = "byte")
  Encoding(lines) <- "UTF-8"
  paste(lines, collapse = "\n")
}
