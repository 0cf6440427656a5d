#' Sign a bundle or a plan
#'
#' `oq_sign()` signs a short statement with an SSH key, as git does: the digest of the bundle or
#' plan, your name, the time, the meaning and any comment. A bundle keeps it in `signatures/`,
#' outside the seal, so its digest stays and others can sign later. A plan keeps it in a folder
#' beside it, from which it travels into the bundle.
#'
#' `oq_signatures()` lists them. [oq_verify()] with `signers` insists on them.
#'
#' @section What a signature does not prove:
#' The time is that of the signer's clock. Whoever can write to the folder can remove a signature.
#' Whose key it is, and that nobody else has it, is for the organisation to manage: the `name` is
#' the signer's own word, and the `principal` is what `signers` says.
#'
#' @param path A bundle, or a plan's file.
#' @param key The file of a private key, or of a public key whose other half is in an agent.
#'   `ssh-keygen` asks for any passphrase at the terminal, or through `SSH_ASKPASS`.
#' @param name Your name, as it is to be printed.
#' @param meaning `"authored"`, `"reviewed"`, `"approved"` or `"rejected"`.
#' @param comment Any text. It is needed to approve a bundle that is not "Qualified".
#' @param signers OpenSSH's `allowed_signers` file, which says whose each key is.
#' @return `oq_sign()` gives the file of the statement, invisibly. `oq_signatures()` gives a tibble:
#'   what each is `of`, its `name`, `meaning`, `time` and `comment`, the `key` and its `principal`,
#'   whether a plan's was made `before_run`, its `file`, and its `state`. That is `"valid"`,
#'   `"unconfirmed"` (without `signers`), `"unlisted key"`, `"other digest"` or `"invalid"`.
#' @export
#' @examplesIf nzchar(Sys.which("ssh-keygen"))
#' key <- tempfile()
#' system2("ssh-keygen", c("-q -t ed25519 -N '' -f", shQuote(key)))
#' bundle <- tempfile()
#' oq_bundle(oq_record("splines", max_topics = 2, dir = tempfile()), bundle)
#' oq_sign(bundle, key, "Quality reviewer", "reviewed")
#'
#' signers <- tempfile()
#' writeLines(paste("qa@example.org", readLines(paste0(key, ".pub"))), signers)
#' oq_signatures(bundle, signers)
oq_sign <- function(path, key, name, meaning, comment = NULL) {
  signing <- list(
    key = check_file(key, "key"), name = check_string(name),
    meaning = check_choices(check_string(meaning), c(signing_roles, "rejected"), "meaning"),
    comment = if (!is.null(comment)) check_string(comment)
  )
  file <- engine(rs_sign, check_signable(path), signing)
  cli::cli_alert_success("Signed {.path {path}} as {meaning}.")
  invisible(file)
}

#' @rdname oq_sign
#' @export
oq_signatures <- function(path, signers = NULL) {
  loadNamespace("tibble")
  engine(rs_list_signatures, check_signable(path), check_signers(signers))
}

signing_roles <- c("authored", "reviewed", "approved")

check_signable <- function(path) {
  if (!utils::file_test("-f", check_string(path)) && !is_bundle(path)) {
    abort("{.path {path}} is neither a bundle nor a plan. See {.fn oq_bundle}.", "argument")
  }
  normalizePath(path)
}

check_signers <- function(signers) if (!is.null(signers)) check_file(signers, "signers")

announce_signatures <- function(rows) {
  lines <- sprintf(
    "The %s was %s by %s at %s (%s)", rows$of, rows$meaning, rows$name,
    format(rows$time, "%F %T UTC"),
    ifelse(is.na(rows$principal), rows$state, paste("key of", rows$principal))
  )
  for (at in seq_along(lines)) {
    alert <- if (rows$meaning[[at]] == "rejected") cli::cli_alert_danger else cli::cli_alert_info
    alert("{printable(lines[[at]])}")
  }
}
