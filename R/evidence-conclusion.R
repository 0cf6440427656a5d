# What a record amounts to. The report, knitr, expect_oq() and the shell all take it from here.

conclude <- function(oq, accepted = NULL) {
  details <- oq$details
  unexecuted <- unexecuted_packages(oq)
  entries <- apply_accepted(read_accepted(accepted), details, unexecuted)
  used <- entries[entries$state == "used", ]
  open_failures <- details$status == "fail" & !unit_keys(details) %in% unit_keys(used)
  open_unexecuted <- setdiff(unexecuted, used$package[used$unit == nothing_executed])
  harness <- sum(details$status == "harness")
  met <- oq$cases$status[!is.na(oq$cases$label)] == "pass"

  has_gaps <- harness > 0L || length(open_unexecuted) > 0L || any(oq$packages$changed) ||
    length(oq$session$altered) > 0L || !oq$session$finished
  outcome <- if (any(open_failures)) "failures" else if (has_gaps) "incomplete" else "qualified"
  title <- switch(outcome,
    failures = counted(sum(open_failures), "Not qualified: {n} failure{?s}"),
    incomplete = "Incomplete",
    qualified = paste0("Qualified", counted(nrow(used), ", with {n} accepted exception{?s}"))
  )
  shard <- oq$session$shard
  if (length(shard)) title <- sprintf("%s (only share %d of %d)", title, shard[[1L]], shard[[2L]])
  findings <- c(
    cli::pluralize(
      "{sum(details$status == 'pass')} of {nrow(details)} unit{?s} in ",
      "{length(unique(details$package))} package{?s} passed."
    ),
    counted(length(met), sprintf("%d of {n} expectation{?s} {?was/were} met.", sum(met))),
    counted(sum(details$status == "fail"), "{n} unit{?s} failed."),
    counted(sum(used$unit != nothing_executed), "{n} of those {?is/are} known and accepted."),
    counted(sum(entries$state == "lapsed"), "{n} acceptance{?s} lapsed with a new version."),
    counted(harness, "{n} unit{?s} could not be judged."),
    counted(length(unexecuted), "Nothing was executed in {n} package{?s}."),
    counted(oq$session$max_topics, "Only the first {n} help topic{?s} of each package counted."),
    caveats(oq)
  )
  skips <- table(details$reason[details$status == "skip"])
  labels <- count_labels(oq$cases$label)
  list(
    outcome = outcome, title = title, findings = findings, unexecuted = unexecuted,
    skips = tibble::tibble(reason = as.character(names(skips)), count = as.integer(skips)),
    labels = tibble::tibble(label = as.character(names(labels)), count = unname(labels)),
    partial = sum(details$reason == "partial"),
    output_differs = sum(details$reason == "output_differs"),
    accepted = entries
  )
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
