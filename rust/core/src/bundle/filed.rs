//! The conclusion that a bundle was filed with, and the deviation log behind it.

use std::collections::HashSet;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::exports::{self, File};
use crate::error::{Error, Result};
use crate::model::{Detail, Record, Status, Tables};
use crate::qualify::{
    Assessment, Conclusion, FormerConclusion, Log, LogEntry, Outcome, Ruling, State,
};
use crate::sheet;
use crate::store::limits;

/// Raise this with any change to the bytes that `oq_verify()` derives again, the wording of the
/// conclusion included, and keep a way to check the older formats.
pub const FORMAT: u32 = 2;
pub const COVER: &str = "bundle.json";
const LOG: &str = "accepted.json";

#[derive(Serialize, Deserialize)]
struct Cover<T> {
    format: u32,
    conclusion: T,
}

#[derive(Serialize)]
struct Stated<'a> {
    #[serde(flatten)]
    conclusion: &'a Conclusion<'a>,
    accepted: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    entry: &'a LogEntry,
    #[serde(flatten)]
    ruling: &'a Ruling,
}

pub fn files(assessment: &Assessment, conclusion: &Conclusion) -> Result<Vec<File>> {
    let entries = conclusion.log.entries.iter().zip(&conclusion.rulings);
    let accepted = entries.map(|(entry, ruling)| Entry { entry, ruling }).collect();
    let cover = Cover { format: FORMAT, conclusion: Stated { conclusion, accepted } };
    Ok(vec![
        (COVER, exports::json(&cover)?),
        (LOG, exports::json(conclusion.log)?),
        ("deviations.csv", sheet::log_as_csv(&assessment.draft(Some(conclusion.log)))?),
    ])
}

/// `None` for a run's folder.
pub fn format_of(dir: &Path) -> Result<Option<u32>> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    if !dir.join(COVER).exists() {
        return Ok(None);
    }
    match read::<Versioned>(dir, COVER)?.format {
        found if found > FORMAT => {
            Err(Error::NewerFormat { path: dir.into(), found, known: FORMAT })
        }
        format => Ok(Some(format)),
    }
}

/// Assesses a run, or a bundle with what it was filed with.
pub fn assess(record: &Record, tables: &Tables) -> Result<Assessment> {
    #[derive(Deserialize)]
    struct FormerLog {
        accepted: Vec<LogEntry>,
    }
    let (mut assessment, dir) = (Assessment::of(record, tables), &record.dir);
    match format_of(dir)? {
        None => {}
        Some(1) => {
            assessment.filed_log.entries =
                read::<Cover<FormerLog>>(dir, COVER)?.conclusion.accepted;
            assessment.former = Some(read::<Cover<_>>(dir, COVER)?.conclusion);
        }
        Some(_) => assessment.filed_log = read(dir, LOG)?,
    }
    Ok(assessment)
}

fn read<T: DeserializeOwned>(dir: &Path, name: &str) -> Result<T> {
    let path = dir.join(name);
    let bytes = path.is_file().then(|| limits::DEVIATIONS.read(&path)).transpose()?;
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).ok_or_else(|| Error::Tampered {
        path: dir.into(),
        problems: vec![format!("missing or damaged: {name}")],
    })
}

/// Whether the rules of format 1 lead from this record and log to that conclusion.
pub fn followed_once(
    former: &FormerConclusion,
    log: &Log,
    record: &Record,
    tables: &Tables,
) -> bool {
    let used = log.entries.iter().zip(&former.accepted).filter(|(_, it)| it.state == State::Used);
    let used = HashSet::<_>::from_iter(used.map(|(entry, _)| entry.place.unit_key()));
    let is_open = |package, kind, unit| !used.contains(&(package, kind, unit, String::new()));
    let rows = |status| tables.details.iter().filter(move |row| row.status == status);
    let is_unexecuted = |package: &[Detail]| !package.iter().any(|row| row.reason.was_executed());

    let outcome = if rows(Status::Fail)
        .any(|row| is_open(row.package, Some(row.r#type), row.unit.as_str()))
    {
        Outcome::Failures
    } else if rows(Status::Harness).next().is_some()
        || !record.is_finished()
        || !record.changed.is_empty()
        || tables
            .details
            .chunk_by(|a, b| a.package == b.package)
            .any(|rows| is_unexecuted(rows) && is_open(rows[0].package, None, "(nothing executed)"))
    {
        Outcome::Incomplete
    } else {
        Outcome::Qualified
    };
    record.format == 1 && former.outcome == outcome && former.title.starts_with(outcome.word())
}
