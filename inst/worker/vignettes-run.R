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

  begin_results(is_echoed = FALSE)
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
  if (identical(unit$stretch, "set-up")) note_as_asking(part) else report_reads("work")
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

# What the vignette needs and valpack cannot give it. An error for lack of that says nothing of the
# package. R installs a vignette without the files that lay beside it.
missing_input <- function(error) {
  unit <- the$unit
  if (!is.null(unit$document) && is.null(unit$stretch)) {
    return(paste("the engine", unit$source$engine))
  }
  lacks_pandoc <- is.null(unit$chunks) && isNamespaceLoaded("rmarkdown") &&
    !rmarkdown::pandoc_available()
  if (lacks_pandoc) return("Pandoc")
  if (is.null(unit$document) || unit$source$has_source) return(NULL)
  complaint <- paste(error$message, error$warning)
  if (!grepl("(?i)cannot open|unable to open|not exist|no such file|not f(i|ou)nd", complaint)) {
    return(NULL)
  }
  text <- read_code(unit$document, the$batch)
  file_name <- "[[:alnum:]._/-]*[[:alnum:]_][.][[:alpha:]][[:alnum:]]*"
  files <- unique(regmatches(text, gregexpr(file_name, text))[[1L]])
  lacking <- Filter(function(file) grepl(file, complaint, fixed = TRUE), files[!file.exists(files)])
  if (length(lacking) && !is_unbound_name(error$message)) paste("the file", lacking[[1L]])
}
