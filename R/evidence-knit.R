# Records and comparisons as sections of Pandoc's Markdown, for R Markdown and Quarto.

#' @exportS3Method knitr::knit_print
knit_print.valpack_oq <- function(x, ..., options = list()) { # nolint: object_name_linter. S3.
  accepted <- read_accepted(options$valpack.accepted)
  document <- if (dir.exists(x$session$dir)) {
    detail <- c(options$valpack.detail, "summary")[[1L]]
    engine(rs_describe_run, folder_of(x), document_options(detail), accepted)
  } else {
    engine(rs_describe_conclusion, assessment_of(x), accepted)
  }
  section <- function(one) c(paste("###", one$title), markdown_blocks(one$blocks, "####"))
  as_section(
    paste("##", markdown_text(document$title)), markdown_blocks(document$front, "###"),
    unlist(lapply(document$sections, section)),
    if (!length(document$sections)) markdown_table(x$summary)
  )
}

# The engine's blocks. `level` starts a heading.
markdown_blocks <- function(blocks, level) {
  unlist(lapply(blocks, function(block) {
    content <- block$content
    switch(block$kind,
      heading = paste(level, markdown_text(content)),
      paragraph = markdown_text(content),
      verdict = sprintf("**%s.** %s", markdown_text(content$title), markdown_text(content$reasons)),
      list = markdown_list(content),
      code = markdown_quotation(content),
      facts = markdown_list(vapply(content$rows, paste, "", collapse = ": ")),
      table = markdown_table(`names<-`(
        as.data.frame(do.call(rbind, content$rows)), vapply(content$columns, `[[`, "", 1L)
      )),
      bars = markdown_table(do.call(rbind, lapply(content, function(bar) {
        data.frame(package = bar$name, bar$counts)
      })))
    )
  }))
}

#' @exportS3Method knitr::knit_print
knit_print.valpack_comparison <- function(x, ...) { # nolint: object_name_linter. S3.
  as_section(
    "## Changes since the last qualification",
    if (!nrow(x$units)) no_unit_changed(x),
    titled("Results", markdown_causes(x)),
    titled("Units", markdown_table(x$units[names(x$units) != "message"])),
    titled("New errors", markdown_messages(x$units[x$units$change == "newly failing", ])),
    titled("Tests within files", markdown_table(x$cases)),
    titled("Labels of expectations", markdown_table(x$labels)),
    titled("Packages", c(markdown_table(x$packages), explain_package_changes(x$packages))),
    titled("Environment", markdown_table(x$environment))
  )
}

as_section <- function(...) knitr::asis_output(paste0("\n\n", c(..., ""), collapse = ""))

titled <- function(title, blocks) if (any(nzchar(blocks))) c(paste("###", title), blocks)

markdown_list <- function(items) {
  if (length(items)) paste("-", markdown_text(items), collapse = "\n")
}

markdown_table <- function(table) {
  if (!nrow(table)) return(NULL)
  is_text <- vapply(table, is.character, NA)
  table[is_text] <- lapply(table[is_text], markdown_text)
  row <- function(cells) paste("|", do.call(paste, c(unname(cells), sep = " | ")), "|")
  # Pandoc shares out the page's width by the lengths of these rules.
  widths <- mapply(function(name, cells) min(max(nchar(c(name, cells))), 40L), names(table), table)
  rule <- paste0(strrep("-", widths + 2L), ifelse(is_text, "", ":"))
  paste(c(row(as.list(names(table))), row(as.list(rule)), row(as.list(table))), collapse = "\n")
}

# No fence keeps text from ending LaTeX's verbatim environment.
markdown_quotation <- function(text) {
  lines <- markdown_text(strsplit(text, "\n", fixed = TRUE)[[1L]])
  paste(">", lines[nzchar(lines)], collapse = "\\\n")
}

markdown_messages <- function(rows, most = 200L) {
  shown <- utils::head(rows, most)
  quote <- function(message) markdown_quotation(excerpt(message, 12L))
  titles <- markdown_text(paste(shown$package, shown$type, shown$unit, sep = ", "))
  c(
    rbind(sprintf("**%s**", titles), vapply(shown$message, quote, "", USE.NAMES = FALSE)),
    counted(nrow(rows) - most, "{n} more {?is/are} in the record.")
  )
}

# Leaves nothing that Pandoc, or an extension of rmarkdown or Quarto, would take for markup.
markdown_text <- function(text) {
  text <- trimws(printable(ifelse(is.na(text), "", text)))
  # pdflatex stops at characters that it does not know.
  if (knitr::is_latex_output()) {
    text <- chartr("\u2018\u2019\u201c\u201d", "''\"\"", text)
    text <- iconv(text, "UTF-8", "latin1", sub = "Unicode")
  }
  markup <- paste0(
    "[][\\\\`*{}<>#|$~^&@!\"']|(?<![[:alnum:]])_|_(?![[:alnum:]])|(?<=-)-|(?<=[.])[.]|:(?=[^ ])|",
    "^[-+:=%(]|^[[:alnum:]]+\\K[.)](?= |$)"
  )
  text <- enc2utf8(text)
  places <- gregexpr(markup, text, perl = TRUE)
  as_entities <- function(marks) sprintf("&#%d;", vapply(marks, utf8ToInt, 0L))
  regmatches(text, places) <- lapply(regmatches(text, places), as_entities)
  text
}
