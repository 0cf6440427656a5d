#' Summarise, plot or convert a record
#'
#' A record also knits: in R Markdown or Quarto, a chunk that ends with it renders as the sections
#' of [oq_document()]. The chunk option `valpack.accepted` takes a deviation log, and
#' `valpack.detail = "full"` adds the appendices. For a report with text of your own, start from
#' `rmarkdown::draft("report.Rmd", "qualification", "valpack")`.
#'
#' @param object,x A record from [oq_record()].
#' @param ... For `plot()`, arguments for [graphics::barplot()].
#' @param most The most packages to plot. Those with the most `fail` and `harness` rows are chosen.
#' @inheritParams oq_bundle
#' @return `summary()` gives `$summary`, which then prints under the conclusion. Its attribute
#'   `outcome` is `"qualified"`, `"failures"` or `"incomplete"`. `as.data.frame()` gives `$results`.
#'   `plot()` returns the record, invisibly.
#' @export
#' @examples
#' oq <- oq_record("splines", max_topics = 3, dir = tempfile())
#' summary(oq)
#' plot(oq)
#' as.data.frame(oq)
summary.valpack_oq <- function(object, ..., accepted = NULL) {
  conclusion <- conclude(object, accepted)
  tibble::new_tibble(
    object$summary,
    outcome = conclusion$outcome, conclusion = describe_conclusion(conclusion),
    class = "valpack_summary"
  )
}

#' @export
print.valpack_summary <- function(x, ...) {
  writeLines(c(attr(x, "conclusion"), ""))
  NextMethod()
}

#' @rdname summary.valpack_oq
#' @export
as.data.frame.valpack_oq <- function(x, ...) as.data.frame(x$results, ...)

#' @rdname summary.valpack_oq
#' @export
plot.valpack_oq <- function(x, ..., most = 40L) {
  # From dark to light, so that the statuses can be told apart without colour.
  colours <- c(fail = "#7F1410", pass = "#3F9B73", harness = "#F0C060", skip = "#FFFFFF")
  counts <- rowsum(as.matrix(x$summary[names(colours)]), x$summary$package, reorder = FALSE)
  packages <- nrow(counts)
  worst <- order(-counts[, "fail"], -counts[, "harness"])[seq_len(min(packages, check_count(most)))]
  counts <- counts[rev(sort(worst)), , drop = FALSE]

  label_width <- max(graphics::strwidth(rownames(counts), "inches"))
  old <- graphics::par(mai = c(0.9, label_width + 0.4, 0.6, 0.3))
  on.exit(graphics::par(old))
  label <- if (packages > most) sprintf("units, in %d of %d packages", most, packages) else "units"
  defaults <- list(horiz = TRUE, las = 1L, col = colours, xlab = label)
  do.call(graphics::barplot, c(list(t(counts)), utils::modifyList(defaults, list(...))))
  graphics::legend(
    "bottom", names(colours),
    fill = colours, horiz = TRUE, bty = "n", inset = c(0, 1), xpd = TRUE
  )
  invisible(x)
}
