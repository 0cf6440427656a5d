# Runs a vignette with its own engine, up to the point at which its code has run.

prepare_for_vignettes <- function(batch) {
  # A vignette was written to be built inside its source package.
  around <- list.files(surroundings_folder(batch), full.names = TRUE)
  if (!length(around)) around <- file.path(batch$path, "DESCRIPTION")
  for (part in around) if (!file.exists(basename(part))) file.symlink(part, basename(part))
  enter_copy_of_stage(batch, "vignettes")
  announce_check(batch)
  assign(".valpack_weave", weave, .AutoloadEnv)
  setHook(packageEvent("knitr", "onLoad"), function(...) own_work(watch_knitr()))
}

weave <- function(file) {
  unit <- the$unit
  source <- unit$source
  unit$document <- normalizePath(file)
  # Pictures that were not installed are no concern of the code.
  if (!source$has_source) options(knitr.graphics.error = FALSE)
  options(warn = 1, echo = FALSE)
  builders <- setdiff(source$builders, not_installed(source$builders))
  for (package in builders) loadNamespace(package)
  # That would go on to LaTeX in another process, where it cannot be stopped.
  name <- sub("^quarto::pdf$", "quarto::html", source$engine)
  engine <- tools::vignetteEngine(name, package = if (!grepl("::", name)) c(builders, "utils"))
  arguments <- list(file, quiet = TRUE, encoding = source$encoding)
  if (engine$package == "utils") arguments$driver <- watched_sweave_driver()

  begin_stretch("engine")
  woven <- withRestarts(do.call(engine$weave, arguments), valpack_knitted = function() NULL)
  own_work({
    begin_stretch(NULL)
    if (engine$package == "utils") print_woven(woven)
  })
  invisible()
}

print_woven <- function(file) {
  if (is.character(file) && utils::file_test("-f", file[[1L]])) {
    writeLines(readLines(file[[1L]], warn = FALSE), useBytes = TRUE)
  }
}

# Ends one stretch of the weaving and begins the next. The "engine" may use the package for its own
# ends, "set-up" only decides what runs, and "code" is the vignette's work.
begin_stretch <- function(kind) {
  unit <- the$unit
  part <- end_part(only_direct = identical(unit$stretch, "engine"))
  if (identical(unit$stretch, "set-up")) note_as_asking(part)
  unit$stretch <- kind
}

start_chunks <- function() {
  if (is.null(the$unit$chunks)) the$unit$chunks <- list(ran = 0L, withheld = 0L)
}

count_chunk <- function(kind) the$unit$chunks[[kind]] <- the$unit$chunks[[kind]] + 1L

# What has run so far stands in for the unit's script, where an error has to be explained.
note_running_code <- function(code) {
  statements <- parse_or_null(code)
  if (!length(statements)) return()
  count_chunk("ran")
  the$unit$last_warning <- NULL
  the$unit$just_not_found <- character()
  the$unit$source$code <- c(the$unit$source$code, code)
  watch_names_in(the$unit$source$code)
  add_unwatched_guards(foregone_guards(as_block(statements)))
}

add_unwatched_guards <- function(guards) {
  the$unit$unwatched_guards <- unique(c(the$unit$unwatched_guards, guards))
}

watch_knitr <- function() {
  knitr <- asNamespace("knitr")
  stop_after_knitting(knitr)
  while_weaving <- function(action) {
    function() {
      frame <- parent.frame()
      if (!is.null(the$unit$chunks) && !is_forked()) action(frame)
    }
  }
  add_step("call_block", knitr, while_weaving(function(frame) {
    end_knitr_chunk("set-up")
    the$unit$eval_option <- knitr::opts_chunk$merge(frame$block$params)$eval
    the$unit$has_own_eval_option <- !is.null(frame$block$params$eval)
  }))
  add_step("block_exec", knitr, while_weaving(function(frame) begin_knitr_chunk(frame$options)))
  add_step("knit_exit", knitr, while_weaving(function(frame) {
    # knitr calls it with NULL, to reset it.
    if (!eval(quote(missing(append) || !is.null(append)), frame)) return()
    add_unwatched_guards(list(unwatched_guard(quote(knit_exit()), TRUE)))
    the$unit$stretch <- "set-up"
  }))
  # knitr keeps a chunk's warnings, and R gives the cause of a failed connection in one.
  add_step(".signalSimpleWarning", baseenv(), while_weaving(function(frame) {
    the$unit$last_warning <- simpleWarning(frame$msg)
  }))
  add_step("call_inline", knitr, while_weaving(function(frame) {
    end_knitr_chunk("code")
    note_running_code(as.character(frame$block$code))
  }))
}

