//! `SHA256SUMS`, in the form that `sha256sum -c` reads. It covers every file but the signatures.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::folder::LOST_AND_FOUND;
use crate::error::{AtPath, Result};
use crate::store::limits;
use crate::store::signatures::{self, OF_BUNDLE, files_of};
use crate::{digest, parallel};

pub const SUMS: &str = "SHA256SUMS";

/// With so many lines that name no file, it is some other file, and the rest is not read.
const MOST_BAD_LINES: usize = 100;

/// `sums` maps each file's name to its digest.
pub fn write(sums: BTreeMap<String, String>) -> String {
    sums.iter().map(|(name, digest)| format!("{digest}  {name}\n")).collect()
}

/// Whether this one file is as it was sealed.
pub fn covers(folder: &Path, name: &str) -> Result<bool> {
    let line = format!("{}  {name}", digest::of_file(&folder.join(name))?);
    Ok(String::from_utf8_lossy(&limits::SEAL.read(&folder.join(SUMS))?)
        .lines()
        .any(|it| it == line))
}

/// Returns the digest of `SHA256SUMS`, and a line for each way in which the folder differs from it.
pub fn check(folder: &Path) -> Result<(String, Vec<String>)> {
    let mut present = BTreeMap::new();
    for entry in WalkDir::new(folder).min_depth(1) {
        let entry = match entry {
            // Only root may look into it.
            Err(error) if error.path() == Some(&folder.join(LOST_AND_FOUND)) => continue,
            other => other.map_err(io::Error::from).reading(folder)?,
        };
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if !entry.file_type().is_dir() {
            present.insert(name.to_string_lossy().into_owned(), entry.file_type().is_file());
        }
    }
    if folder.join(OF_BUNDLE).symlink_metadata().is_ok_and(|it| it.is_dir()) {
        for (name, _) in signatures::read(&folder.join(OF_BUNDLE))?.0.iter().flat_map(files_of) {
            present.remove(&format!("{OF_BUNDLE}/{name}"));
        }
    }
    if present.remove(SUMS) != Some(true) {
        return Ok((String::new(), vec![format!("missing: {SUMS}")]));
    }

    // Windows and git may change the line ends. The digest is that of the file as it was written.
    let bytes = limits::SEAL.read(&folder.join(SUMS))?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let mut problems = Vec::new();
    let mut listed = Vec::new();
    for (index, line) in text.split_inclusive('\n').enumerate() {
        match line.strip_suffix('\n').and_then(|line| line.split_once("  ")) {
            Some((digest, name)) if digest.len() == 64 => {
                listed.push((name, digest, present.remove(name)))
            }
            _ => problems.push(format!("changed: {SUMS}, at line {}", index + 1)),
        }
        if problems.len() == MOST_BAD_LINES {
            return Ok((String::new(), problems));
        }
    }
    // Only plain files that the walk found are opened, whatever the list names.
    let compare = |&(name, expected, is_file): &(&str, &str, Option<bool>)| match is_file {
        None => Some(format!("missing: {name}")),
        Some(false) => Some(format!("changed: {name} is not a plain file")),
        Some(true) => match digest::of_file(&folder.join(name)) {
            Ok(actual) => (actual != expected).then(|| format!("changed: {name}")),
            Err(error) => Some(error.to_string()),
        },
    };
    problems.extend(parallel::map(&listed, parallel::cores(), compare).into_iter().flatten());
    problems.extend(present.keys().map(|name| format!("added: {name}")));
    Ok((digest::of_bytes(&text), problems))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::error::Error;

    fn sealed() -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("logs")).unwrap();
        let sums = [("a.csv", "one"), ("logs/b.log", "two")].map(|(name, text)| {
            fs::write(dir.path().join(name), text).unwrap();
            (name.to_string(), digest::of_bytes(text))
        });
        fs::write(dir.path().join(SUMS), write(sums.into())).unwrap();
        dir
    }

    #[test]
    fn any_change_of_one_byte_is_caught() {
        let dir = sealed();
        assert_eq!(check(dir.path()).unwrap().1, [""; 0]);
        for name in ["a.csv", "logs/b.log", SUMS] {
            let file = dir.path().join(name);
            let whole = fs::read(&file).unwrap();
            for (at, bit) in
                (0..whole.len()).flat_map(|at| [1, 0x0a, 0x20, 0x80].map(|bit| (at, bit)))
            {
                let mut changed = whole.clone();
                changed[at] ^= bit;
                fs::write(&file, changed).unwrap();
                let problems = check(dir.path()).unwrap().1;
                assert!(!problems.is_empty(), "{name} at {at}");
                assert!(name == SUMS || problems == [format!("changed: {name}")]);
            }
            fs::write(&file, whole).unwrap();
        }
    }

    #[test]
    fn windows_line_ends_change_neither_the_outcome_nor_the_digest() {
        let dir = sealed();
        let (file, before) = (dir.path().join(SUMS), check(dir.path()).unwrap());
        fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n")).unwrap();
        assert_eq!(check(dir.path()).unwrap(), before);
    }

    #[test]
    fn a_huge_list_is_refused_unread() {
        let dir = sealed();
        fs::File::create(dir.path().join(SUMS)).unwrap().set_len(1 << 40).unwrap();
        assert!(matches!(check(dir.path()), Err(Error::TooLarge { .. })));
    }

    #[test]
    fn a_link_does_not_stand_in_for_a_file() {
        let (dir, other) = (sealed(), sealed());
        fs::remove_file(dir.path().join("a.csv")).unwrap();
        std::os::unix::fs::symlink(other.path().join("a.csv"), dir.path().join("a.csv")).unwrap();
        assert_eq!(check(dir.path()).unwrap().1, ["changed: a.csv is not a plain file"]);
    }
}
