# What a node does with an assignment: it resumes it with the local engine.

# Returns the reply. `terms` holds `jobs`, the `caller`, and the file whose existence is a `recall`.
serve_assignment <- function(assignment, terms) {
  host <- Sys.info()[["nodename"]]
  tryCatch(
    c(list(reply = "results", host = host), run_assignment(assignment, terms)),
    valpack_error_changed = function(error) {
      list(reply = "refusal", host = host, differences = printable(error$message))
    },
    valpack_error = function(error) {
      lost_reply(simpleError(sprintf("On %s: %s", host, conditionMessage(error))))
    }
  )
}

run_assignment <- function(assignment, terms) {
  scratch <- local_scratch()
  dir <- file.path(scratch, "run")
  engine(rs_unpack_assignment, assignment, dir)
  request <- resumable_request(dir, scratch, is_for_another_host = TRUE)
  request$session$jobs <- as.integer(c(terms$jobs, future::availableCores())[[1L]])
  run <- engine(rs_run_resume, dir, new_launch(request, scratch), "local")
  on.exit(engine(rs_run_close, run), add = TRUE, after = FALSE)
  # A cluster's node would swallow the interrupt, and never reply.
  was_interrupted <- tryCatch(wait_unless_recalled(run, terms), interrupt = function(signal) TRUE)
  engine(rs_run_close, run)
  list(
    shipment = engine(rs_pack_results, dir),
    has_callers_interrupt = isTRUE(was_interrupted) && identical(this_process(), terms$caller)
  )
}

wait_unless_recalled <- function(run, terms) {
  # A cluster's node sends this to the caller at once. If the caller is gone, that is an error,
  # which ends the run.
  pulse <- rlang::cnd(c("valpack_pulse", "immediateCondition"))
  rounds <- 0L
  while (!file.exists(terms$recall) && !engine(rs_run_wait, run, 0.1)$done) {
    rounds <- rounds + 1L
    if (rounds %% 10L == 0L) signalCondition(pulse)
    Sys.sleep(0)
  }
}

this_process <- function() paste(Sys.info()[["nodename"]], Sys.getpid(), tempdir())
