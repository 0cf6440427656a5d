# Records and comparisons as sections of Pandoc's Markdown, for R Markdown and Quarto.

#' @exportS3Method knitr::knit_print
knit_print.valpack_oq <- function(x, ..., options = list()) { # nolint: object_name_linter. S3.
  conclusion <- conclude(x, options$valpack.accepted)
  rows_with <- function(status) x$details[x$details$status == status, ]
  findings <- markdown_text(paste(conclusion$findings, collapse = " "))
  summary <- x$summary
  summary$elapsed <- round(summary$elapsed, 1L)
  as_section(
    "## Operational qualification",
    sprintf("**%s.** %s", conclusion$title, findings),
    markdown_list(c(describe_request(x$session), cli::ansi_strip(describe_counts(x))[1:3])),
    markdown_table(summary),
    titled("What would close the open deviations", markdown_list(conclusion$remedies)),
    titled("More could run", markdown_list(conclusion$hints)),
    titled("Exports", markdown_table(count_exports(x$exports))),
    titled("Changes from the baseline", if (!is.null(x$drift)) markdown_causes(x$drift)),
    titled("Expectations by label", markdown_table(conclusion$labels)),
    titled("Packages with nothing executed", markdown_text(toString(conclusion$unexecuted))),
    titled("Failures", markdown_messages(rows_with("fail"))),
    titled("Not judged", markdown_messages(rows_with("harness"))),
    titled("Deviation log", markdown_entries(conclusion$accepted))
  )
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

# A log has too many columns for a page, so each entry is a list.
markdown_entries <- function(entries, most = 500L) {
  if (!nrow(entries)) return(NULL)
  more <- counted(nrow(entries) - most, "{n} more {?is/are} in the log.")
  entries <- utils::head(entries, most)
  fields <- !names(entries) %in% c("package", "version", "type", "unit", "case", "remedy")
  filled <- function(cells) markdown_list(paste0(names(cells), ": ", cells)[nzchar(cells)])
  titles <- sprintf("**%s**", markdown_text(name_places(entries)))
  c(rbind(titles, apply(do.call(cbind, as.list(entries)[fields]), 1L, filled)), more)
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

# Quotations, since no fence keeps text from ending LaTeX's verbatim environment.
markdown_messages <- function(rows, most = 200L) {
  shown <- utils::head(rows, most)
  quote <- function(message) {
    lines <- markdown_text(strsplit(excerpt(message, 12L), "\n", fixed = TRUE)[[1L]])
    paste(">", lines[nzchar(lines)], collapse = "\\\n")
  }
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
