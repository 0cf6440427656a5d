//! Copies the shares of a run into one record.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Journal, limits, logs, read_record, transfer};
use crate::error::Result;
use crate::model::Entry;
use crate::qualify::merge::{Whole, join};

pub fn merge_runs(shares: &[PathBuf], dir: &Path) -> Result<()> {
    let shares: Vec<_> = shares.iter().map(|share| read_record(share)).collect::<Result<_>>()?;
    let Whole { request, owners, identities } = join(&shares)?;

    let started = shares.iter().map(|share| share.started).fold(f64::MAX, f64::min);
    let mut journal = Journal::create(dir, &request, started)?;
    if request.plan.is_some() {
        let mut seen = HashSet::new();
        let checks = shares.iter().flat_map(|share| share.installation.iter().flatten());
        let checks = checks.filter(|it| seen.insert(*it)).cloned().collect();
        journal.append(&Entry::Checked { checks })?;
    }
    for share in &shares {
        for list in share.file_lists().filter(|it| share.dir.join(it).is_file()) {
            logs::put_log(dir, &list, &limits::LOG.read(&share.dir.join(&list))?)?;
        }
    }
    for (dependency, identity) in identities {
        journal.append(&Entry::Identified {
            dependency: dependency.clone(),
            identity: identity.clone(),
        })?;
    }
    for package in shares.iter().flat_map(|share| &share.changed) {
        journal.append(&Entry::Changed { package: package.clone() })?;
    }
    for path in shares.iter().flat_map(|share| &share.altered) {
        journal.append(&Entry::Altered { path: path.clone() })?;
    }
    for (package, (share, place)) in owners.into_iter().enumerate() {
        for (batch, old) in request.batches_of(package).zip(share.request.batches_of(place)) {
            transfer::copy_logs(share, old, dir)?;
            let reused =
                share.batches[old].reused_from.clone().map(|from| Entry::Reused { batch, from });
            let drift =
                share.batches[old].drift.iter().flat_map(|it| it.clone().into_entries(batch));
            let entries = reused.into_iter().chain(transfer::entries(share, (batch, old)));
            entries.chain(drift).try_for_each(|entry| journal.append(&entry))?;
        }
    }
    let mut resumed = Vec::from_iter(shares.iter().flat_map(|share| &share.resumed));
    resumed.sort_by(|a, b| a.total_cmp(b));
    resumed.into_iter().try_for_each(|&at| journal.append(&Entry::Resumed { at }))?;
    let ended = shares.iter().filter_map(|share| share.ended).fold(started, f64::max);
    journal.append(&Entry::Closed { at: ended, interrupted: false })
}
