# The routines of rust/probe, which counts calls and looks at results.

probe <- new.env()

load_probe <- function() {
  if (!is.null(probe$open)) return()
  library <- dyn.load(file.path(the$programs, "valpack-probe"))
  names <- c(
    "open", "enter", "use", "take", "names", "switch", "lend_instructions", "splice",
    "begin_results", "note_result", "save_results"
  )
  routines <- lapply(getNativeSymbolInfo(paste0("valpack_", names), library), `[[`, "address")
  list2env(`names<-`(routines, names), probe)
}
