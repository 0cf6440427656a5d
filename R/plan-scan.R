# Reads one file of a study for the names in it. This works on the parser's table of tokens, which
# spares a walk through each call.

attaching_calls <- c("library", "require", "p_load")

# A bare name of one word may be a column. It counts only in such a call, or as such an argument.
takes_functions <- paste0(
  "apply|^p?i?map|^p?i?walk|^(Map|Reduce|Filter|Find|Position|Negate|Vectorize|do[.]call|exec)$|",
  "^(reduce|accumulate|keep|discard|compose|partial|safely|possibly|match[.]fun|outer|sweep|by)|",
  "^(across|if_any|if_all|where|aggregate|ave|glm|glmer|optim|integrate|uniroot|nlm|boot|curve)|",
  "ply$|_(at|if|all|with)$|^list$|^lst$|^funs$"
)
takes_names_of_functions <- "apply|^(do[.]call|match[.]fun|Reduce|outer|sweep|aggregate|glm)$"
function_argument <- "^[.]?(f|fns?|funs?|FUN|func|family|statistic|method|test)$|[._](fn|fun|FUN)$"

no_uses <- list(
  name = character(), package = character(), line = integer(), is_called = logical(),
  is_guess = logical()
)

# Returns the `uses`, what is `attached`, the names of its own, and the lines of any `faults`.
scan_file <- function(file) {
  lines <- as_utf8(sub("^\xef\xbb\xbf", "", readLines(file, warn = FALSE), useBytes = TRUE))
  Encoding(lines) <- "UTF-8"
  is_markdown <- grepl("md$", file, ignore.case = TRUE)
  pieces <- if (is_markdown) code_in_markdown(lines) else list(`names<-`(lines, seq_along(lines)))
  tokens <- list(tokens_in(unlist(pieces)))
  # Where one chunk is broken, the others still count.
  if (is.null(tokens[[1L]])) tokens <- lapply(pieces, tokens_in)
  is_broken <- vapply(tokens, is.null, NA)
  faults <- vapply(pieces[which(is_broken)], function(piece) as.integer(names(piece)[[1L]]), 0L)
  names(faults) <- rep("(code that does not parse)", length(faults))
  scans <- lapply(tokens[!is_broken], scan_tokens)
  c(if (length(scans)) joined_scans(scans) else list(uses = no_uses), list(faults = faults))
}

joined_scans <- function(scans) {
  if (!is.list(scans[[1L]])) return(unlist(scans))
  parts <- rlang::set_names(names(scans[[1L]]))
  lapply(parts, function(part) joined_scans(lapply(scans, `[[`, part)))
}

# Each chunk that runs, and the inline code. The name of each line is its number.
code_in_markdown <- function(lines) {
  bare <- sub("^[\t >]*", "", lines)
  fences <- which(startsWith(bare, "```"))
  starts <- fences[grepl("^`+ *[{] *[rR][ ,}]", bare[fences])]
  ends <- c(fences, length(lines) + 1L)[match(starts, fences) + 1L]
  inside <- Map(function(start, end) start + seq_len(end - start - 1L), starts, ends)
  is_off <- grepl("eval *= *F(ALSE)?\\b", bare[starts]) |
    vapply(inside, function(at) any(grepl("^#[|] *eval: *(false|no)", bare[at], TRUE)), NA)
  chunks <- Map(inside[!is_off], starts[!is_off], f = function(at, start) {
    # A chunk in a quotation has its mark on each line.
    code <- if (grepl("^\\s*>", lines[[start]])) bare[at] else lines[at]
    `names<-`(sub("^\\s*<<.*>>\\s*$", "", code), at)
  })
  prose <- setdiff(grep("`[{]?r[}]? ", lines), c(unlist(inside), fences))
  spans <- regmatches(lines[prose], gregexpr("`([{]r[}]|r) \\K[^`]+", lines[prose], perl = TRUE))
  c(chunks, list(`names<-`(as.character(unlist(spans)), rep(prose, lengths(spans)))))
}

# NULL if it does not parse. The rows follow the text, with each expression before its parts.
tokens_in <- function(lines) {
  settings <- options(keep.parse.data = TRUE)
  on.exit(options(settings))
  parsed <- unless_error(suppressWarnings(parse(text = c(lines, ""), keep.source = TRUE)))
  if (is.null(parsed)) return(NULL)
  tokens <- utils::getParseData(parsed)
  tokens <- lapply(as.list(tokens), `[`, tokens$token != "COMMENT")
  c(tokens, list(line = as.integer(names(lines))[tokens$line1]))
}

