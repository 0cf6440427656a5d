# Makes script text from code and from text. Text stays text, whatever it holds.

# NULL if the code holds something that has no text, such as an environment.
code_text <- function(code) {
  control <- c("keepInteger", "keepNA", "niceNames", "showAttributes", "digits17")
  lines <- sub(" $", "", deparse(code, 80L, backtick = TRUE, control = control))
  text <- paste(lines, collapse = "\n")
  if (!l10n_info()[["UTF-8"]] && grepl("<U+", text, fixed = TRUE)) return(NULL)
  if (grepl("[^ -~\n]", text, useBytes = TRUE)) text <- with_ascii_strings(text)
  tryCatch(if (length(parse(text = text, keep.source = FALSE))) text, error = function(error) NULL)
}

function_text <- function(fun) {
  attributes(fun) <- NULL
  text <- code_text(fun)
  if (!is.null(text)) sub("^function [(]([^{]*)\n[{]", "function(\\1 {", text)
}

# With escapes, a string means the same in every locale.
with_ascii_strings <- function(text) {
  text <- enc2utf8(text)
  tokens <- gregexpr("`(?:[^`\\\\]++|\\\\.)*+`(*SKIP)(*FAIL)|\"(?:[^\"\\\\]++|\\\\.)*+\"", text,
                     perl = TRUE)
  escape <- function(string) {
    points <- utf8ToInt(string)
    characters <- intToUtf8(points, multiple = TRUE)
    characters[points > 126L] <- sprintf("\\U{%x}", points[points > 126L])
    paste(characters, collapse = "")
  }
  regmatches(text, tokens) <- list(vapply(regmatches(text, tokens)[[1L]], escape, ""))
  text
}

as_name <- function(names) {
  vapply(names, function(name) deparse(as.symbol(name), backtick = TRUE), "", USE.NAMES = FALSE)
}

as_comment <- function(text) {
  lines <- unlist(strsplit(paste0(as_utf8(text), "\n"), "\r\n|[\r\n]"))
  # R's parser reads `#line` as a directive, so the space matters.
  trimws(paste("#", printable(lines)), "right")
}

# "Label: text", with the rest of a long text indented below it.
field <- function(label, text) {
  strwrap(paste0(label, ": ", as_utf8(text)), 98L, exdent = 2L)
}

section <- function(title) c("", paste("#", title, strrep("-", 96L - nchar(title))), "")

# Code from inst/replay, as the definition of one environment.
pasted_tools <- function(name, files) {
  read <- function(file) c("", readLines(system.file("replay", file, package = "valpack")))
  c(
    paste(name, "<- new.env(parent = baseenv())"),
    paste0("evalq(envir = ", name, ", {"), unlist(lapply(files, read)), "", "})"
  )
}

folder_check <- c(
  'if (!file.exists("insider_manifest.rds")) {',
  '  stop("Run this script from its own folder, or source() it with chdir = TRUE.", call. = FALSE)',
  "}"
)

how_to_run <- function(dir) {
  sprintf("source(%s, chdir = TRUE)", encodeString(file.path(dir, "replay.R"), quote = "\""))
}
