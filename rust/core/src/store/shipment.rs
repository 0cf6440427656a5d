//! Part of a run as one string, so that it can travel between hosts that share no file system.
//!
//! An assignment is an unfinished run of one package. A node unpacks it and resumes it like any
//! other, which checks the fingerprints and leaves finished units alone. What that adds to the
//! journal comes back with its logs.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Journal, journal, limits, transfer};
use crate::error::{Error, Result};
use crate::host;
use crate::model::{Entry, Record, Request};

#[derive(Serialize, Deserialize)]
pub struct Shipment {
    /// About one package, with its batches numbered from 0.
    pub request: Request,
    pub entries: Vec<Entry>,
    /// Each log and file of results, by its path within the run's folder.
    pub logs: BTreeMap<String, Bytes>,
}

#[derive(Serialize, Deserialize)]
pub struct Bytes(#[serde(with = "hex")] pub Vec<u8>);

impl Shipment {
    /// What a node needs to go on with the package that has this place in the request.
    pub fn assignment(record: &Record, package: usize) -> Self {
        let whole = &record.request;
        let own = whole.packages[package].clone();
        let mut needs = record.needs_of(&own.name);
        needs.extend(
            whole.batches_of(package).flat_map(|id| record.batches[id].uses.iter().cloned()),
        );
        let identified = needs.into_iter().filter_map(|dependency| {
            let identity = record.identities.get(&dependency)?.clone();
            Some(Entry::Identified { dependency, identity })
        });
        let known =
            whole.batches_of(package).enumerate().flat_map(|pair| transfer::entries(record, pair));
        let mut request = whole.about(vec![own]);
        // The host that planned the run compares the results, so a node need not have the baseline.
        request.session.baseline_sha256 = None;
        Self { request, entries: identified.chain(known).collect(), logs: BTreeMap::new() }
    }

    pub fn to_text(&self) -> Result<String> {
        let text = serde_json::to_string(self).map_err(|it| Error::Internal(it.to_string()))?;
        check_size(text.len()).map(|()| text)
    }

    pub fn from_text(text: &str) -> Result<Self> {
        check_size(text.len())?;
        serde_json::from_str(text)
            .map_err(|error| Error::Internal(format!("a shipment cannot be read: {error}.")))
    }
}

fn check_size(bytes: usize) -> Result<()> {
    limits::SHIPMENT.check(bytes as u64, "The record of one package, with its logs,")
}

/// Makes `dir` the unfinished run that an assignment holds.
pub fn unpack_assignment(assignment: &str, dir: &Path) -> Result<()> {
    let Shipment { request, entries, .. } = Shipment::from_text(assignment)?;
    let mut journal = Journal::create(dir, &request, host::now())?;
    entries.iter().try_for_each(|entry| journal.append(entry))
}

/// What the run in `dir` has recorded since it was resumed.
pub fn pack_results(dir: &Path) -> Result<String> {
    let mut entries = journal::read(dir)?;
    let resumed = entries.iter().rposition(|entry| matches!(entry, Entry::Resumed { .. }));
    let added = entries.split_off(resumed.map_or(entries.len(), |at| at + 1));
    let (mut logs, mut size) = (BTreeMap::new(), 0);
    for entry in &added {
        let Entry::Attempt(attempt) = entry else { continue };
        for file in attempt.files() {
            let bytes = limits::LOG.read(&dir.join(&file))?;
            size += 2 * bytes.len();
            check_size(size)?;
            logs.insert(file, Bytes(bytes));
        }
    }
    Shipment { request: Record::fold(dir, entries)?.request, entries: added, logs }.to_text()
}
