# R keeps a source reference for each statement in braces. The places of the parts of `if`, `for`
# and switch() come from the parser's own table.

# A source reference, or NULL, for each element of the call. NULL if it is none of the three.
places_of_parts <- function(code, srcref, layouts) {
  if (!is_call_to(code, c("if", "for", "switch"))) return(NULL)
  srcfile <- attr(srcref, "srcfile")
  # A package's files are parsed as one, and each is an alias of that.
  parsed <- if (is.null(srcfile$original)) srcfile else srcfile$original
  if (is.null(layouts[[parsed]])) layouts[[parsed]] <- layout_of(parsed)
  parts <- layouts[[parsed]][[paste(srcref[c(7L, 5L, 8L, 6L)], collapse = " ")]]

  is_written <- !vapply(code, function(part) is.symbol(part) && !nzchar(part), NA)
  is_written[seq_len(1L + is_call_to(code, "for"))] <- FALSE
  # The pipe moves an argument into a call, so that the source no longer tells which is which.
  if (NROW(parts) != sum(is_written)) return(NULL)
  offset <- srcref[[7L]] - srcref[[1L]]
  places <- vector("list", length(code))
  places[is_written] <- lapply(seq_len(nrow(parts)), function(row) {
    numbers <- parts[row, c(1:4, 2L, 4L, 1L, 3L)] - c(offset, 0L, offset, 0L, 0L, 0L, 0L, 0L)
    srcref(srcfile, numbers)
  })
  places[vapply(code, identical, NA, quote(...))] <- list(NULL)
  places
}

# For each such statement, by its first and last line and column: a matrix of those of its parts.
layout_of <- function(srcfile) {
  tokens <- utils::getParseData(srcfile, includeText = NA)
  if (is.null(tokens)) return(emptyenv())
  parent_of <- function(ids) tokens$parent[match(ids, tokens$id)]
  switches <- tokens$parent[tokens$token == "SYMBOL_FUNCTION_CALL" & tokens$text == "switch"]
  statements <- c(tokens$parent[tokens$token %in% c("IF", "FOR")], parent_of(switches))
  is_part <- !tokens$terminal & tokens$parent %in% statements & !tokens$id %in% switches

  corners <- unname(as.matrix(tokens[c("line1", "col1", "line2", "col2")]))
  rows <- split(which(is_part), tokens$parent[is_part])
  whole <- corners[match(as.integer(names(rows)), tokens$id), , drop = FALSE]
  names(rows) <- paste(whole[, 1L], whole[, 2L], whole[, 3L], whole[, 4L])
  list2env(lapply(rows, function(rows) corners[rows, , drop = FALSE]), parent = emptyenv())
}
