# Writes a replay project's folder: completely, or not at all.

manifest_file <- "insider_manifest.rds"
replay_format <- 1L

check_output_dir <- function(path, overwrite) {
  path <- absolute_path(check_string(if (!missing(path)) path, "output_dir"))
  if (file.exists(path) && !dir.exists(path)) {
    abort("{.arg output_dir} must be a folder, but {.path {path}} is a file.", "occupied")
  }
  if (!overwrite && length(dir(path, all.files = TRUE, no.. = TRUE))) {
    abort(
      c(
        "{.path {path}} is not empty.",
        i = "Choose another folder, or replace the project's files with {.code overwrite = TRUE}."
      ),
      "occupied"
    )
  }
  existing <- path
  while (!file.exists(existing)) existing <- dirname(existing)
  if (!dir.exists(existing) || file.access(existing, 2L) != 0L) {
    abort("Cannot write to {.path {existing}}.", "write")
  }
  normalizePath(path, mustWork = FALSE)
}

# `fill(stage)` writes the files into an empty folder. They then move into `dir`. Returns its path.
write_project <- function(dir, overwrite, fill) {
  check_output_dir(dir, overwrite)
  undo <- list()
  on.exit(suspendInterrupts(for (step in rev(undo)) step()))
  make_folder <- function(path) {
    if (dir.exists(path)) return()
    make_folder(dirname(path))
    dir.create(path)
    undo[[length(undo) + 1L]] <<- function() file.remove(path)
  }
  move <- function(from, to) {
    make_folder(dirname(to))
    file.rename(from, to)
    undo[[length(undo) + 1L]] <<- function() file.rename(to, from)
  }
  fail <- function(problem) {
    abort("Cannot write the project in {.path {dir}}.", "write", parent = problem)
  }
  # R reports a full disk or a failed move with a warning.
  tryCatch(warning = fail, error = fail, {
    make_folder(dir)
    work <- tempfile(".valpack-", dir)
    undo <- c(undo, function() unlink(work, recursive = TRUE, expand = FALSE))
    stage <- file.path(work, "new")
    dir.create(stage, recursive = TRUE)
    fill(stage)
    files <- list.files(stage, recursive = TRUE, all.files = TRUE)
    folders <- list.dirs(stage, full.names = FALSE)[-1L]
    for (file in replaced_files(dir, files)) move(file.path(dir, file), tempfile("old", work))
    for (folder in folders) make_folder(file.path(dir, folder))
    for (file in files) move(file.path(stage, file), file.path(dir, file))
  })
  undo <- list(function() unlink(work, recursive = TRUE, expand = FALSE))
  normalizePath(dir)
}

# Those that are written anew, and the data of an earlier project, if that is still as it was.
replaced_files <- function(dir, files) {
  is_folder <- dir.exists(file.path(dir, files))
  if (any(is_folder)) stop("the folder ", files[is_folder][[1L]], " is in the way", call. = FALSE)
  earlier <- tryCatch(
    as.list(suppressWarnings(readRDS(file.path(dir, manifest_file)))$checksums),
    error = function(error) NULL
  )
  present <- list.files(dir, recursive = TRUE, all.files = TRUE)
  stale <- intersect(names(earlier), present)
  stale <- stale[mapply(identical, checksums(dir, stale), earlier[stale]) %in% TRUE]
  union(intersect(files, present), stale)
}

# MD5 is the one digest that every version of plain R has.
checksums <- function(dir, files) rlang::set_names(tools::md5sum(file.path(dir, files)), files)

write_file <- function(content, dir, file) {
  if (is.character(content)) content <- charToRaw(paste0(as_utf8(content), "\n", collapse = ""))
  dir.create(dirname(file.path(dir, file)), showWarnings = FALSE, recursive = TRUE)
  writeBin(content, file.path(dir, file))
}
