#' Write and check a sealed bundle
#'
#' `oq_bundle()` writes a record as a folder that can be filed and checked by someone else: a
#' report (`report.html`), the results and cases as CSV and JSON, the packages, JUnit XML, the
#' session, the deviation log, the journal, the logs, and `SHA256SUMS`, which `sha256sum -c`
#' accepts. The folder is written completely or not at all, and never over other files.
#'
#' `oq_verify()` raises an error that names every changed, missing or added file, and derives the
#' tables, `junit.xml` and the conclusion again from the journal and the deviation log.
#'
#' @section What a digest proves:
#' The digest is the SHA-256 of `SHA256SUMS`. File it somewhere that whoever holds the bundle cannot
#' change. A bundle that matches it is, byte for byte, the one that was written.
#'
#' It does not prove who wrote the bundle, or when, or that the run was honest. Without the digest,
#' `oq_verify()` finds accidents and careless edits, but not an edit that was made in all the files
#' at once, or one in a log or in the body of the report after which `SHA256SUMS` was written anew.
#'
#' @param oq A record from [oq_record()] or [oq_read()].
#' @param path The bundle's folder. For `oq_bundle()` it must be new or empty.
#' @param accepted A deviation log from [oq_deviations()], filled in: a data frame, or the path of
#'   an `.xlsx` or CSV file. For a record that was read from a bundle, the default is the log that
#'   it was filed with.
#' @param trace A trace of the same packages from [oq_trace()]. The bundle and the report then show
#'   which units reached which functions, and which exports none reached.
#' @param digest The digest that `oq_bundle()` printed.
#' @param signers OpenSSH's `allowed_signers` file. With it, the bundle has to have a signature from
#'   [oq_sign()], each by a listed key, and one for each role that its plan asks for. A signature
#'   that was altered, or is for another bundle, is an error in any case.
#' @return The digest, invisibly.
#' @export
#' @examples
#' oq <- oq_record("splines", max_topics = 2, dir = tempfile())
#' bundle <- tempfile()
#' digest <- oq_bundle(oq, bundle)
#' oq_verify(bundle, digest)
oq_bundle <- function(oq, path, accepted = NULL, trace = NULL) {
  path <- check_bundle_path(path)
  stored <- oq_read(check_record(oq)$session$dir)
  if (!identical(oq[c("results", "details")], stored[c("results", "details")])) {
    abort(
      c(
        "{.arg oq} differs from the journal in {.path {oq$session$dir}}.",
        i = "A bundle is written from the journal. Open that with {.fn oq_read}."
      ),
      "changed"
    )
  }
  accepted <- read_accepted(accepted)
  if (!is.null(trace)) trace <- trace_for_bundle(trace, stored)
  written <- engine(rs_write_bundle, stored$session$dir, path, accepted, trace)
  digest <- written[[1L]]
  cli::cli_alert_success("Wrote {.path {path}}. Conclusion: {written[[2L]]}.")
  cli::cli_alert_info("File this digest of SHA256SUMS apart from the bundle:")
  cli::cli_verbatim(digest)
  invisible(digest)
}

#' @rdname oq_bundle
#' @export
oq_verify <- function(path, digest = NULL, signers = NULL) {
  path <- absolute_path(check_string(path))
  if (!dir.exists(path)) abort("There is no bundle at {.path {path}}.", "read")
  if (!is.null(digest)) {
    digest <- trimws(check_string(digest))
    if (!grepl("^[[:xdigit:]]{64}$", digest)) refuse(digest, "digest", "64 hexadecimal digits")
  }
  signers <- check_signers(signers)
  found <- engine(rs_verify_bundle, path, digest)
  signatures <- engine(rs_check_signatures, path, found, signers)
  if (is.null(digest)) {
    cli::cli_alert_success("{.path {path}} matches its SHA256SUMS. Compare with the filed digest:")
    cli::cli_verbatim(found)
  } else {
    cli::cli_alert_success("{.path {path}} is the bundle that has this digest.")
  }
  announce_signatures(signatures)
  invisible(found)
}

check_bundle_path <- function(path) {
  path <- absolute_path(check_string(path, "path"))
  engine(rs_refuse_if_taken, path)
  normalizePath(path, mustWork = FALSE)
}

# The tables of a trace of the very files that the record is about.
trace_for_bundle <- function(trace, oq) {
  if (!inherits(trace, "valpack_trace")) refuse(trace, "trace", "a trace from oq_trace()")
  fingerprints <- function(x) paste(x$packages$package, x$packages$sha256)[x$packages$requested]
  foreign <- sub(" .*", "", setdiff(fingerprints(trace), fingerprints(oq)))
  if (length(foreign)) {
    abort(
      "{.arg trace} covers {foreign}, which {.arg oq} lacks or has in another build.",
      "changed"
    )
  }
  unrecorded <- setdiff(trace$session$types, oq$session$types)
  if (length(unrecorded)) {
    abort("{.arg trace} covers {unrecorded}, and {.arg oq} does not.", "argument")
  }
  c(trace[c("hits", "functions")], list(differences = traced_differences(trace$units, oq$details)))
}
