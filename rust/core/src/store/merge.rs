//! Joins the shares of a run into one record.
//!
//! R has compared the shares' settings and machines already, and seen that each has finished.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::transfer;
use super::{Journal, read_record};
use crate::error::{Error, Result};
use crate::model::{Dependency, Entry, Identity, Record, Request, difference};

/// `packages` names all that the run is about, in the order of its rows.
pub fn merge_runs(
    shares: &[PathBuf],
    packages: &[String],
    session: serde_json::Value,
    dir: &Path,
) -> Result<()> {
    let shares: Vec<Record> =
        shares.iter().map(|share| read_record(share)).collect::<Result<_>>()?;
    let Some(first) = shares.first() else {
        return Err(Error::Foreign("there are none".into()));
    };
    let identities = common_identities(&shares)?;
    let owners: Vec<_> = packages.iter().map(|name| owner(&shares, name)).collect::<Result<_>>()?;
    let packages = owners.iter().map(|&(share, place)| share.request.packages[place].clone());
    let request = Request { session, ..first.request.about(packages.collect()) };

    let started = shares.iter().map(|share| share.started).fold(first.started, f64::min);
    let mut journal = Journal::create(dir, &request, started)?;
    for (dependency, identity) in identities {
        journal.append(&Entry::Identified {
            dependency: dependency.clone(),
            identity: identity.clone(),
        })?;
    }
    for package in shares.iter().flat_map(|share| &share.changed) {
        journal.append(&Entry::Changed { package: package.clone() })?;
    }
    for (package, (share, place)) in owners.into_iter().enumerate() {
        for (batch, old) in request.batches_of(package).zip(share.request.batches_of(place)) {
            transfer::copy_logs(share, old, dir)?;
            let reused =
                share.batches[old].reused_from.clone().map(|from| Entry::Reused { batch, from });
            let mut entries = reused.into_iter().chain(transfer::entries(share, (batch, old)));
            entries.try_for_each(|entry| journal.append(&entry))?;
        }
    }
    let mut resumed = Vec::from_iter(shares.iter().flat_map(|share| &share.resumed));
    resumed.sort_by(|a, b| a.total_cmp(b));
    resumed.into_iter().try_for_each(|&at| journal.append(&Entry::Resumed { at }))?;
    let ended = shares.iter().filter_map(|share| share.ended).fold(started, f64::max);
    journal
        .append(&Entry::Closed { at: ended, interrupted: !shares.iter().all(Record::is_finished) })
}

/// A record has one fingerprint for each package, so the shares must agree on those they both used.
fn common_identities(shares: &[Record]) -> Result<BTreeMap<&Dependency, &Option<Identity>>> {
    let mut common = BTreeMap::new();
    for (place, share) in shares.iter().enumerate() {
        for earlier in &shares[..place] {
            let differences = Vec::from_iter(share.identities.iter().filter_map(|(one, found)| {
                difference(one, earlier.identities.get(one)?.as_ref(), found.as_ref())
            }));
            if !differences.is_empty() {
                let (earlier, share) = (earlier.dir.display(), share.dir.display());
                return Err(Error::Foreign(format!(
                    "from '{earlier}' to '{share}', {}",
                    differences.join("; ")
                )));
            }
        }
        common.extend(&share.identities);
    }
    Ok(common)
}

/// The one share that has the package, and the package's place in it.
fn owner<'a>(shares: &'a [Record], name: &str) -> Result<(&'a Record, usize)> {
    let owners = shares.iter().filter_map(|share| Some((share, share.request.find_package(name)?)));
    match Vec::from_iter(owners)[..] {
        [only] => Ok(only),
        ref others => Err(Error::Foreign(format!(
            "{name} is in {} of them, so their hosts did not have the same files to divide",
            others.len()
        ))),
    }
}
