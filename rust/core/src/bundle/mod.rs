//! Writes a run as a sealed folder that can be checked without trusting us, and checks one.

mod exports;
mod folder;
mod report;
mod seal;
mod trace;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use folder::refuse_if_taken;
pub use trace::TraceTables;

use self::folder::Staging;
use crate::error::{AtPath, Error, Result};
use crate::model::{JOURNAL, Record, Tables};
use crate::qualify::{Assessment, LogEntry};
use crate::store::{journal, limits, read_record};
use crate::{digest, parallel};

/// Raise this with any change to the bytes of `exports`, and keep a way to check the older ones.
const FORMAT: u32 = 1;
const COVER: &str = "bundle.json";

#[derive(Serialize, Deserialize)]
struct Cover {
    format: u32,
    #[serde(default)]
    conclusion: Value,
}

/// Returns the digest of `SHA256SUMS`.
pub fn write_bundle(
    run: &Path,
    path: &Path,
    log: Vec<LogEntry>,
    trace: Option<TraceTables>,
) -> Result<String> {
    let staging = Staging::new(path)?;
    let journal = fs::read(run.join(JOURNAL)).reading(run)?;
    let record = Record::fold(run, journal::parse(&journal, &run.join(JOURNAL))?)?;
    let tables = Tables::of(&record);
    let conclusion = Assessment::of(&record, &tables).conclude(log);

    let logs = Vec::from_iter(logs_of(&record));
    let folders = BTreeSet::from_iter(logs.iter().filter_map(|log| Path::new(log).parent()));
    folders.into_iter().try_for_each(|folder| staging.make_folder(folder))?;
    let copy = |log: &&str| staging.put(log, &fs::read(run.join(log)).reading(&run.join(log))?);
    let mut sums = parallel::map(&logs, parallel::cores(), copy);

    let mut files = exports::all(&record, &tables)?;
    files.extend(report::all(&record, &tables, &conclusion, trace.as_ref())?);
    files.extend(trace.map(|trace| trace.files()).transpose()?.into_iter().flatten());
    files.push((COVER, exports::json(&Cover { format: FORMAT, conclusion: json!(conclusion) })?));
    files.push((JOURNAL, journal));
    sums.extend(files.iter().map(|(name, bytes)| staging.put(name, bytes)));
    let sums = seal::write(sums.into_iter().collect::<Result<_>>()?);
    let (_, digest) = staging.put(seal::SUMS, sums.as_bytes())?;
    staging.finish()?;
    Ok(digest)
}

/// Returns the digest of `SHA256SUMS`, or an error that names everything that is wrong.
pub fn verify_bundle(path: &Path, filed_digest: Option<&str>) -> Result<String> {
    let (digest, mut problems) = seal::check(path)?;
    if filed_digest.is_some_and(|filed| !filed.eq_ignore_ascii_case(&digest)) {
        problems
            .push(format!("changed: {} has the digest {digest}, not the one given", seal::SUMS));
    }
    if problems.is_empty() {
        problems = disagreements(path)?;
    }
    if problems.is_empty() {
        Ok(digest)
    } else {
        Err(Error::Tampered { path: path.into(), problems })
    }
}

/// Catches an edit after which `SHA256SUMS` was written anew.
fn disagreements(path: &Path) -> Result<Vec<String>> {
    let file = path.join(COVER);
    let cover = file.is_file().then(|| limits::DEVIATIONS.read(&file)).transpose()?;
    let Some(Cover { format, .. }) = cover.and_then(|it| serde_json::from_slice(&it).ok()) else {
        return Ok(vec![format!("missing or damaged: {COVER}")]);
    };
    if format > FORMAT {
        return Err(Error::NewerFormat { path: path.into(), found: format, known: FORMAT });
    }
    let record = read_record(path)?;
    let exports = exports::all(&record, &Tables::of(&record))?;
    let digest_of = |name| digest::of_file(&path.join(name)).ok();
    let differing =
        exports.iter().filter(|(name, bytes)| digest_of(name) != Some(digest::of_bytes(bytes)));
    let differing = differing.map(|(name, _)| format!("disagrees with {JOURNAL}: {name}"));
    let expected = logs_of(&record).into_iter().chain(report::FILES);
    let missing = expected.filter(|name| !path.join(name).is_file());
    Ok(differing.chain(missing.map(|name| format!("missing: {name}"))).collect())
}

fn logs_of(record: &Record) -> BTreeSet<&str> {
    let attempts = record.batches.iter().flat_map(|batch| batch.attempts.values().flatten());
    attempts.map(|attempt| attempt.log.as_str()).collect()
}

fn internal(error: impl ToString) -> Error {
    Error::Internal(error.to_string())
}
