# Makes the units that a listing consists of.

# A unit that runs `code` at the top level, or NULL if there is only white space and comments.
# `private` is for the worker. rust/core/src/model/listing.rs explains the other fields.
script_unit <- function(name, code, group = NULL, withheld = NULL, attaches_itself = FALSE,
                        driven = FALSE, only_defines = FALSE, output_file = NULL,
                        saved_output = NULL) {
  starts <- gregexpr("(?<![[:alnum:]._])if(\\s|#[^\n]*\n)*[(]", code, perl = TRUE)[[1L]]
  places <- (starts + attr(starts, "match.length"))[starts > 0L]
  # Every match gets a mark for now. The parser then shows which of them are statements.
  statements <- parse_or_null(marked(code, places, seq_along(places)))
  if (!is.null(statements) && !length(statements)) return(NULL)

  ifs <- if (length(places)) unlist(lapply(statements, top_level_ifs), recursive = FALSE)
  guards <- lapply(ifs, guard_of, as_block(statements))
  ifs <- ifs[lengths(guards) > 0L]
  ids <- sort(vapply(ifs, guard_id, 0L))
  code <- marked(code, places[ids], ids)
  if (length(places)) statements <- parse_or_null(code)
  # After a dangling `x <-`, the next line of the script would complete the expression.
  if (is.null(statements) && !is.null(parse_or_null(c(code, "NULL")))) code <- c(code, ";")

  private <- list(
    code = code, expressions = length(statements),
    can_quit = any(quitting %in% all.names(statements)),
    ends_in_quit = length(statements) > 0L && ends_in_quit(statements[[length(statements)]]),
    flag_statements = flag_statements(statements, ifs),
    foregone_guards = foregone_guards(as_block(statements))
  )
  list(
    name = name, content = "code", size = sum(nchar(code, "bytes")),
    has_unguarded_code = is.null(statements) || !is.null(Find(is_unguarded, statements)),
    guards = guards[lengths(guards) > 0L], group = group,
    withheld = withheld, attaches_itself = attaches_itself, driven = driven,
    only_defines = only_defines, output_file = output_file, saved_output = saved_output,
    private = private
  )
}

is_unguarded <- function(statement) {
  is_set_up <- is_call_of(statement, c("<-", "=", "library", "require")) && is_definition(statement)
  is.null(guard_id(statement)) && !is_set_up
}

# A unit that is not run. `content` says what it holds instead of code, and `note` explains.
empty_unit <- function(name, note, content = "empty") {
  list(name = name, content = content, note = note)
}

ends_in_quit <- function(statement) {
  at_end <- sum(vapply(last_steps(statement), is_call_of, NA, quitting))
  at_end > 0L && at_end == length(find_calls(statement, quitting))
}
