# Knows whether R is loading, attaching or unloading a package. What happens then is not the unit's
# doing: it is no use of the package, and no leftover.

watch_loading <- function() {
  for (name in c("library", "loadNamespace", "attachNamespace", "unloadNamespace", "detach")) {
    add_step(name, baseenv(), begin_loading)
  }
}

begin_loading <- function() {
  if (is_loading()) return()
  the$loader <- list(number = sys.parent(), frame = parent.frame())
  suspend_counting()
}

# These functions replace whatever on.exit() was given, so their end shows only in the stack.
is_loading <- function() {
  loader <- the$loader
  if (is.null(loader)) return(FALSE)
  goes_on <- loader$number < sys.nframe() && identical(sys.frame(loader$number), loader$frame)
  if (!goes_on) the$loader <- NULL
  goes_on
}
