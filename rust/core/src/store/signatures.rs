//! A folder of signatures: statements, each with OpenSSH's signature beside it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::limits;
use crate::error::{AtPath, Result};
use crate::model::{SignatureFiles, Statement};

/// In a bundle. Its own are outside the seal, and those of its plan inside.
pub const OF_BUNDLE: &str = "signatures";
pub const OF_PLAN: &str = "plan.yml.signatures";

const ENDING: &str = ".sig";

pub fn folder_of_plan(plan: &Path) -> PathBuf {
    plan.with_added_extension("signatures")
}

/// The names are printed in commands for a shell.
pub fn is_statement_name(name: &str) -> bool {
    let stem = name.strip_suffix(".txt").unwrap_or_default();
    stem.starts_with(|it: char| it.is_ascii_alphanumeric())
        && stem.chars().all(|it| it.is_ascii_alphanumeric() || it == '-')
}

/// Returns the signatures, and the names of whatever else is there.
pub fn read(folder: &Path) -> Result<(Vec<SignatureFiles>, Vec<String>)> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Default::default()),
        other => other.reading(folder)?,
    };
    let name_of = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let mut others: BTreeSet<String> =
        entries.map(name_of).collect::<io::Result<_>>().reading(folder)?;
    let text = |name: &str| {
        let path =
            Some(folder.join(name)).filter(|it| it.symlink_metadata().is_ok_and(|it| it.is_file()));
        String::from_utf8(limits::SIGNATURE.read(&path?).ok()?).ok()
    };
    let mut found = Vec::new();
    for name in others.clone().into_iter().filter(|it| is_statement_name(it)) {
        let beside = format!("{name}{ENDING}");
        if let Some((statement, signature)) = text(&name).zip(text(&beside)) {
            others.remove(&name);
            others.remove(&beside);
            found.push(SignatureFiles { name, statement, signature });
        }
    }
    Ok((found, Vec::from_iter(others)))
}

/// Without those of its earlier wordings.
pub fn of_plan(plan: &Path, digest: &str) -> Result<Vec<SignatureFiles>> {
    let (mut found, _) = read(&folder_of_plan(plan))?;
    found.retain(|it| Statement::parse(&it.statement).is_some_and(|it| it.digest == digest));
    Ok(found)
}

/// Each file's name, and its text.
pub fn files_of(signature: &SignatureFiles) -> [(String, &str); 2] {
    let SignatureFiles { name, statement, signature } = signature;
    [(name.clone(), statement), (format!("{name}{ENDING}"), signature)]
}

/// Half a signature would keep the bundle from verifying, so it is taken back.
pub fn write(folder: &Path, signature: &SignatureFiles) -> Result<()> {
    fs::create_dir_all(folder).writing(folder)?;
    let mut made = Vec::new();
    let outcome = files_of(signature).into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        limits::SIGNATURE.check_file(text.len() as u64, &path)?;
        let mut file = File::create_new(&path).writing(&path)?;
        made.push(path.clone());
        file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).writing(&path)
    });
    made.iter().filter(|_| outcome.is_err()).for_each(|path| drop(fs::remove_file(path)));
    outcome
}
