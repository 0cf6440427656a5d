# Known failures: reads the list.

accepted_columns <- c("package", "version", "type", "unit", "justification", "by")

# Returns a tibble of text with exactly `accepted_columns`.
read_accepted <- function(accepted) {
  if (is.null(accepted)) return(as_table(list(), rlang::rep_named(accepted_columns, list(""))))
  if (rlang::is_string(accepted)) accepted <- read_accepted_csv(accepted)
  if (!is.data.frame(accepted)) refuse(accepted, "accepted", "a data frame or a CSV file's path")

  names <- tolower(tidy_text(names(accepted)))
  absent <- setdiff(accepted_columns, names)
  if (length(absent)) abort("{.arg accepted} has no column {.field {absent}}.", "accepted")
  repeated <- intersect(accepted_columns, names[duplicated(names)])
  if (length(repeated)) abort("{.arg accepted} has column {.field {repeated}} twice.", "accepted")

  entries <- lapply(as.list(accepted)[match(accepted_columns, names)], tidy_text)
  entries <- tibble::new_tibble(rlang::set_names(entries, accepted_columns))
  entries$type <- tolower(entries$type)
  entries <- entries[rowSums(entries != "") > 0L, ]
  check_entries(entries)
  unique(entries)
}

tidy_text <- function(x) {
  x <- enc2utf8(as.character(x))
  x[is.na(x)] <- ""
  trimws(x, whitespace = "[\\h\\v]")
}

check_entries <- function(entries) {
  refuse_entry <- function(is_wrong, column, advice) {
    if (!any(is_wrong)) return()
    entry <- entries[which(is_wrong)[[1L]], ]
    abort(
      c(
        "Entry {which(is_wrong)[[1L]]} of {.arg accepted} ({entry$package}, {entry$unit}) has the
        {.field {column}} {.val {entry[[column]]}}.",
        i = advice
      ),
      "accepted",
      entry = entry
    )
  }
  for (column in accepted_columns) {
    refuse_entry(entries[[column]] == "", column, "Every column must be filled in.")
  }
  refuse_entry(
    !entries$type %in% evidence_types(), "type", "The types are {.val {evidence_types()}}."
  )
  refuse_entry(
    !grepl("^[0-9]+([.-][0-9]+)+$", entries$version), "version",
    "A spreadsheet may have taken it for a number or a date. Format that column as text."
  )
}

read_accepted_csv <- function(path) {
  if (!utils::file_test("-f", path)) abort("There is no file {.path {path}}.", "accepted")
  unreadable <- function(problem) {
    abort(
      c("Cannot read {.path {path}}.", i = "Save it as CSV in UTF-8, with every quote closed."),
      "accepted",
      parent = problem
    )
  }
  or_unreadable <- function(code) tryCatch(code, error = unreadable, warning = unreadable)
  lines <- or_unreadable(readLines(path, encoding = "UTF-8", warn = FALSE))
  if (!all(validUTF8(lines))) unreadable(NULL)
  lines <- sub("^\ufeff", "", lines)

  # The header shows the separator. Anything above it is a title.
  separators <- "[,;\t|]"
  is_header <- function(cells) all(c("package", "unit") %in% tolower(tidy_text(cells)))
  header <- Position(is_header, strsplit(gsub("\"", "", lines), separators))
  if (is.na(header)) {
    abort("{.path {path}} has no header with the columns {.field {accepted_columns}}.", "accepted")
  }
  lines <- lines[header:length(lines)]
  separator <- names(which.max(table(regmatches(lines, gregexpr(separators, lines))[[1L]])))
  cells <- or_unreadable(read_cells(lines, separator))
  names(cells) <- tidy_text(unlist(cells[1L, ]))
  refuse_stray_cells(cells, separator, path)
  cells[-1L, , drop = FALSE]
}

# Left to itself, read.csv() would take a row with too many cells for two rows.
read_cells <- function(lines, separator) {
  connection <- textConnection(lines, encoding = "UTF-8")
  on.exit(close(connection))
  widths <- utils::count.fields(connection, sep = separator, quote = "\"", comment.char = "")
  utils::read.csv(
    text = lines, sep = separator, header = FALSE, colClasses = "character",
    col.names = seq_len(max(widths, na.rm = TRUE)), na.strings = character(), encoding = "UTF-8"
  )
}

refuse_stray_cells <- function(cells, separator, path) {
  past_header <- seq_along(cells) > max(which(nzchar(names(cells))))
  stray <- setdiff(tidy_text(unlist(as.list(cells)[past_header])), "")
  if (!length(stray)) return()
  abort(
    c(
      "{.path {path}} has {.val {stray[[1L]]}} in a column without a name.",
      i = "Text that holds {.val {separator}} must be in double quotes."
    ),
    "accepted"
  )
}
