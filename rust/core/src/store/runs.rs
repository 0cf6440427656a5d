//! Stored runs as wholes: what state one is in, and removing one.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::journal::{lock_existing, read};
use crate::error::{AtPath, Error, Result};
use crate::model::{Entry, JOURNAL, LOGS};

#[derive(Debug, Serialize)]
pub struct RunInfo {
    pub started: Option<f64>,
    pub packages: Option<usize>,
    pub state: &'static str,
}

/// Describes a run for a listing, in which one damaged run must not hide the others.
pub fn inspect_run(dir: &Path) -> RunInfo {
    let entries = read(dir).unwrap_or_default();
    let Some(Entry::Opened { at, request, .. }) = entries.first() else {
        return RunInfo { started: None, packages: None, state: "unreadable" };
    };
    let state = match entries.last() {
        Some(Entry::Closed { interrupted: false, .. }) => "finished",
        _ if is_running(dir) => "running",
        _ => "unfinished",
    };
    RunInfo { started: Some(*at), packages: Some(request.packages.len()), state }
}

pub fn is_running(dir: &Path) -> bool {
    matches!(lock_existing(dir), Err(Error::Locked(_)))
}

/// Deletes what valpack wrote, and the folder too if that leaves it empty.
pub fn remove_run(dir: &Path) -> Result<()> {
    let _lock = lock_existing(dir)?;
    if dir.join(LOGS).exists() {
        fs::remove_dir_all(dir.join(LOGS)).writing(dir)?;
    }
    fs::remove_file(dir.join(JOURNAL)).writing(dir)?;
    let _ = fs::remove_dir(dir);
    Ok(())
}
