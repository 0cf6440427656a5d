# What an installed package offers and needs, read without loading it. The worker has this file too.

exports_of <- function(path) {
  declared <- read_if_there(path, "Meta", "nsInfo.rds")
  needs_names <- length(declared$exportPatterns) || length(declared$exportMethods)
  defined <- if (needs_names) names_in_database(path, "R", basename(path))
  matching <- unlist(lapply(declared$exportPatterns, grep, defined, value = TRUE))
  # R keeps these from a pattern.
  hooks <- c(".First.lib", ".Last.lib", ".onAttach", ".onDetach", ".onLoad", ".onUnload")
  matching <- setdiff(matching, c(hooks, ".packageName", ".conflicts.OK", ".noGenerics"))
  names <- as.character(c(declared$exports, matching, intersect(declared$exportMethods, defined)))
  unique(names[!startsWith(names, ".__")])
}

packages_in_fields <- function(fields) {
  entries <- unlist(strsplit(as.character(fields[!is.na(fields)]), ",", fixed = TRUE))
  setdiff(trimws(sub("[(].*", "", entries)), c("", "R"))
}

read_if_there <- function(...) if (file.exists(file.path(...))) readRDS(file.path(...))

names_in_database <- function(path, folder, name) {
  as.character(names(read_if_there(path, folder, paste0(name, ".rdx"))$variables))
}
