#' Write the report that is to be signed
#'
#' Writes a bundle's report as a Word, PDF or HTML file. The bundle is verified first. Page one has
#' the conclusion, what is open, the bundle's digest and its signatures, so write the document after
#' [oq_sign()]. From a run that has no bundle, it is marked as a draft.
#'
#' A PDF is made by the program Typst, or by the copy inside Quarto. It is PDF/A-2b, unless a
#' warning says why not. Word and HTML need no other program.
#'
#' @param x A bundle, a run's folder or a record.
#' @param path A new file whose name ends in `.docx`, `.pdf` or `.html`.
#' @param ... Must be empty.
#' @param detail `"summary"` leaves out the appendices and the failures' logs, and says so.
#' @param title,number,organisation For page one. The defaults are the plan's.
#' @param logo A PNG or JPEG file. The default is the plan's.
#' @param must_sign The roles that get a line under "Approvals" until they have signed: any of
#'   `"authored"`, `"reviewed"` and `"approved"`. The default is the plan's.
#' @param accepted A deviation log. A bundle has its own, and any other makes a draft.
#' @inheritParams oq_sign
#' @return `path`, invisibly.
#' @export
#' @examples
#' bundle <- tempfile()
#' oq_bundle(oq_record("splines", max_topics = 2, dir = tempfile()), bundle)
#' oq_document(bundle, tempfile(fileext = ".docx"), number = "VAL-001")
oq_document <- function(x, path, ..., detail = "full", title = NULL, number = NULL,
                        organisation = NULL, logo = NULL, must_sign = NULL, signers = NULL,
                        accepted = NULL) {
  check_no_dots(...)
  file <- absolute_path(check_string(path))
  format <- tolower(tools::file_ext(file))
  if (!format %in% c("docx", "pdf", "html")) refuse(path, "path", "a .docx, .pdf or .html file")
  if (file.exists(file)) abort("{.path {path}} exists, and is never written over.", "occupied")
  cover <- list(
    title = if (!is.null(title)) check_string(title),
    number = if (!is.null(number)) check_string(number),
    organisation = if (!is.null(organisation)) check_string(organisation),
    logo = if (!is.null(logo)) check_file(logo, "logo"),
    must_sign = if (!is.null(must_sign)) as.list(check_choices(must_sign, signing_roles))
  )
  options <- document_options(detail, cover, signers)
  typst <- as.list(if (format == "pdf") find_typst())
  why <- engine(rs_write_document, folder_of(x), options, read_accepted(accepted), file, typst)
  if (!is.null(why)) {
    cli::cli_warn("{.path {path}} is not PDF/A. Typst said: {why}", class = "valpack_warning_pdf")
  }
  cli::cli_alert_success("Wrote {.path {path}}.")
  invisible(path)
}

document_options <- function(detail, cover = list(title = NULL), signers = NULL) {
  is_summary <- check_choices(check_string(detail), c("full", "summary"), "detail") == "summary"
  list(cover = cover, is_summary = is_summary, signers = check_signers(signers))
}

# The engine verifies a bundle as it describes it.
folder_of <- function(x) {
  path <- if (inherits(x, "valpack_oq")) x$session$dir else check_string(x)
  if (is_bundle(path)) normalizePath(path) else check_stored(path, "x")
}

# RStudio has Quarto above its Pandoc, and does not always put it on the path.
find_typst <- function() {
  if (nzchar(Sys.which("typst"))) return(unname(Sys.which("typst")))
  pandoc <- Sys.getenv("RSTUDIO_PANDOC")
  of_rstudio <- if (nzchar(pandoc)) file.path(pandoc, c("..", "../.."), "quarto")
  quarto <- c(Sys.getenv("QUARTO_PATH"), unname(Sys.which("quarto")), of_rstudio)
  quarto <- quarto[utils::file_test("-f", quarto)]
  if (length(quarto)) return(c(normalizePath(quarto[[1L]]), "typst"))
  abort(
    c(
      "A PDF needs the program Typst, and neither it nor Quarto is on the path.",
      i = "Install Quarto, which RStudio has, or Typst: {.code conda install conda-forge::typst}.",
      i = "A {.path .docx} or {.path .html} file needs neither."
    ),
    "program"
  )
}
