# Fetches the conclusion from the engine, and puts it into lines for the console.

conclude <- function(oq, accepted = NULL) {
  answer <- engine(rs_conclude, assessment_of(oq), read_accepted(accepted))
  answer$conclusion[names(answer$tables)] <- answer$tables
  answer$conclusion
}

assessment_of <- function(oq) {
  if (!is.null(attr(oq, "assessment"))) return(attr(oq, "assessment"))
  abort(
    c(
      "This record was saved by an earlier valpack, or taken apart.",
      i = "Open its run or its bundle with {.fn oq_read}."
    ),
    "argument"
  )
}

how_to_accept <- c(
  "To accept what you can justify, draft a log: `oq_deviations(oq, \"deviations.xlsx\")`.",
  "Fill it in, and give it as `accepted` to `summary()` or `oq_bundle()`."
)

describe_conclusion <- function(conclusion, next_step = how_to_accept, in_terms = identity) {
  items <- function(title, sentences, most) {
    if (!length(sentences)) return(NULL)
    more <- counted(length(sentences) - most, "... and {n} more, which a bundle's report shows.")
    c("", title, paste("*", in_terms(printable(utils::head(sentences, most)))), more)
  }
  c(
    cli::rule(left = conclusion$title),
    printable(conclusion$findings),
    items("What to do:", conclusion$remedies, 20L),
    items("Optional, to run more:", conclusion$hints, 5L),
    describe_idle_entries(conclusion$accepted),
    if (conclusion$outcome != "qualified") c("", next_step)
  )
}

describe_idle_entries <- function(entries, most = 10L) {
  idle <- entries[entries$state != "used", ]
  if (!nrow(idle)) return(NULL)
  shown <- utils::head(idle, most)
  c(
    "", "Entries of the log that accept nothing:",
    printable(sprintf("* %s: %s. %s", name_places(shown), shown$state, shown$note)),
    counted(nrow(idle) - most, "... and {n} more.")
  )
}

# For rows of a deviation log.
name_places <- function(rows) {
  parts <- cbind(trimws(paste(rows$package, rows$version)), rows$type, rows$unit, rows$case)
  apply(parts, 1L, function(part) toString(part[nzchar(part)]))
}

# A sentence about a count, or NULL if there is nothing to count.
counted <- function(n, sentence) if (isTRUE(n > 0L)) as.character(cli::pluralize(sentence))

# The one label that has a meaning: wrong, and tolerated for now. It passes, but is a gap.
tolerated_label <- "bad"
