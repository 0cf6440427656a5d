//! Keeps the values of masked variables out of all that is stored.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use aho_corasick::AhoCorasick;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::environment::{is_masked_by_default, unmasked};
use crate::error::{Error, Result};
use crate::model::{Input, MASK, Subject, Variables};

/// R wraps and cuts what it prints, so any run of so many characters of a secret is masked too.
const PIECE: usize = 8;

pub struct Secrets {
    values: BTreeMap<String, String>,
    /// `None` if there is nothing to mask.
    pieces: Option<AhoCorasick>,
}

impl Secrets {
    pub fn new(recorded: &Variables, unmasked: &BTreeMap<String, OsString>) -> Result<Self> {
        let masked =
            unmasked.iter().filter(|(name, _)| recorded.get(*name).is_some_and(|it| it == MASK));
        let values: BTreeMap<String, String> =
            masked.map(|(name, value)| (name.clone(), value.to_string_lossy().into())).collect();
        let pieces = Vec::from_iter(values.iter().flat_map(|(name, value)| pieces(name, value)));
        let pieces = (!pieces.is_empty()).then(|| AhoCorasick::new(pieces)).transpose();
        Ok(Self { values, pieces: pieces.map_err(|error| Error::Internal(error.to_string()))? })
    }

    pub fn mask(&self, text: &mut String) {
        let Some(pieces) = &self.pieces else { return };
        let mut found = Vec::from_iter(pieces.find_overlapping_iter(&*text).map(|it| it.range()));
        found.sort_by_key(|range| range.start);
        let (mut masked, mut done) = (String::new(), 0);
        for range in found {
            if range.start > done || done == 0 {
                masked.extend([&text[done..range.start], MASK]);
            }
            done = done.max(range.end);
        }
        *text = masked + &text[done..];
    }

    /// Whether the text holds the whole of one.
    pub fn are_in(&self, text: &str) -> bool {
        let is_there =
            |(name, value): (&String, &String)| is_secret(name, value) && text.contains(value);
        self.values.iter().any(is_there)
    }

    /// Reuse has to know that the values are the same. Without the key, which stays with the user,
    /// the digests are of no help in guessing them.
    pub fn as_inputs(&self, key_file: &Path) -> Vec<Input> {
        let input = |(name, value): (&String, &String)| {
            let keyed =
                key(key_file).ok().and_then(|key| Hmac::<Sha256>::new_from_slice(&key).ok());
            let digest =
                keyed.map(|it| hex::encode(it.chain_update(value).finalize().into_bytes()));
            Input { of: Subject::Secret(name.clone()), digest }
        };
        self.values.iter().map(input).collect()
    }
}

/// For text that reaches the caller by another way than the journal.
pub fn mask_secrets(recorded: &Variables, mut texts: Vec<String>) -> Result<Vec<String>> {
    let secrets = Secrets::new(recorded, &unmasked(recorded)?)?;
    texts.iter_mut().for_each(|text| secrets.mask(text));
    Ok(texts)
}

/// A setting that nobody asked to hide, such as `no_proxy=*`, may be too short to be told from text.
fn is_secret(name: &str, value: &str) -> bool {
    value.len() >= if is_masked_by_default(name) { PIECE } else { 1 }
}

fn pieces(name: &str, value: &str) -> Vec<String> {
    if !is_secret(name, value) {
        return Vec::new();
    }
    let as_r_prints_it = value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    let mut pieces = vec![value.to_string(), as_r_prints_it];
    // A list of hosts has no password in it, and every log has "localhost" and "https://".
    if !name.eq_ignore_ascii_case("no_proxy") {
        for whole in pieces.clone() {
            let is_scheme =
                |word: &str| word.len() <= 12 && word.chars().all(char::is_alphanumeric);
            let url = whole.split_once("://").filter(|(scheme, _)| is_scheme(scheme));
            let characters = Vec::from_iter(url.map_or(&*whole, |(_, rest)| rest).chars());
            pieces.extend(characters.windows(PIECE).map(String::from_iter));
        }
    }
    // The password of `user:password@host`, however short.
    let password = value.rsplit_once('@').and_then(|(before, _)| before.rsplit_once(':'));
    pieces.extend(password.map(|(_, it)| it.to_string()).filter(|it| !it.starts_with("//")));
    pieces.retain(|piece| !piece.trim().is_empty());
    pieces
}

fn key(file: &Path) -> io::Result<Vec<u8>> {
    if let Some(folder) = file.parent().filter(|_| !file.exists()) {
        let mut random = [0; 32];
        File::open("/dev/urandom")?.read_exact(&mut random)?;
        fs::create_dir_all(folder)?;
        // Only its owner can read it. If another run was quicker, that one's key stands.
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        new.write_all(&random)?;
        let _ = new.persist_noclobber(file);
    }
    fs::read(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_it_is_printed() {
        let proxy = "https://ann:pw1@gate.example:3128";
        for (name, value, text, masked) in [
            ("A", "abc", "abcabc, abc", "<masked>, <masked>"),
            ("A", "0123456789abcdefgh", "x 012345678\n9abcdefgh y", "x <masked>\n<masked> y"),
            ("A", "a\"b\\c", "[1] \"a\\\"b\\\\c\"", "[1] \"<masked>\""),
            ("A", "ge\u{e4}ndert-\u{e4}\u{e4}", "ge\u{e4}ndert-...", "<masked>..."),
            ("A", "", "text", "text"),
            ("https_proxy", proxy, proxy, "<masked>"),
            ("https_proxy", proxy, "https://cran pw1", "https://cran <masked>"),
            ("no_proxy", "localhost,.corp", "localhost localhost,.corp", "localhost <masked>"),
            ("no_proxy", "*", "2 * 3", "2 * 3"),
        ] {
            let recorded = [(name.into(), MASK.into())].into();
            let secrets = Secrets::new(&recorded, &[(name.into(), value.into())].into()).unwrap();
            let mut text = text.to_string();
            secrets.mask(&mut text);
            assert_eq!(text, masked);
        }
    }
}