scan_tokens <- function(tokens) {
  words <- lapply(tokens, `[`, tokens$terminal)
  kind <- as.character(words$token)
  name <- gsub("^[`'\"]|[`'\"]$", "", words$text)
  shifted <- function(values, by) c("", "", "", values, "", "", "")[seq_along(values) + 3L + by]
  before <- shifted(kind, -1L)
  after <- shifted(kind, 1L)
  tree <- tree_of(tokens)

  is_qualified <- before %in% c("NS_GET", "NS_GET_INT")
  is_free <- !before %in% c("'$'", "'@'")
  is_symbol <- kind == "SYMBOL" & is_free
  is_called <- kind == "SPECIAL" | kind == "SYMBOL_FUNCTION_CALL" & is_free |
    is_symbol & before == "SPECIAL" & grepl(">%$", shifted(name, -1L)) & after != "'$'"

  callee <- tree$callee_of(words$parent)
  is_whole <- before %in% c("'('", "','", "EQ_SUB") & after %in% c("')'", "','")
  label <- ifelse(before == "EQ_SUB", shifted(name, -2L), "")
  is_name <- (is_symbol | kind == "STR_CONST") & is_whole
  matches <- function(pattern, texts) `[<-`(is_name, is_name, grepl(pattern, texts[is_name]))
  is_no_column <- matches(function_argument, label) | matches(takes_functions, callee) |
    matches(".[._].", name)
  is_handed <- is_symbol & is_no_column | matches(takes_names_of_functions, callee)
  is_kept <- is_symbol & before %in% c("LEFT_ASSIGN", "EQ_ASSIGN", "EQ_FORMALS") &
    tree$is_whole_value(words$parent)

  is_set <- kind %in% c("SYMBOL", "STR_CONST") & is_free & after %in% c("LEFT_ASSIGN", "EQ_ASSIGN")
  is_formal <- kind == "SYMBOL_FORMALS"
  is_replacing <- words$parent %in% tree$replaced
  is_used <- is_called | is_handed | is_kept | is_symbol & is_qualified & after != "'$'"
  list(
    uses = list(
      name = paste0(name, ifelse(is_replacing, "<-", ""))[is_used],
      package = ifelse(is_qualified, shifted(name, -2L), NA)[is_used],
      line = words$line[is_used], is_called = is_called[is_used],
      is_guess = (is_called & is_symbol)[is_used]
    ),
    attached = name[
      is_name & callee %in% attaching_calls & label %in% c("", "package") &
        (kind == "STR_CONST" | !name %in% name[is_set | is_formal | after == "IN"])
    ],
    named = name[kind == "SYMBOL_PACKAGE"],
    functions = name[is_set & shifted(kind, 2L) %in% c("FUNCTION", "'\\\\'")],
    variables = name[is_set | is_formal | after == "IN" | before == "RIGHT_ASSIGN"]
  )
}

# Questions about expressions, which are given by their ids.
tree_of <- function(tokens) {
  row_of <- function(ids) match(ids, tokens$id)
  parent <- function(ids) tokens$parent[row_of(ids)]
  order <- order(tokens$parent, method = "radix")
  siblings <- tokens$parent[order]
  child <- function(ids, place) {
    at <- match(ids, siblings) + place - 1L
    ifelse(siblings[at] == ids, tokens$id[order][at], NA)
  }
  kind <- function(ids) tokens$token[row_of(ids)]
  is_call <- function(ids) kind(child(ids, 2L)) %in% "'('"
  heads <- tokens$token == "SYMBOL_FUNCTION_CALL"

  # In `names(x$a)[1] <- value`, each call on the way to `x` is that of a replacement function.
  is_assignment <- tokens$token %in% c("LEFT_ASSIGN", "EQ_ASSIGN") & tokens$text != ":="
  targets <- child(tokens$parent[is_assignment], 1L)
  replaced <- NULL
  while (length(targets <- targets[!is.na(targets)])) {
    calls <- is_call(targets)
    replaced <- c(replaced, child(targets[calls], 1L))
    targets <- ifelse(calls, child(targets, 3L), child(targets, 1L))
  }
  list(
    replaced = replaced,
    # The whole value of an assignment, or the whole default of an argument.
    is_whole_value = function(ids) {
      outer <- parent(ids)
      kind(child(outer, 1L)) %in% "FUNCTION" |
        kind(child(outer, 2L)) %in% c("LEFT_ASSIGN", "EQ_ASSIGN")
    },
    callee_of = function(ids) {
      tokens$text[heads][match(child(parent(ids), 1L), tokens$parent[heads])]
    }
  )
}
