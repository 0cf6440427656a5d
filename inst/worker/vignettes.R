# Lists and runs the R code that was extracted from each vignette when its package was built.

list_vignettes <- function(batch) {
  index <- file.path(batch$path, "Meta", "vignette.rds")
  index <- if (file.exists(index)) readRDS(index)
  if (!NROW(index)) return(list(units = list(empty_unit("(none)", "No vignette is installed."))))
  copy_into(stage_folder(batch), file.path(batch$path, "doc"))
  index <- index[byte_order(index$File), ]
  names <- make.unique(sub("([.](pdf|html)[.]asis|[.][^.]*[.]rsp|[.][^.]*)$", "", index$File))
  list(units = unname(Map(vignette_unit, names, index$R, index$File, list(batch))))
}

vignette_unit <- function(name, script, document, batch) {
  file <- file.path(stage_folder(batch), script)
  if (!utils::file_test("-f", file)) return(empty_unit(name, "No R code is installed for it."))
  chunks <- chunks_of(read_code(file, batch))
  is_withheld <- vapply(chunks, function(chunk) isFALSE(chunk$options[["eval"]]), NA)
  defaults <- list()
  code <- character()
  may_have_exited <- FALSE
  for (chunk in chunks[!is_withheld]) {
    code <- c(code, chunk_code(chunk, c(chunk$options, defaults), may_have_exited))
    may_have_exited <- may_have_exited || "knit_exit" %in% all.names(chunk$statements)
    defaults <- c(defaults_set_in(chunk$statements), defaults)
  }
  code <- paste(code, collapse = "\n")

  withheld <- if (any(is_withheld)) "chunks with eval = FALSE"
  attaches_itself <- attaches(parse_or_null(code), batch$package)
  unit <- script_unit(name, code, withheld = withheld, attaches_itself = attaches_itself)
  if (!is.null(unit)) {
    unit$private$is_excerpt <- has_other_code(file.path(stage_folder(batch), document), batch)
    return(unit)
  }
  if (is.null(withheld)) return(empty_unit(name, "The vignette has no code that is evaluated."))
  empty_unit(name, "All the code is inside chunks with eval = FALSE.", "withheld")
}

# knitr keeps each chunk's options in a comment above it. Sweave only notes `(eval = FALSE)` there.
chunks_of <- function(code) {
  lines <- strsplit(code, "\n", fixed = TRUE)[[1L]]
  # Sweave adds calls of its hooks for figures, but not the code that sets those.
  lines <- lines[!startsWith(lines, "getOption(\"SweaveHooks\")[[")]
  is_header <- grepl("^## ----|^### code chunk number", lines)
  lapply(unname(split(lines, cumsum(is_header))), function(lines) {
    header <- "^## ---- ?(.*?)-*\\s*$|.*?[(](eval = FALSE)[)]$|.*"
    options <- sub(header, "\\1\\2", lines[[1L]], perl = TRUE)
    # The label comes first, and need not be R code.
    options <- parse_or_null(sprintf("list(%s)", sub("^[^=,]*(,|$)", "", options)))
    options <- if (length(options) == 1L) as.list(options[[1L]])[-1L]
    is_f <- vapply(options, identical, NA, as.symbol("F"))
    options[is_f] <- FALSE
    list(lines = lines, options = options, statements = parse_or_null(lines))
  })
}

defaults_set_in <- function(statements) {
  is_setter <- function(code) is_chunk_setting(code) && "set" %in% all.names(code[[1L]])
  set <- unlist(lapply(find_parts(as_block(statements), is_setter), parts_of), recursive = FALSE)
  # It may depend on the machine, so knitr is asked when the code runs.
  if ("eval" %in% names(set)) set$eval <- quote(knitr::opts_chunk$get("eval"))
  set
}

# The extracted code has lost what `eval`, `error` and knit_exit() meant, so they are put back.
chunk_code <- function(chunk, options, may_have_exited) {
  is_true <- function(option) isTRUE(option) || identical(option, as.symbol("T"))
  code <- chunk$lines
  if (!length(chunk$statements)) return(code)
  condition <- options[["eval"]]
  indexes <- if (all(all.names(condition) %in% c(":", "c", "-", "("))) eval(condition)
  if (is.numeric(indexes) || is_true(options[["error"]])) {
    statements <- attr(parse(text = code, keep.source = TRUE, encoding = "UTF-8"), "srcref")
    code <- vapply(statements, function(one) paste(as.character(one), collapse = "\n"), "")
    if (is.numeric(indexes)) code <- code[intersect(seq_along(code), seq_along(code)[indexes])]
    if (is_true(options[["error"]])) code <- sprintf("try(withAutoprint({\n%s\n}))", code)
  }
  conditions <- c(
    if (may_have_exited) "is.null(knitr:::.knitEnv$terminate)",
    if (is.language(condition) && !is_true(condition) && is.null(indexes)) {
      sprintf("any(as.logical(%s))", deparse1(condition, "\n"))
    }
  )
  if (is.null(conditions)) return(code)
  c(sprintf("if (%s) withAutoprint({", paste(conditions, collapse = " && ")), code, "})")
}

# Chunks in other languages, child documents, parameters and `purl = FALSE` are not extracted.
has_other_code <- function(document, batch) {
  signs <- "(?m)^\\s*```+\\s*[{](?![rR]\\b)[[:alpha:]]|purl *[=:] *[Ff]|child *[=:]|^params:"
  file.exists(document) && grepl(signs, read_code(document, batch), perl = TRUE)
}

# A vignette was written to be knitted inside its source package.
prepare_for_vignettes <- function(batch) {
  file.copy(file.path(batch$path, "DESCRIPTION"), the$work, copy.mode = FALSE)
  enter_copy_of_stage(batch, "vignettes")
  announce_check(batch)
  options(knitr.graphics.error = FALSE)
  set_folder <- function(...) knitr::opts_knit$set(output.dir = the$work)
  setHook(packageEvent("knitr", "onLoad"), set_folder)
}

# R installs a vignette's code without the files that lay beside it. An error for lack of those
# says nothing of the package.
missing_input <- function(error) {
  is_excerpt <- isTRUE(the$unit$source$is_excerpt)
  if (error$unbound_name && is_excerpt) return("the rest of the document's code")
  strings <- unlist(strings_in(as_block(parse_or_null(the$unit$source$code))))
  files <- grep("^[[:alnum:]._][[:alnum:]._/-]*[.][[:alpha:]][[:alnum:]]*$", strings, value = TRUE)
  complaint <- paste(error$message, error$warning)
  is_unreadable <- grepl("(?i)cannot open|not exist|no such file|not f(i|ou)nd", complaint)
  lacking <- Filter(function(file) grepl(file, complaint, fixed = TRUE), files[!file.exists(files)])
  if (is_unreadable && !error$unbound_name && length(lacking)) paste("the file", lacking[[1L]])
}
