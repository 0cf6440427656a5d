# Changes in results, as a comparison has them and a record with a baseline.

# The folder of an earlier record, which is verified if it is a bundle.
check_earlier <- function(earlier, name) {
  check_stored(if (inherits(earlier, "valpack_oq")) earlier$session$dir else earlier, name)
}

baseline_settings <- function(baseline) {
  if (is.null(baseline)) return(NULL)
  dir <- check_earlier(baseline, "baseline")
  list(baseline = dir, baseline_sha256 = engine(rs_baseline_digest, dir))
}

# That leaves a list of nothing but tables.
with_notes <- function(changes) structure(changes[names(changes) != "notes"], notes = changes$notes)

# A paragraph for each cause, with the row that shows it.
describe_causes <- function(changes) {
  causes <- changes$causes
  shown <- changes$results[causes$row, ]
  line <- function(...) cli::ansi_strtrim(printable(paste0("  ", ..., recycle0 = TRUE)), 200L)
  paste(
    sep = "\n", recycle0 = TRUE,
    cli::style_bold(printable(sprintf("%s: %s", causes$cause, count_changes(causes)))),
    line(shown$package, ", ", shown$type, ", ", shown$unit, ": ", shown$expression),
    line(shown$where, ": ", trimws(shown$old), " -> ", trimws(shown$new)),
    line("suspects: ", shown$suspects)
  )
}

count_changes <- function(causes) {
  size <- ifelse(is.na(causes$change), "", sprintf(", by up to %.2g", causes$change))
  sprintf("%s in %d unit%s%s", causes$kind, causes$units, ifelse(causes$units == 1L, "", "s"), size)
}

describe_drift <- function(drift, most = 5L) {
  if (!NROW(drift$causes)) return(NULL)
  causes <- describe_causes(drift)
  c(
    "",
    cli::rule(left = "Changes from the baseline"),
    utils::head(causes, most),
    if (length(causes) > most) sprintf("... and %d more in `$drift`.", length(causes) - most)
  )
}

markdown_causes <- function(changes, most = 200L) {
  causes <- utils::head(changes$causes, most)
  shown <- changes$results[causes$row, ]
  c(
    markdown_text(paste(attr(changes, "notes"), collapse = " ")),
    markdown_table(data.frame(
      finding = sprintf("%s: %s", causes$cause, count_changes(causes)),
      instance = sprintf("%s, %s: %s", shown$package, shown$unit, shown$where),
      old = shown$old, new = shown$new, suspects = shown$suspects
    )),
    counted(nrow(changes$causes) - most, "{n} more {?is/are} in the comparison.")
  )
}

#' @rdname oq_compare
#' @param x A comparison.
#' @param ... Arguments for [graphics::dotchart()].
#' @param most The most causes to plot. The plot shows the largest relative change of each.
#' @export
plot.valpack_comparison <- function(x, ..., most = 40L) {
  causes <- x$causes[!is.na(x$causes$change), ]
  causes <- utils::head(causes[order(-causes$change), ], check_count(most))
  if (!nrow(causes)) {
    graphics::plot.new()
    graphics::text(0.5, 0.5, "No change in a number was measured.")
    return(invisible(x))
  }
  defaults <- list(
    x = rev(log10(causes$change)), labels = rev(printable(causes$cause)), pch = 19L,
    xlab = "largest relative change, as a power of ten"
  )
  do.call(graphics::dotchart, utils::modifyList(defaults, list(...)))
  invisible(x)
}
