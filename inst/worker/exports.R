# What a package exports, found without loading it.

exports_of <- function(batch) {
  read <- function(...) if (file.exists(file.path(batch$path, ...))) readRDS(file.path(batch$path, ...))
  declared <- read("Meta", "nsInfo.rds")
  needs_names <- length(declared$exportPatterns) || length(declared$exportMethods)
  defined <- if (needs_names) names(read("R", paste0(batch$package, ".rdx"))$variables)
  defined <- as.character(defined)
  matching <- unlist(lapply(declared$exportPatterns, grep, defined, value = TRUE))
  # R keeps these from a pattern.
  hooks <- c(".First.lib", ".Last.lib", ".onAttach", ".onDetach", ".onLoad", ".onUnload")
  matching <- setdiff(matching, c(hooks, ".packageName", ".conflicts.OK", ".noGenerics"))
  names <- as.character(c(declared$exports, matching, intersect(declared$exportMethods, defined)))
  names <- unique(names[!startsWith(names, ".__")])
  names[byte_order(names)]
}
