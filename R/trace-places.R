# R keeps a source reference for each statement in braces. The places of the parts of `if`, `for`
# and switch() come from the parser's own table.

# A source reference, or NULL, for each element of the call. NULL if it is none of the three.
places_of_parts <- function(code, srcref, layouts) {
  if (!is_call_to(code, c("if", "for", "switch"))) return(NULL)
  srcfile <- attr(srcref, "srcfile")
  if (is.null(layouts[[srcfile]])) layouts[[srcfile]] <- layout_of(lines_around(srcref))
  parts <- layouts[[srcfile]][[paste(srcref[c(1L, 5L, 3L, 6L)], collapse = " ")]]

  is_written <- !vapply(code, function(part) is.symbol(part) && !nzchar(part), NA)
  is_written[seq_len(1L + is_call_to(code, "for"))] <- FALSE
  # The pipe moves an argument into a call, so that the source no longer tells which is which.
  if (NROW(parts) != sum(is_written)) return(NULL)
  offset <- srcref[[7L]] - srcref[[1L]]
  places <- vector("list", length(code))
  places[is_written] <- lapply(seq_len(nrow(parts)), function(row) {
    numbers <- parts[row, c(1:4, 2L, 4L, 1L, 3L)] + c(integer(6L), offset, offset)
    srcref(srcfile, numbers)
  })
  places[vapply(code, identical, NA, quote(...))] <- list(NULL)
  places
}

# For each such statement, by its first and last line and column: a matrix of those of its parts.
layout_of <- function(lines) {
  back <- options(keep.parse.data = TRUE)
  on.exit(options(back))
  tokens <- utils::getParseData(parse(text = lines, keep.source = TRUE), includeText = NA)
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

# The lines of the file that a source reference is in, numbered as the reference numbers them.
lines_around <- function(srcref) {
  srcfile <- attr(srcref, "srcfile")
  lines <- getSrcLines(srcfile, 1L + srcref[[7L]] - srcref[[1L]], Inf)
  # A package's files are kept as one text, with a directive before each.
  if (inherits(srcfile, "srcfilealias")) lines[!cumsum(startsWith(lines, "#line 1 \""))] else lines
}
