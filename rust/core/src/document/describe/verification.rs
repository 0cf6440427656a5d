//! How an auditor checks the bundle and its signatures, with R or without.

use super::{Seal, Subject, headed};
use crate::document::{Block, Text};

/// OpenSSH checks a key's dates against the time that it is given. A test runs this as it is printed.
const CHECK_SIGNATURES: &str = r#"digest=$(sha256sum SHA256SUMS | cut -c 1-64)
for file in signatures/*.txt; do
  at=$(sed -n 's/^time: //p' "$file" | tr -cd 0-9)
  set -- -f ../allowed_signers -s "$file.sig" -O "verify-time=$at"
  who=$(TZ=UTC ssh-keygen -Y find-principals "$@" | head -n 1)
  TZ=UTC ssh-keygen -Y verify "$@" -I "$who" -n valpack < "$file" &&
    grep -qx "digest: $digest" "$file" && cat "$file" ||
    echo "REFUSED: $file"
done"#;

pub fn section(subject: &Subject) -> Vec<Block> {
    let say = |text| Block::Paragraph(Text::with_code(text));
    let (digest, comparison) = match &subject.seal {
        Seal::Draft => {
            return vec![say("A draft cannot be verified. Seal the run with `oq_bundle()`.")];
        }
        Seal::Inside => ("<the digest on file>", "sha256sum SHA256SUMS".into()),
        Seal::Digest(digest) => {
            (&**digest, format!("echo '{digest}  SHA256SUMS' |\n  sha256sum -c"))
        }
    };
    let mut blocks = vec![say("The evidence is a folder, the bundle. Its file `SHA256SUMS` has \
                               the digest of every other file, and the digest of that stands \
                               for the whole. This document is made from the bundle, and is not \
                               signed itself. Run these commands in the bundle's folder.")];
    blocks.extend(headed(
        "With R",
        [
            say("This also finds added files, and derives the tables and the conclusion again."),
            Block::Code(format!("valpack::oq_verify(\n  \".\", \"{digest}\"\n)")),
            say("To check the signatures too, add `signers = \"../allowed_signers\"`."),
        ],
    ));
    blocks.extend(headed(
        "Without R",
        [
            Block::Code(format!("{comparison}\nsha256sum -c --quiet SHA256SUMS")),
            say("For the signatures, put the organisation's `allowed_signers` file beside the \
                 bundle."),
            Block::Code(CHECK_SIGNATURES.into()),
            Block::note(
                "A signature shows that the holder of a key made that statement about this \
                 bundle. Its time is that of the signer's clock, and nothing shows that a \
                 signature has been removed.",
            ),
        ],
    ));
    blocks
}
