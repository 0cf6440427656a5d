# The result of a coverage run, in covr's shape.

# `trace` is what take_trace() gives, and `incomplete` says why it may not be all there is.
new_coverage <- function(sites, trace, incomplete, ...) {
  is_recorded <- length(trace$hits) > 0L
  elements <- lapply(seq_along(sites), function(at) {
    element <- c(list(value = trace$counts[[at]]), sites[[at]][c("srcref", "functions")])
    if (is_recorded) element$tests <- trace$hits[[at]]
    element
  })
  srcrefs <- lapply(sites, `[[`, "srcref")
  names(elements) <- vapply(srcrefs, place_name, "", USE.NAMES = FALSE)
  kept <- which(!is_excluded(srcrefs))
  kept <- kept[order_of_places(srcrefs[kept])]

  if (trace$is_cut_short) {
    incomplete <- c(incomplete, paste(
      "Recording of tests stopped at the limit of `max_hits` hits or a million tests.",
      "The counts are whole."
    ))
  }
  if (length(incomplete)) {
    lines <- c("The coverage is incomplete.", first_reasons(incomplete))
    rlang::warn(lines, "valpack_warning_incomplete")
  }
  structure(
    elements[kept],
    tests = if (is_recorded) trace$tests, incomplete = as.character(incomplete),
    quoted = names(elements)[kept][vapply(sites[kept], `[[`, NA, "is_quoted")], ...,
    class = c("valpack_coverage", "coverage")
  )
}

first_reasons <- function(reasons, most = 10L) {
  more <- if (length(reasons) > most) sprintf("... and %d more", length(reasons) - most)
  rlang::set_names(c(utils::head(reasons, most), more), "x")
}

file_names <- function(srcrefs) {
  vapply(srcrefs, function(srcref) attr(srcref, "srcfile")$filename, "", USE.NAMES = FALSE)
}

# A row for each source reference, with its eight numbers.
corners_of <- function(srcrefs) t(vapply(srcrefs, as.double, numeric(8L), USE.NAMES = FALSE))

order_of_places <- function(srcrefs) {
  corners <- corners_of(srcrefs)
  files <- file_names(srcrefs)
  order(files, corners[, 1L], corners[, 2L], corners[, 3L], corners[, 4L], method = "radix")
}

is_excluded <- function(srcrefs) {
  excluded <- logical(length(srcrefs))
  for (sites in split(seq_along(srcrefs), file_names(srcrefs))) {
    wanted <- c(0L, cumsum(!nocov_lines(srcrefs[[sites[[1L]]]])))
    corners <- corners_of(srcrefs[sites])
    excluded[sites] <- wanted[corners[, 3L] + 1L] == wanted[corners[, 1L]]
  }
  excluded %in% TRUE
}

nocov_lines <- function(srcref) {
  lines <- lines_around(srcref)
  starts <- grepl("#\\s*nocov\\s*start", lines, useBytes = TRUE)
  ends <- grepl("#\\s*nocov\\s*end", lines, useBytes = TRUE)
  open <- cumsum(starts) - cumsum(ends)
  if (any(open < 0L) || open[[length(open)]] > 0L) {
    abort(c(
      "The {.code # nocov start} and {.code # nocov end} marks do not pair up.",
      i = "They are in {.path {file_names(list(srcref))}}."
    ), "argument")
  }
  open > 0L | grepl("#\\s*nocov", lines, useBytes = TRUE)
}

#' @export
as.data.frame.valpack_coverage <- function(x, ..., sort = TRUE) {
  srcrefs <- lapply(x, `[[`, "srcref")
  corners <- corners_of(srcrefs)
  colnames(corners) <- c(
    "first_line", "first_byte", "last_line", "last_byte",
    "first_column", "last_column", "first_parsed", "last_parsed"
  )
  rows <- data.frame(
    filename = relative_names(x),
    functions = vapply(x, function(element) element$functions[1L], "", USE.NAMES = FALSE),
    corners,
    value = vapply(x, `[[`, 0, "value", USE.NAMES = FALSE)
  )
  if (sort) `rownames<-`(rows[order_of_places(srcrefs), ], NULL) else rows
}

relative_names <- function(x) {
  files <- file_names(lapply(x, `[[`, "srcref"))
  if (is.null(attr(x, "root"))) files else substring(files, nchar(attr(x, "root")) + 2L)
}

#' @export
`[.valpack_coverage` <- function(x, i, ...) {
  kept <- unclass(x)[i]
  attributes(kept) <- utils::modifyList(attributes(x), list(names = names(kept)))
  kept
}

# A row for each line of code in each function. It is covered if all the expressions on it are.
line_coverage <- function(x) {
  sites <- as.data.frame(x, sort = FALSE)
  spans <- sites$last_line - sites$first_line + 1L
  lines <- sites[rep(seq_len(nrow(sites)), spans), c("filename", "functions", "value")]
  lines$line <- sequence(spans, sites$first_line)
  lines <- lines[order(lines$value), ]
  lines <- lines[!duplicated(paste(lines$filename, lines$functions, lines$line)), ]
  blank <- lapply(which(!duplicated(sites$filename)), function(at) {
    text <- lines_around(x[[at]]$srcref)
    paste(sites$filename[[at]], grep("^\\s*(#|$)", text, useBytes = TRUE))
  })
  lines[!paste(lines$filename, lines$line) %in% unlist(blank), ]
}

#' @export
print.valpack_coverage <- function(x, ...) {
  lines <- line_coverage(x)
  share <- function(values) sprintf("%.2f%%", 100 * mean(values > 0))
  cli::cat_rule(paste(c(attr(x, "package")$package, "line coverage"), collapse = " "))
  cli::cat_line(if (nrow(lines)) {
    sprintf("%s of %d lines. Only R code is traced.", share(lines$value), nrow(lines))
  } else {
    "There is no R function to trace."
  })
  by_file <- vapply(split(lines$value, lines$filename), share, "")
  cli::cat_line(sprintf("%8s  %s", by_file, names(by_file)))
  quoted <- intersect(attr(x, "quoted"), names(x))
  if (length(quoted)) {
    cli::cat_line(length(quoted), " of the expressions are in quoted code, and count as not run.")
  }
  if (length(attr(x, "incomplete"))) {
    cli::cat_line(c("Incomplete:", paste(" ", first_reasons(attr(x, "incomplete")))))
  }
  invisible(x)
}
