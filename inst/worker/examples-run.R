# Gives examples the conditions that R CMD check gives them.

example_seed <- 1L

# Packages read these to leave out what cannot be relied on in a check, such as the internet.
announce_check <- function(batch) {
  Sys.setenv("_R_CHECK_PACKAGE_NAME_" = batch$package, "_R_CHECK_LICENSE_" = "TRUE")
}

prepare_for_examples <- function(batch) {
  announce_check(batch)
  the$check_env <- attach(NULL, name = "CheckExEnv")
  # Nobody reads the plots, so compressing them would be wasted time.
  grDevices::pdf(paste0(batch$package, "-Ex.pdf"), encoding = "ISOLatin1", compress = FALSE)
  the$par <- graphics::par(no.readonly = TRUE)
  options(warn = 1)
}

start_example <- function(unit) {
  if (is.null(the$search)) {
    the$search <- search()
    the$contrasts <- getOption("contrasts")
  }
  reset_session()
  run_at_top_level(unit)
}

reset_session <- function() {
  rm(list = names(globalenv()), envir = globalenv())
  detach_additions()
  options(warn = 1, contrasts = the$contrasts)
  RNGkind("default", "default", "default")
  set.seed(example_seed)
  if (!dir.exists(the$work)) dir.create(the$work, recursive = TRUE)
  setwd(the$work)
  tempdir(check = TRUE)
  restore_par()
  # Package code finds base's T and F first. Only code in the global environment finds these.
  delayedAssign("T", stop("T used instead of TRUE", call. = FALSE), assign.env = the$check_env)
  delayedAssign("F", stop("F used instead of FALSE", call. = FALSE), assign.env = the$check_env)
}

# From the front, so that a package goes before those that it depends on.
detach_additions <- function() {
  for (attempt in seq_along(search())) {
    entries <- search()
    added <- which(!entries %in% the$search | duplicated(entries, fromLast = TRUE))
    if (!length(added)) return()
    try(detach(pos = added[[1L]], force = TRUE))
  }
}

restore_par <- function() {
  if (grDevices::dev.cur() == 1L) return()
  # A device of another size, left open by a topic, may refuse some of the settings.
  try(silent = TRUE, {
    if (!identical(graphics::par(no.readonly = TRUE), the$par)) graphics::par(the$par)
  })
}
