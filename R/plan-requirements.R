#' Start the expectations that a plan's requirements lack
#'
#' Writes `<folder>/<package>/<function>.R` for each function that keeps a requirement from having
#' evidence. Such a file holds an [E()] in comments, so it is no evidence until you have filled it
#' in. A file that exists is left as it is. Name the folder as `expectations` in the plan.
#'
#' @param x A record of a run with a plan, or the path of such a run or bundle.
#' @param folder The folder of expectations.
#' @return The new files, invisibly.
#' @export
#' @examples
#' plan <- tempfile(fileext = ".yml")
#' writeLines(con = plan, c(
#'   "packages: splines",
#'   "max_topics: 2",
#'   "requirements:",
#'   "  - {id: REQ-1, functions: splines::bs, evidence: checked}"
#' ))
#' oq <- oq_record(plan = plan, dir = tempfile())
#' oq$requirements
#' writeLines(readLines(oq_starter(oq, tempfile())))
oq_starter <- function(x, folder) {
  files <- engine(rs_write_starters, check_earlier(x, "x"), absolute_path(check_string(folder)))
  cli::cli_alert_success("Wrote {length(files)} file{?s} into {.path {folder}}.")
  if (length(files)) {
    cli::cli_alert_info("Fill in each, and give the folder as {.field expectations} in the plan.")
  }
  invisible(as.character(files))
}

describe_requirements <- function(requirements, most = 10L) {
  if (!NROW(requirements)) return(NULL)
  counts <- table(factor(requirements$outcome, c("met", "failed", "no evidence")))
  open <- requirements[requirements$outcome != "met", ]
  lines <- sprintf("* %s, %s: %s", open$id, open$outcome, open$message)
  c(
    "",
    cli::rule(left = "Requirements"),
    paste0(names(counts), ": ", counts, collapse = " | "),
    cli::ansi_strtrim(printable(utils::head(lines, most)), 200L),
    counted(length(lines) - most, "... and {n} more in `$requirements`.")
  )
}
