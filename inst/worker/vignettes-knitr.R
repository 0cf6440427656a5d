# Sees which of a vignette's chunks knitr runs, and why it leaves out the others.

watch_knitr <- function() {
  knitr <- asNamespace("knitr")
  stop_after_knitting(knitr)
  while_weaving <- function(action) {
    function() {
      frame <- parent.frame()
      if (!is.null(the$unit$chunks) && !is_forked()) action(frame)
    }
  }
  add_step("call_block", knitr, while_weaving(function(frame) {
    end_knitr_chunk("set-up")
    the$unit$eval_option <- knitr::opts_chunk$merge(frame$block$params)$eval
    the$unit$has_own_eval_option <- !is.null(frame$block$params$eval)
  }))
  add_step("block_exec", knitr, while_weaving(function(frame) begin_knitr_chunk(frame$options)))
  add_step("evaluate", asNamespace("evaluate"), while_weaving(watch_evaluation))
  add_step("knit_exit", knitr, while_weaving(function(frame) {
    # knitr calls it with NULL, to reset it.
    if (!eval(quote(missing(append) || !is.null(append)), frame)) return()
    add_unwatched_guards(list(unwatched_guard(quote(knit_exit()), TRUE)))
    the$unit$stretch <- "set-up"
  }))
  # knitr keeps a chunk's warnings, and R gives the cause of a failed connection in one.
  add_step(".signalSimpleWarning", baseenv(), while_weaving(function(frame) {
    the$unit$last_warning <- simpleWarning(frame$msg)
  }))
  add_step("call_inline", knitr, while_weaving(function(frame) {
    end_knitr_chunk("code")
    note_running_code(as.character(frame$block$code))
  }))
}

# The engine would go on to Pandoc or LaTeX, whose trouble says nothing of the package.
stop_after_knitting <- function(knitr) {
  knit <- knitr$knit
  replace_binding("knit", knitr, function(...) {
    replace_binding("knit", knitr, knit)
    if (is.null(findRestart("valpack_knitted"))) return(knit(...))
    start_chunks()
    output <- knit(...)
    end_knitr_chunk("engine")
    own_work(print_woven(output))
    invokeRestart("valpack_knitted")
  })
}

begin_knitr_chunk <- function(options) {
  unit <- the$unit
  begin_stretch(if (isFALSE(options$include)) "set-up" else "code")
  unit$was_on <- !isFALSE(knitr::opts_chunk$get("eval"))
  if (!identical(options$engine, "R") || !length(parse_or_null(options$code))) return()
  unit$awaits_evaluation <- TRUE
  if (!isFALSE(options$eval)) return(note_running_code(options$code))
  option <- unit$eval_option
  if (is.language(option) && !identical(option, as.name("F"))) {
    add_unwatched_guards(list(unwatched_guard(option, FALSE)))
  } else if (!unit$has_own_eval_option && !unit$was_on) {
    add_unwatched_guards(list(unwatched_guard(quote(opts_chunk$get("eval")), FALSE)))
  } else {
    count_chunk("withheld")
  }
}

# A chunk that switches the rest off is set-up, whatever it looks like.
end_knitr_chunk <- function(next_stretch) {
  unit <- the$unit
  if (isTRUE(unit$was_on) && isFALSE(knitr::opts_chunk$get("eval"))) unit$stretch <- "set-up"
  unit$was_on <- unit$awaits_evaluation <- NULL
  begin_stretch(next_stretch)
}

# knitr runs a chunk with evaluate(), whose handlers get each expression's output and value.
watch_evaluation <- function(frame) {
  unit <- the$unit
  if (is.null(unit$results) || !isTRUE(unit$awaits_evaluation)) return()
  unit$awaits_evaluation <- NULL
  own <- frame$output_handler
  printed <- NULL
  frame$output_handler$text <- function(x) {
    printed <<- c(printed, x)
    own$text(x)
  }
  frame$output_handler$warning <- function(x) {
    note_condition(x)
    own$warning(x)
  }
  frame$output_handler$value <- function(x, visible) {
    code <- expression_in_evaluation()
    on.exit({
      evaluate::flush_console()
      note_result(code, visible, x, frame$envir, printed)
      printed <<- NULL
    })
    if (length(formals(own$value)) > 1L) return(own$value(x, visible))
    if (visible) own$value(x) else invisible()
  }
}

# evaluate's loop has it as `expr`, in a function that differs between its versions.
expression_in_evaluation <- function() {
  is_loop <- function(frame) {
    identical(parent.env(frame), asNamespace("evaluate")) && exists("expr", frame, inherits = FALSE)
  }
  Find(is_loop, sys.frames(), right = TRUE)$expr
}
