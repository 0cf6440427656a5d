# Compares valpack's verdicts with the findings of R CMD check's way. It fails if a row is left that
# neither a rule nor judgements.csv settles, or if a process was left behind.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "common.R"))

# Whether each error names a package that is declared and that R cannot find.
lacks_suggestion <- function(row, errors) {
  declared <- unlist(utils::packageDescription(row$package)[c("Suggests", "Enhances")])
  declared <- trimws(sub("[(].*", "", unlist(strsplit(as.character(declared), ","))))
  absent <- Filter(function(package) !nzchar(system.file(package = package)), declared)
  names_one <- function(words) any(sub("[.]$", "", words) %in% absent)
  all(vapply(strsplit(errors, "[^[:alnum:].]+"), names_one, NA))
}

# Whether valpack's message quotes the start of an error's text. Temporary files' names differ.
quotes_error <- function(row, errors) {
  bare <- function(text) gsub("/tmp/\\S*|[^[:alpha:]]", "", iconv(text, "UTF-8", "ASCII", sub = ""))
  place <- "(?s)^('.*?'( \\(line \\d+\\))?: )?(Error( in .*?)?: )?"
  text <- sub(place, "", row$message, perl = TRUE)
  any(grepl(substr(bare(sub("\n.*", "", text)), 1L, 40L), bare(errors), fixed = TRUE))
}

agrees <- function(row, found) {
  is_error <- found$outcome == "error"
  is_lack <- is_error && lacks_suggestion(row, found$errors)
  switch(row$status,
    pass = found$outcome == "ran" || is_lack && row$reason == "partial" && found$passed,
    fail = is_error && !is_lack && quotes_error(row, found$errors),
    # R CMD check's way does not see whether code that ran has used its package.
    skip = found$outcome == "empty" || is_lack && row$reason == "missing_suggests" ||
      found$outcome == "ran" && row$reason == "package_unused",
    harness = row$reason == "quit" && found$outcome == "quit"
  )
}

# Rows that were not chosen, but ran along with one, only must not be contradicted.
agrees_roughly <- function(row, found) {
  agrees(row, found) || found$outcome == "unclear" ||
    found$outcome == "error" && row$reason == "missing_suggests"
}

rows <- recorded_rows()
rows$outcome <- rows$errors <- rows$settled_by <- NA_character_
for (batch in split(seq_len(nrow(rows)), paste(rows$package, rows$type))) {
  file <- findings_file(rows$package[[batch[[1L]]]], rows$type[[batch[[1L]]]])
  findings <- if (file.exists(file)) readRDS(file)
  for (at in batch[rows$chosen[batch] | rows$unit[batch] %in% names(findings)]) {
    found <- findings[[rows$unit[[at]]]]
    rule <- if (rows$chosen[[at]]) agrees else agrees_roughly
    rows$outcome[[at]] <- found$outcome
    rows$errors[[at]] <- paste(found$errors, collapse = "\n")
    rows$settled_by[[at]] <- if (rule(rows[at, ], found)) "rule" else "nothing"
  }
}

# A judgement holds only for the verdict and the finding that it was made on.
key <- function(rows) do.call(paste, rows[c("package", "type", "unit", "reason", "outcome")])
judged <- key(rows) %in% key(utils::read.csv(file.path(here, "judgements.csv")))
rows$settled_by[judged & rows$settled_by %in% "nothing"] <- "judgement"

columns <- c("package", "type", "unit", "status", "reason", "chosen", "outcome", "settled_by")
utils::write.csv(rows[c(columns, "message", "errors")], output("rows.csv"), row.names = FALSE)

show <- function(title, value) {
  cat("\n", title, "\n", sep = "")
  print(value)
}
show("Packages", tapply(rows$package, rows$type, function(names) length(unique(names))))
show("Verdicts", stats::addmargins(table(paste(rows$status, rows$reason), rows$type, dnn = NULL)))
show("Chosen rows, settled by", with(rows[rows$chosen, ], table(status, settled_by, dnn = NULL)))
show("Other rows that ran, settled by", c(table(rows$settled_by[!rows$chosen])))
left_behind <- readLines(output("left-behind.txt"))
show("Processes left behind", length(left_behind))
open <- rows[rows$settled_by %in% "nothing", c("package", "unit", "reason", "outcome")]
if (nrow(open)) show(paste("Not settled; see", output("rows.csv")), open)
quit(status = as.integer(nrow(open) + length(left_behind) > 0L))
