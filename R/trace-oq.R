#' Find out which units reach which functions
#'
#' Runs the units of installed packages as [oq_record()] does, and counts the calls of each of the
#' packages' R functions. It needs no source and changes no installed file. It is a separate pass:
#' its units get no verdicts, and `oq_bundle(oq, path, trace = )` files it beside a record.
#'
#' A unit that fails or cannot be judged while it is traced is compared with a run of its package
#' without tracing. With `reuse`, every unit is compared.
#'
#' @inheritParams oq_record
#' @param ... Passed to [oq_record()].
#' @param reuse,dir As in [oq_record()], for the run without tracing. Given a recent record as
#'   `reuse`, that run takes hardly any time.
#' @return A list of class `valpack_trace`:
#' * `hits`: a tibble of the `calls` of each `function` in each `unit`, and in each `test` inside
#'   a file. `direct` is whether the unit's own code made them, and not a
#'   package's. `topic` is the function's help topic.
#' * `functions`: each export and registered method, with whether it was `reached`, whether
#'   `directly`, and by how many `units`. Where no call could be seen, `reached` is `NA` and `note`
#'   says why.
#' * `differences`: the units that ended differently when `traced` and `untraced`.
#' * `units`: how each unit ended when it was traced.
#' * `session` and `packages`: as in a record.
#' @export
#' @examples
#' trace <- oq_trace("splines", max_topics = 3)
#' trace
#' trace$hits
oq_trace <- function(packages, types = "examples", ..., reuse = NULL, dir = NULL, quiet = FALSE) {
  run <- traced_run(list(kind = "entries"), packages, types = types, ..., quiet = quiet)
  units <- run$details[c("package", "type", "unit", "status", "reason", "message")]
  doubtful <- units$package[!is.null(reuse) | units$status %in% c("fail", "harness")]
  untraced <- if (length(doubtful)) {
    if (is.null(dir)) dir <- local_scratch()
    oq_record(doubtful, types = types, ..., reuse = reuse, dir = dir, quiet = quiet)$details
  }

  packages <- run$packages[run$packages$requested, ]
  attempts <- split(run$attempts, vapply(run$attempts, `[[`, "", "package"))
  tables <- Map(package_tables, packages$package, packages$path, MoreArgs = list(run, attempts))
  bind <- function(name) do.call(rbind, unname(lapply(tables, `[[`, name)))
  structure(
    list(
      hits = bind("hits"), functions = bind("functions"),
      differences = traced_differences(units, untraced), units = units,
      session = run$session, packages = run$packages
    ),
    class = "valpack_trace"
  )
}

package_tables <- function(package, path, run, attempts) {
  topics <- help_topics(path)
  public <- run$sites[[package]]$public
  exports <- public$name[public$kind == "export"]

  hits <- hits_of(attempts[[package]])
  hits$test <- without_secrets(hits$test, run$session)
  names <- hits[["function"]]
  hits <- tibble::tibble(
    package = rep(package, length(names)), `function` = names, exported = names %in% exports,
    topic = unname(topics[names]), hits[-1L]
  )
  if (!length(public$name)) {
    note <- why_untraced(package, path, run)
    public <- list(name = NA_character_, kind = NA_character_, note = note)
  }
  list(hits = hits, functions = functions_table(package, public, hits, topics))
}

hits_of <- function(attempts) {
  parts <- lapply(attempts, function(attempt) {
    c(attempt$hits, lapply(attempt[c("type", "unit")], rep, length(attempt$hits$calls)))
  })
  prototype <- list(`function` = "", type = "", unit = "", test = "", direct = NA, calls = 0)
  column <- function(name) unlist(lapply(parts, `[[`, name))
  hits <- as_table(lapply(rlang::set_names(names(prototype)), column), prototype)
  # The counts come in the order of first calls, which differs from one process to the next.
  attempt <- rep(seq_along(parts), vapply(parts, function(part) length(part$calls), 0L))
  test <- match(hits$test, unique(hits$test))
  hits <- hits[order(attempt, test, hits[["function"]], !hits$direct, method = "radix"), ]
  # Code outside any test comes in several parts.
  key <- do.call(paste, c(hits[names(hits) != "calls"], sep = "\r"))
  calls <- rowsum(hits$calls, key, reorder = FALSE)
  hits <- hits[!duplicated(key), ]
  hits$calls <- as.vector(calls)
  hits
}

why_untraced <- function(package, path, run) {
  if (package == "base") return("The functions of base cannot be traced.")
  if (!dir.exists(file.path(path, "R"))) return("The package has no R code.")
  if (is.null(run$sites[[package]])) return("The package could not be loaded.")
  "The package has no exports and no methods."
}

# A class is reached if one of its methods is.
functions_table <- function(package, public, hits, topics) {
  names <- hits[["function"]]
  owners <- sub("[$][^$]+$", "", names)
  is_of_class <- owners %in% public$name[public$is_class]
  names[is_of_class] <- owners[is_of_class]
  units <- names[!duplicated(paste(names, hits$type, hits$unit, sep = "\r"))]
  unless_noted <- function(values) replace(values, !is.na(public$note), NA)
  tibble::tibble(
    package = package, `function` = public$name, kind = public$kind,
    topic = unname(topics[public$name]),
    reached = unless_noted(public$name %in% names),
    directly = unless_noted(public$name %in% names[hits$direct]),
    units = unless_noted(tabulate(match(units, public$name), length(public$name))),
    note = public$note
  )
}

# `untraced` is a record's details, or NULL.
traced_differences <- function(units, untraced) {
  key <- function(rows) paste(rows$package, rows$type, rows$unit, sep = "\r")
  ending <- function(rows) paste0(rows$status, " (", rows$reason, ")", recycle0 = TRUE)
  was_compared <- paste(units$package, units$type) %in% paste(untraced$package, untraced$type)
  units <- units[was_compared, ]
  plain <- ending(untraced)[match(key(units), key(untraced))]
  differences <- tibble::tibble(
    units[c("package", "type", "unit")],
    traced = ending(units), untraced = plain, message = units$message
  )
  differences[is.na(plain) | plain != differences$traced, ]
}

#' @export
print.valpack_trace <- function(x, ...) {
  exports <- x$functions[x$functions$kind %in% "export" & !is.na(x$functions$reached), ]
  methods <- x$functions[!x$functions$kind %in% "export" & !is.na(x$functions$reached), ]
  unreached <- exports[!exports$reached, ]
  unreached <- split(unreached[["function"]], factor(unreached$package, unique(unreached$package)))
  unreached <- vapply(unreached, toString, "")
  untraced <- x$functions[is.na(x$functions[["function"]]), ]
  different <- x$differences
  section <- function(title, lines) {
    if (length(lines)) c("", cli::rule(left = title), strwrap(printable(lines), exdent = 2L))
  }
  writeLines(c(
    cli::rule(left = "valpack trace"),
    paste("evidence traced:", toString(x$session$types)),
    paste("exports reached:", describe_share(exports$reached)),
    paste("registered methods reached:", describe_share(methods$reached)),
    "Only R code is traced.",
    section("Exports not reached", sprintf("%s: %s", names(unreached), unreached)),
    section("Not traced", sprintf("%s: %s", untraced$package, untraced$note)),
    section("Different when traced", sprintf(
      "%s, %s, %s: %s, but %s without tracing",
      different$package, different$type, different$unit, different$traced, different$untraced
    ))
  ))
  invisible(x)
}

describe_share <- function(flags) {
  share <- if (length(flags)) sprintf(" (%.1f%%)", 100 * mean(flags))
  paste0(sum(flags), " of ", length(flags), share)
}
