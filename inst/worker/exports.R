# What a package exports, found without loading it.

exports_of <- function(batch) {
  read <- function(file) if (file.exists(file)) readRDS(file)
  declared <- read(file.path(batch$path, "Meta", "nsInfo.rds"))
  needs_names <- length(declared$exportPatterns) || length(declared$exportMethods)
  index <- if (needs_names) read(file.path(batch$path, "R", paste0(batch$package, ".rdx")))
  defined <- as.character(names(index$variables))
  matching <- unlist(lapply(declared$exportPatterns, grep, defined, value = TRUE))
  # R keeps these from a pattern.
  hooks <- c(".First.lib", ".Last.lib", ".onAttach", ".onDetach", ".onLoad", ".onUnload")
  matching <- setdiff(matching, c(hooks, ".packageName", ".conflicts.OK", ".noGenerics"))
  names <- as.character(c(declared$exports, matching, intersect(declared$exportMethods, defined)))
  names <- unique(names[!startsWith(names, ".__")])
  names[byte_order(names)]
}
