# Lists a package's help topics and extracts their examples.

list_examples <- function(batch) {
  database <- file.path(batch$path, "help", batch$package)
  index <- if (file.exists(paste0(database, ".rdx"))) readRDS(paste0(database, ".rdx"))
  topics <- as.character(names(index$variables))
  topics <- topics[byte_order(paste0(topics, ".Rd", recycle0 = TRUE))]
  if (!length(topics)) {
    return(list(units = list(empty_unit("(none)", "The package has no installed help topics."))))
  }
  left_out <- max(0L, length(topics) - batch$max_topics)
  topics <- topics[seq_len(length(topics) - left_out)]
  # Few packages need them, and this reads the index again.
  delayedAssign("whole_pages", lazy_pages(database))
  # Pages are read one at a time, where tools::Rd_db() would hold all of them at once. Half of the
  # time would go into the environments that they refer to, so those are left out.
  pages <- paste0(database, ".rdb")
  units <- Map(topics, index$variables[topics], f = function(topic, key) {
    page <- lazyLoadDBfetch(key, pages, index$compressed, function(id) emptyenv())
    example_unit(topic, page, whole_pages[[topic]], batch)
  })
  list(units = with_saved_output(unname(units), batch), left_out = left_out)
}

lazy_pages <- function(database) {
  pages <- new.env()
  lazyLoad(database, pages)
  pages
}

# `whole_page` is evaluated only for macros, which need those environments.
example_unit <- function(topic, page, whole_page, batch) {
  place <- match("\\examples", rd_tags(page))
  if (is.na(place)) return(empty_unit(topic, "The topic has no examples."))
  tags <- all_rd_tags(page[[place]])
  if ("\\Sexpr" %in% tags) page <- whole_page
  section <- if ("UNKNOWN" %in% tags) without_dontdiff(page[[place]]) else page[[place]]
  withheld <- intersect(c("\\dontrun", if (!batch$donttest) "\\donttest"), tags)
  withheld <- if (length(withheld)) paste(withheld, collapse = " and ")

  code <- if ("\\Sexpr" %in% tags) {
    # The macros are the package's code, and expect the default packages.
    for (package in default_packages) library(package, character.only = TRUE)
    tryCatch(example_code(page, section, batch$donttest, has_macros = TRUE), error = identity)
  } else {
    example_code(page, section, batch$donttest, has_macros = FALSE)
  }
  if (inherits(code, "error")) {
    return(empty_unit(topic, paste("Error in \\Sexpr:", message_of(code)), "broken"))
  }

  unit <- script_unit(
    topic, code,
    group = "examples", withheld = withheld, only_defines = only_defines_functions(code)
  )
  if (!is.null(unit)) {
    unit
  } else if (is.null(withheld)) {
    empty_unit(topic, "The examples hold only comments.")
  } else {
    empty_unit(topic, sprintf("All the code is inside %s.", withheld), "withheld")
  }
}

# Some topics show how a function is used by defining another, which they never call.
# Others hold comments, and a NULL for them to stand on.
only_defines_functions <- function(code) {
  may_define <- grepl("(?m)function|\\\\[(]|getFromNamespace|^NULL$", code, perl = TRUE)
  statements <- if (may_define) parse_or_null(code)
  defines <- vapply(statements, FUN.VALUE = NA, function(statement) {
    if (!is_call_of(statement, c("<-", "="))) {
      return(is.null(statement) || is_call_of(statement, "function"))
    }
    is_call_of(statement[[3L]], c("function", "getFromNamespace"))
  })
  any(defines) && all(defines | vapply(statements, is_call_of, NA, c("library", "require")))
}

default_packages <- c("methods", "datasets", "utils", "grDevices", "graphics", "stats")

# Gives Rd2ex() the examples alone, so that no macro elsewhere on the page can break them.
example_code <- function(page, section, donttest, has_macros) {
  bare <- list(with_joined_lines(section))
  attributes(bare) <- attributes(page)
  text <- rawConnection(raw(), "w")
  on.exit(close(text))
  tools::Rd2ex(bare, text, commentDonttest = !donttest, fragment = !has_macros)
  code <- rawToChar(rawConnectionValue(text))
  Encoding(code) <- "UTF-8"
  gsub("(?s)^.*?### [*]{2} Examples\n+|\\s+$", "", as_utf8(code), perl = TRUE)
}

# Rd2ex() takes as long for a node of one line as for a node of many.
with_joined_lines <- function(section) {
  is_code <- rd_tags(section) == "RCODE"
  run <- cumsum(!(is_code & c(FALSE, is_code[-length(is_code)])))
  join <- function(nodes) {
    if (length(nodes) == 1L) return(nodes[[1L]])
    structure(paste(unlist(nodes), collapse = ""), Rd_tag = "RCODE")
  }
  joined <- lapply(unname(split(unclass(section), run)), join)
  attributes(joined) <- attributes(section)
  joined
}

rd_tags <- function(nodes) as.character(lapply(nodes, attr, "Rd_tag"))

all_rd_tags <- function(nodes) {
  c(rd_tags(nodes), unlist(lapply(Filter(is.list, nodes), all_rd_tags)))
}

# R before 4.4 does not know \dontdiff, and would leave the word in the code. Its braces can stay.
without_dontdiff <- function(node) {
  if (is.list(node)) {
    node[] <- lapply(node, without_dontdiff)
  } else if (identical(attr(node, "Rd_tag"), "UNKNOWN") && node == "\\dontdiff") {
    node <- structure("", Rd_tag = "RCODE")
  }
  node
}
