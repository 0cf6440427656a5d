//! The logs beside a journal: a file for each attempt.

use std::fs;
use std::path::Path;

use super::limits;
use crate::error::{AtPath, Result};
use crate::model::LOGS;

/// Stores one attempt's log and returns its path within the run's folder.
pub fn write_log(dir: &Path, folder: &str, stem: &str, text: &str) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let stem: String = stem.chars().take(120).map(|c| if is_plain(c) { c } else { '_' }).collect();
    let relative = format!("{LOGS}/{folder}/{stem}.log");
    put_log(dir, &relative, text.as_bytes()).map(|()| relative)
}

/// `log` is a path within the run's folder.
pub fn put_log(dir: &Path, log: &str, bytes: &[u8]) -> Result<()> {
    let path = dir.join(log);
    limits::LOG.check_file(bytes.len() as u64, &path)?;
    let parent = path.parent().unwrap_or(dir);
    fs::create_dir_all(parent).writing(parent)?;
    fs::write(&path, bytes).writing(&path)
}

pub fn read_log(file: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&limits::LOG.read(file)?).into_owned())
}
