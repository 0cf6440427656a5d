# Sees which of a vignette's chunks Sweave runs.

# Sweave catches a chunk's error and raises its text, so the error is described where it arises.
watched_sweave_driver <- function() {
  start_chunks()
  describe <- function(error) the$unit$chunk_error <- describe_top_level_error(error)
  run_chunk <- utils::makeRweaveLatexCodeRunner(function(expression, options) {
    watched <- as.call(list(withCallingHandlers, expression, error = describe))
    printed <- copy_of_output(result <- utils::RweaveEvalWithOpt(watched, options))
    if (inherits(result, "try-error")) return(result)
    the$unit$chunk_error <- NULL
    note_result(expression, result$visible || options$print, result$value, printed = printed)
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

copy_of_output <- function(code) {
  copy <- rawConnection(raw(), "w")
  sink(copy, split = TRUE)
  on.exit({
    sink()
    close(copy)
  })
  code
  bytes <- rawConnectionValue(copy)
  rawToChar(bytes[bytes != 0L])
}