# The engine would go on to Pandoc or LaTeX, whose trouble says nothing of the package.
stop_after_knitting <- function(knitr) {
  knit <- knitr$knit
  replace_binding("knit", knitr, function(...) {
    replace_binding("knit", knitr, knit)
    if (is.null(findRestart("valpack_knitted"))) return(knit(...))
    start_chunks()
    output <- knit(...)
    end_knitr_chunk("engine")
    own_work(print_woven(output))
    invokeRestart("valpack_knitted")
  })
}

begin_knitr_chunk <- function(options) {
  unit <- the$unit
  begin_stretch(if (isFALSE(options$include)) "set-up" else "code")
  unit$was_on <- !isFALSE(knitr::opts_chunk$get("eval"))
  if (!identical(options$engine, "R") || !length(parse_or_null(options$code))) return()
  if (!isFALSE(options$eval)) return(note_running_code(options$code))
  option <- unit$eval_option
  if (is.language(option) && !identical(option, as.name("F"))) {
    add_unwatched_guards(list(unwatched_guard(option, FALSE)))
  } else if (!unit$has_own_eval_option && !unit$was_on) {
    add_unwatched_guards(list(unwatched_guard(quote(opts_chunk$get("eval")), FALSE)))
  } else {
    count_chunk("withheld")
  }
}

# A chunk that switches the rest off is set-up, whatever it looks like.
end_knitr_chunk <- function(next_stretch) {
  unit <- the$unit
  if (isTRUE(unit$was_on) && isFALSE(knitr::opts_chunk$get("eval"))) unit$stretch <- "set-up"
  unit$was_on <- NULL
  begin_stretch(next_stretch)
}

# Sweave catches a chunk's error and raises its text, so the error is described where it arises.
watched_sweave_driver <- function() {
  start_chunks()
  describe <- function(error) the$unit$chunk_error <- describe_top_level_error(error)
  run_chunk <- utils::makeRweaveLatexCodeRunner(function(expression, options) {
    watched <- as.call(list(withCallingHandlers, expression, error = describe))
    result <- utils::RweaveEvalWithOpt(watched, options)
    if (!inherits(result, "try-error")) the$unit$chunk_error <- NULL
    result
  })
  driver <- utils::RweaveLatex()
  driver$runcode <- function(object, chunk, options) {
    begin_stretch("code")
    if (options$engine %in% c("R", "S")) {
      if (options$eval) note_running_code(chunk) else count_chunk("withheld")
    }
    run_chunk(object, chunk, options)
  }
  driver
}

# What the vignette needs and valpack cannot give it. An error for lack of that says nothing of the
# package. R installs a vignette without the files that lay beside it.
missing_input <- function(error) {
  unit <- the$unit
  lacks_pandoc <- is.null(unit$chunks) && isNamespaceLoaded("rmarkdown") &&
    !rmarkdown::pandoc_available()
  if (lacks_pandoc) return("Pandoc")
  if (is.null(unit$document) || unit$source$has_source) return(NULL)
  complaint <- paste(error$message, error$warning)
  if (!grepl("(?i)cannot open|unable to open|not exist|no such file|not f(i|ou)nd", complaint)) {
    return(NULL)
  }
  text <- read_code(unit$document, the$batch)
  files <- regmatches(text, gregexpr("[[:alnum:]._/-]*[[:alnum:]_][.][[:alpha:]][[:alnum:]]*", text))
  files <- unique(files[[1L]])
  lacking <- Filter(function(file) grepl(file, complaint, fixed = TRUE), files[!file.exists(files)])
  if (length(lacking) && !is_unbound_name(error$message)) paste("the file", lacking[[1L]])
}
