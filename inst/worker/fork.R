# The template's one job: to fork itself into a child, which then moves into a home of its own.

fork_child <- function() {
  home <- Sys.readlink(file.path(the$home, "next"))
  paths <- c(file.path(the$programs, "valpack-warden"), file.path(the$home, "script.R"), home)
  warden <- .C(the$fork_library$valpack_fork, paths, pid = 0L)$pid
  if (warden < 0L) stop("R could not be forked.")
  if (warden > 0L) send("forked", warden = warden) else move_into(home)
}

boot_template <- function() {
  boot()
  the$fork_library <- dyn.load(file.path(the$programs, "valpack-fork"))
  # What R does once, and nearly every child would: loading its compiler and its font metrics.
  as.list(asNamespace("compiler"), all.names = TRUE)
  grDevices::pdf(NULL, encoding = "ISOLatin1")
  grDevices::dev.off()
  # Each child then makes its own.
  unlink(tempdir(), recursive = TRUE, expand = FALSE)
  # Or else each child would soon collect the same garbage.
  invisible(gc())
}

move_into <- function(home) {
  the$home <- home
  the$pid <- Sys.getpid()
  the$time_of_children <- proc.time()[4:5]
  dyn.unload(the$fork_library[["path"]])
  setwd(file.path(home, "start"))
  the$work <- getwd()
  Sys.setenv(TMPDIR = file.path(home, "tmp"), PWD = the$work)
  tempdir(check = TRUE)
}
