skip_if_not(has_programs("ssh-keygen"))

verify_signed <- function(...) suppressMessages(oq_verify(...))

expect_refused <- function(bundle, pattern, signers = NULL) {
  expect_error(verify_signed(bundle, signers = signers), pattern, class = "valpack_error_verify")
}

# Runs the commands for an auditor without R, as the document prints them.
audit <- function(bundle, document) {
  listings <- xml2::xml_find_all(xml2::read_html(document), "//*[@id='verification']/pre")
  script <- paste(xml2::xml_text(listings)[-1L], collapse = "\n")
  processx::run("sh", c("-c", script), wd = bundle, stderr_to_stdout = TRUE)$stdout
}

test_that("several people sign, and the digest stays", {
  bundle <- bundle_of(mixed_record())
  digest <- verify_signed(bundle)
  keys <- c(a = new_key(), b = new_key())
  signers <- allowed_signers(keys)
  expect_refused(bundle, "missing: any signature", signers)
  expect_error(sign_as(bundle, keys[["a"]], "approved"), "Not qualified.*needs a comment")
  sign_as(bundle, keys[["a"]], "approved", comment = "Known.\nname: forged")
  sign_as(bundle, keys[["b"]], "rejected")

  expect_equal(verify_signed(bundle, digest, signers), digest)
  expect_equal(oq_signatures(bundle)$state, rep("unconfirmed", 2L))
  rows <- oq_signatures(bundle, signers)
  expect_equal(
    with(rows, paste(name, meaning, principal, state, comment)),
    c("The reviewer approved a valid Known.\nname: forged", "The reviewer rejected b valid NA")
  )
  expect_lt(abs(as.double(Sys.time()) - as.double(rows$time[[1L]])), 600)
  expect_match(text_of_document(document_of(bundle, "html")), "rejectedThe reviewer.*unconfirmed")
})

test_that("an altered field, another bundle's signature and an unlisted key are refused by name", {
  key <- new_key()
  signers <- allowed_signers(qa = key)
  bundle <- bundle_of(mixed_record())
  file <- sign_as(bundle, key, comment = "Seen")
  lines <- readLines(file)
  edits <- c(
    of = "plan", digest = strrep("0", 64L), name = "Another", meaning = "approved",
    time = "2020-01-01T00:00:00Z", comment = "Other"
  )
  for (field in names(edits)) {
    writeLines(sub(sprintf("^(%s: ).*", field), paste0("\\1", edits[[field]]), lines), file)
    expect_refused(bundle, paste0(basename(file), ".* is not what was signed"), signers)
  }
  expect_refused(bundle, "is not what was signed")
  expect_error(document_of(bundle, "html"), "is not what was signed")
  writeLines(lines, file)
  expect_refused(bundle, "by a key that is not listed, SHA256", allowed_signers(qa = new_key()))

  other <- bundle_of(mixed_record(), known_failure)
  file.copy(dirname(file), other, recursive = TRUE)
  expect_refused(other, "is for another bundle", signers)
  file.create(file.path(dirname(file), "notes.txt"))
  expect_refused(bundle, "added: signatures/notes.txt")
})

test_that("the printed commands accept a signature, and refuse an altered or a moved one", {
  folder <- withr::local_tempdir()
  key <- new_key()
  allowed_signers(qa = key, file = file.path(folder, "allowed_signers"))
  bundle <- file.path(folder, "bundle")
  suppressMessages(oq_bundle(mixed_record(), bundle))
  file <- sign_as(bundle, key)
  document <- document_of(bundle, "html")
  said <- audit(bundle, document)
  expect_match(said, "SHA256SUMS: OK.*Good \"valpack\" signature for qa.*meaning: reviewed")
  expect_no_match(said, "REFUSED")

  writeLines(sub("reviewed", "approved", readLines(file)), file)
  moved <- sign_as(bundle_of(mixed_record(), known_failure), key)
  file.copy(paste0(moved, c("", ".sig")), dirname(file))
  said <- strsplit(audit(bundle, document), "\n")[[1L]]
  expect_length(grep("^REFUSED", said), 2L)
})

test_that("a plan's signatures travel into the bundle, and its roles have to sign", {
  key <- new_key()
  signers <- allowed_signers(qa = key)
  plan <- write_plan("packages: whisker", "document: {must_sign: [reviewed, approved]}")
  sign_as(plan, key, "authored")
  cat("title: Reworded\n", file = plan, append = TRUE)
  sign_as(plan, key, "approved")
  expect_setequal(oq_signatures(plan, signers)$state, c("other digest", "valid"))
  oq <- run_plan(plan)
  late <- sign_as(plan, key, "reviewed")
  lines <- readLines(late)
  writeLines(sub("reviewed", "approved", lines), late)
  expect_error(run_plan(plan), "is not what was signed")
  expect_error(bundle_of(oq), "is not what was signed")
  writeLines(lines, late)
  bundle <- bundle_of(oq_read(bundle_of(oq)))
  rows <- oq_signatures(bundle, signers)
  expect_setequal(paste(rows$meaning, rows$before_run), c("approved TRUE", "reviewed FALSE"))

  sign_as(bundle, key, "reviewed")
  expect_refused(bundle, "missing: the signature \"approved\"", signers)
  sign_as(bundle, key, "approved")
  expect_length(verify_signed(bundle, signers = signers), 1L)
})

test_that("a key with a passphrase and a key in an agent sign a bundle of format 1", {
  skip_if_not(has_programs("ssh-agent", "ssh-add"))
  folder <- withr::local_tempdir()
  utils::untar(test_path("fixtures", "released-0.1.0.tar.gz"), exdir = folder)
  bundle <- file.path(folder, "bundle")
  key <- new_key("a passphrase")
  asker <- file.path(folder, "ask")
  writeLines(c("#!/bin/sh", "echo \"$ANSWER\""), asker)
  Sys.chmod(asker, "755")
  socket <- file.path(withr::local_tempdir(tmpdir = "/tmp"), "agent")
  withr::local_envvar(
    SSH_ASKPASS = asker, SSH_ASKPASS_REQUIRE = "force", SSH_AUTH_SOCK = socket, ANSWER = "wrong"
  )
  expect_error(sign_as(bundle, key), "incorrect passphrase")
  withr::local_envvar(ANSWER = "a passphrase")
  sign_as(bundle, key)

  agent <- processx::process$new("ssh-agent", c("-D", "-a", socket), stdout = "|")
  withr::defer(agent$kill())
  agent$poll_io(10000L)
  processx::run("ssh-add", key)
  unlink(key)
  sign_as(bundle, paste0(key, ".pub"), "approved")
  expect_equal(oq_signatures(bundle, allowed_signers(qa = key))$state, c("valid", "valid"))
  expect_match(text_of_document(document_of(bundle, "html")), "Qualified, with 1 accepted")
})

test_that("the shell signs, verifies and writes the document", {
  key <- new_key()
  bundle <- bundle_of(mixed_record())
  signers <- c("--signers", allowed_signers(qa = key))
  expect_equal(valpack("verify", bundle, signers)$status, 1L)
  signing <- c("sign", bundle, "--key", key, "--name", "QA", "--meaning")
  expect_equal(valpack(signing, "liked")$status, 3L)
  expect_equal(valpack(signing, "reviewed")$status, 0L)
  expect_match(valpack("verify", bundle, signers)$stdout, "reviewed by QA .*key of qa")
  file <- tempfile(fileext = ".html")
  expect_equal(valpack("document", bundle, file, signers, "--must-sign", "approved")$status, 0L)
  expect_match(text_of_document(file), "valid, key of qa.*approved.*not signed")
})
