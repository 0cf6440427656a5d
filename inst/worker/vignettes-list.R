# Copies a package's vignettes out of the library, with the files of its source if there is one.

list_vignettes <- function(batch) {
  index <- file.path(batch$path, "Meta", "vignette.rds")
  index <- if (file.exists(index)) readRDS(index)
  if (!NROW(index)) return(list(units = list(empty_unit("(none)", "No vignette is installed."))))
  files <- index$File[byte_order(index$File)]
  stage <- stage_folder(batch)
  installed <- file.path(batch$path, "doc")
  has_source <- identical(batch$source$version, batch$version) &&
    dir.exists(file.path(batch$source$folder, "vignettes"))
  if (has_source) stage_with_source(batch, file.path(installed, files))
  copy_into(stage, installed)

  names <- make.unique(sub("([.](pdf|html)[.]asis|[.][^.]*[.]rsp|[.][^.]*)$", "", files))
  units <- Map(vignette_unit, names, files, MoreArgs = list(batch, has_source))
  list(units = unname(units), origin = if (has_source) "source")
}

surroundings_folder <- function(batch) file.path(batch$folder, "surroundings")

# The documents are the installed ones. All else is the source's, also what lies around the folder.
stage_with_source <- function(batch, documents) {
  stage <- stage_folder(batch)
  dir.create(stage)
  file.copy(documents[file.exists(documents)], stage, copy.mode = FALSE)
  copy_into(stage, file.path(batch$source$folder, "vignettes"))
  parts <- file.path(batch$source$folder, setdiff(batch$source_parts, "vignettes"))
  around <- surroundings_folder(batch)
  dir.create(around)
  file.copy(parts[file.exists(parts)], around, recursive = TRUE, copy.mode = FALSE)
}

vignette_unit <- function(name, file, batch, has_source) {
  path <- file.path(stage_folder(batch), file)
  if (!utils::file_test("-f", path)) {
    note <- "Its document is not installed. Name the package's source in `sources`."
    return(empty_unit(name, note, "no_suite"))
  }
  engine <- c(tools::vignetteInfo(path)$engine, "utils::Sweave")
  engine <- engine[nzchar(engine)][[1L]]
  if (endsWith(engine, "asis")) return(empty_unit(name, "It is a finished document, without code."))
  absent <- not_installed(packages_of_engine(engine, batch))
  if (length(absent)) {
    note <- sprintf("Its engine %s needs %s, which is not installed.", engine, absent[[1L]])
    return(c(empty_unit(name, note, "no_framework"), framework = absent[[1L]]))
  }
  # As in a build, nothing is attached for it.
  unit <- script_unit(name, deparse1(call(".valpack_weave", file)), attaches_itself = TRUE)
  unit$size <- file.size(path)
  unit$private <- c(unit$private, list(
    engine = engine, builders = batch$builders, has_source = has_source,
    encoding = tools:::getVignetteEncoding(path)
  ))
  if (unit$private$encoding %in% c("", "non-ASCII")) unit$private$encoding <- batch$own_encoding
  unit
}

# Without rmarkdown, knitr would fall back on an engine that the vignette was not written for.
packages_of_engine <- function(engine, batch) {
  named <- if (grepl("::", engine, fixed = TRUE)) sub("::.*", "", engine) else batch$builders
  c(named, if (startsWith(engine, "knitr::rmarkdown")) "rmarkdown")
}
