# What a record amounts to. The report, knitr, expect_oq() and the shell all take it from here.

conclude <- function(oq, accepted = NULL) {
  conclusion <- engine(rs_conclude, attr(oq, "assessment"), read_accepted(accepted))
  conclusion$labels <- bind_rows(conclusion$labels, list(label = "", count = 0L))
  columns <- rlang::rep_named(c(accepted_columns, "state", "note"), list(""))
  conclusion$accepted <- bind_rows(conclusion$accepted, columns)
  conclusion
}

bind_rows <- function(rows, prototype) {
  column <- function(name) unlist(lapply(rows, function(row) c(row[[name]], NA)[[1L]]))
  as_table(lapply(rlang::set_names(names(prototype)), column), prototype)
}

# A sentence about a count, or NULL if there is nothing to count.
counted <- function(n, sentence) if (isTRUE(n > 0L)) as.character(cli::pluralize(sentence))

unit_keys <- function(rows) paste(rows$package, rows$type, rows$unit, sep = "/")

# "0 failures" says nothing about these.
unexecuted_packages <- function(oq) {
  rows <- oq$details
  was_executed <- rows$status %in% c("pass", "fail") & rows$reason != "load_error"
  setdiff(rows$package, rows$package[was_executed])
}

# The one label that has a meaning: wrong, and accepted for now. It passes, but never quietly.
tolerated_label <- "bad"

# What a reader must know that the counts do not show.
caveats <- function(oq) {
  changed <- changed_during(oq)
  reused <- unique(oq$details$package[oq$details$reused])
  c(
    describe_share_of_run(oq),
    if (!oq$session$finished) "The run did not finish.",
    if (length(changed)) sprintf("Changed during the run: %s.", toString(changed)),
    counted(
      sum(oq$cases$label %in% tolerated_label),
      "{n} expectation{?s} passed with an outcome that is labelled bad."
    ),
    counted(length(reused), "The rows of {n} package{?s} are reused from an earlier run.")
  )
}
