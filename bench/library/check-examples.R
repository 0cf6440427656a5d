# Runs a package's examples as R CMD check does: R's own -Ex.R file, as the input of R --vanilla.
# Nothing here uses valpack.

# A finding for each `wanted` topic, and for every topic with examples before the last of them.
check_examples <- function(package, wanted) {
  script <- split_examples(package)
  topics <- names(script$topics)
  topics <- topics[seq_len(max(0L, match(as_topic(wanted), topics), na.rm = TRUE))]

  # R halts at the first error, so a new process takes over after each.
  rows <- list()
  while (length(rest <- setdiff(topics, names(rows)))) {
    is_restart <- length(rows) > 0L
    ran <- run_topics(script, rest)
    last <- names(ran)[[length(ran)]]
    # An error may come from the lack of earlier topics, so it has to recur after those that work.
    if (is_restart && ran[[last]]$outcome != "ok" && last %in% as_topic(wanted)) {
      working <- names(Filter(function(row) row$outcome == "ok", c(rows, ran)))
      again <- run_topics(script, c(working, last))
      ran[[last]] <- if (is.null(again[[last]])) finding("not_run") else again[[last]]
    }
    rows <- c(rows, ran)
  }
  rows[setdiff(as_topic(wanted), topics)] <- list(finding("empty"))
  for (topic in topics) {
    if (rows[[topic]]$outcome != "ok") next
    rows[[topic]] <- finding(kind_of(script$code[[topic]], package))
  }
  names(rows)[match(as_topic(wanted), names(rows))] <- wanted
  rows
}

# The -Ex.R file has dots for the unusual characters in a topic's name.
as_topic <- function(unit) gsub("[^[:alnum:] ._-]", ".", unit)

split_examples <- function(package) {
  lines <- readLines(tools:::.createExdotR(package, find.package(package), silent = TRUE))
  lines <- lines[seq_len(match("### * <FOOTER>", lines, nomatch = 1L) - 1L)]
  starts <- lines == "cleanEx()" & startsWith(c(lines[-1L], ""), "nameEx(")
  parts <- unname(split(lines, cumsum(starts)))
  topics <- parts[-1L]
  names(topics) <- vapply(topics, function(part) str2lang(part[[2L]])[[2L]], "")
  own_code <- function(part) {
    part <- part[-seq_len(match("### ** Examples", part))]
    part[!grepl("pos = 'CheckExEnv'|^base::options\\(contrasts", part)]
  }
  list(header = parts[[1L]], topics = topics, code = lapply(topics, own_code))
}

# The findings on the topics that ended, and on the one in which R stopped.
run_topics <- function(script, topics) {
  ends <- tempfile()
  file.create(ends)
  note_end <- sprintf("base::cat('end\\n', file = '%s', append = TRUE)", ends)
  writeLines(c(script$header, unlist(lapply(script$topics[topics], c, note_end))), "Ex.R")
  status <- system2(
    file.path(R.home("bin"), "R"), "--vanilla", env = "LANGUAGE=en", timeout = time_limit,
    stdin = "Ex.R", stdout = "Ex.Rout", stderr = "Ex.Rout"
  )
  rows <- rep(list(finding("ok")), length(readLines(ends)))
  if (length(rows) < length(topics)) {
    outcome <- switch(as.character(status), "0" = "quit", "124" = "timeout", "error")
    rows <- c(rows, list(finding(outcome, last_words("Ex.Rout"))))
  }
  stats::setNames(rows, topics[seq_along(rows)])
}

# R CMD check says "OK" whether or not anything ran. Only plain cases are decided here: code has
# surely run if a statement uses one of the package's functions or data sets, and has no `if`.
kind_of <- function(code, package) {
  statements <- tryCatch(parse(text = code), error = function(error) NULL)
  if (is.null(statements)) return("unclear")
  if (!length(statements)) return("empty")
  own <- c(getNamespaceExports(package), utils::data(package = package)$results[, "Item"])
  own <- sub(" .*", "", own)
  is_work <- function(statement) {
    words <- all.names(statement)
    !any(c("if", "function", "library", "require") %in% words) && any(words %in% own) &&
      !identical(words[[1L]], "data")
  }
  if (any(vapply(statements, is_work, NA))) "ran" else "unclear"
}
