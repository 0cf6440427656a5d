# Makes script text from code and from text. Text stays text, whatever it holds.

# NULL if the code holds something that has no text, such as an environment.
code_text <- function(code) {
  text <- deparsed(code, "digits17")
  if (!l10n_info()[["UTF-8"]] && grepl("<U+", text, fixed = TRUE)) return(NULL)
  exact <- parsed(text)
  if (is.null(exact)) return(NULL)
  # 0.1 reads better than 0.10000000000000001, where it is the same number.
  if (grepl("[0-9]{15}", text, useBytes = TRUE)) {
    short <- deparsed(code)
    if (identical(parsed(short), exact)) text <- short
  }
  if (grepl("[^ -~\n]", text, useBytes = TRUE)) with_ascii_strings(text) else text
}

deparsed <- function(code, ...) {
  control <- c("keepInteger", "keepNA", "niceNames", "showAttributes", ...)
  paste(sub(" $", "", deparse(code, 80L, backtick = TRUE, control = control)), collapse = "\n")
}

parsed <- function(text) {
  unless_error(parse(text = text, keep.source = FALSE))
}

function_text <- function(fun) code_text(call("function", formals(fun), body(fun)))

# With escapes, a string means the same in every locale.
with_ascii_strings <- function(text) {
  text <- enc2utf8(text)
  quoted <- function(mark) sprintf("%1$s(?:[^%1$s\\\\]++|\\\\.)*+%1$s", mark)
  tokens <- gregexpr(paste0(quoted("`"), "(*SKIP)(*FAIL)|", quoted("\"")), text, perl = TRUE)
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

# Code from inst/replay, which defines its functions in the environment `replay`.
pasted_tools <- function(files) {
  block <- function(file) {
    lines <- readLines(system.file("replay", file, package = "valpack", mustWork = TRUE))
    c("", "evalq(envir = replay, {", sub("^(.)", "  \\1", lines), "})")
  }
  c("replay <- new.env(parent = baseenv())", unlist(lapply(files, block)))
}

folder_check <- c(
  'if (!file.exists("insider_manifest.rds")) {',
  '  stop("Run this script from its own folder, or source() it with chdir = TRUE.", call. = FALSE)',
  "}"
)

how_to_run <- function(dir) {
  sprintf("source(%s, chdir = TRUE)", encodeString(file.path(dir, "replay.R"), quote = "\""))
}
