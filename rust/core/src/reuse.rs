//! Carries over a package's rows from an earlier run, if nothing that they depend on has changed.
//!
//! R has compared the two runs' settings and machines already.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::error::{AtPath, Result};
use crate::inventory::{Dependency, closure};
use crate::journal::{self, Attempt, Entry, Row};
use crate::record::{BatchRecord, Record};
use crate::request::{BatchId, Package, Request};
use crate::verdict::Status;

/// A package whose earlier rows stand, provided that `depends_on` is as it was.
pub struct Candidate {
    /// Each batch of the new run, with its number in the earlier one.
    pub batches: Vec<(BatchId, BatchId)>,
    pub depends_on: BTreeSet<Dependency>,
}

pub fn candidates(earlier: &Record, request: &Request) -> Vec<Candidate> {
    let candidate = |package: &Package| {
        let pair = |kind: &String| {
            let old = earlier.request.find_batch(&package.name, kind)?;
            let then = earlier.request.batch(old).0;
            let is_same = then.path == package.path
                && has_same_supplied_files(kind, (then, &earlier.batches[old]), package);
            let mut statuses =
                earlier.units(&earlier.batches[old]).map(|unit| unit.verdict.status());
            let is_clean = statuses.all(|status| matches!(status, Status::Pass | Status::Skip));
            (is_same && is_clean).then_some((request.find_batch(&package.name, kind)?, old))
        };
        let batches: Vec<_> = request.types.iter().map(pair).collect::<Option<_>>()?;
        let used = batches.iter().flat_map(|&(_, old)| earlier.batches[old].uses.iter().cloned());
        let requires = |one: &Dependency| match earlier.identities.get(one) {
            Some(Some(identity)) => identity.requires.clone(),
            _ => Vec::new(),
        };
        let mut depends_on = closure([Dependency::Package(package.name.clone())], requires);
        depends_on.extend(used);
        let was_stable = |one: &Dependency| !earlier.changed.contains(&one.to_string());
        depends_on.iter().all(was_stable).then_some(Candidate { batches, depends_on })
    };
    request.packages.iter().filter_map(candidate).collect()
}

/// Sources and expectations lie outside the package, so its fingerprint does not cover them.
fn has_same_supplied_files(
    kind: &str,
    (then, ran): (&Package, &BatchRecord),
    now: &Package,
) -> bool {
    let source = |package: &Package| package.source.as_ref().map(|it| it.sha256.clone());
    match kind {
        "tests" => source(then) == source(now),
        "expectations" => {
            ran.suite.as_ref().map(|it| &it.sha256)
                == now.expectations.as_ref().map(|it| &it.sha256)
        }
        _ => true,
    }
}

/// Copies a batch's logs into `dir`, and returns its entries. The rows come last, so that no
/// crash can leave one without its mark.
pub fn carry_over(
    earlier: &Record,
    (batch, old): (BatchId, BatchId),
    dir: &Path,
) -> Result<Vec<Entry>> {
    let then = &earlier.batches[old];
    let mut entries = vec![
        Entry::Reused { batch, from: earlier.dir.clone() },
        Entry::Uses { batch, dependencies: then.uses.iter().cloned().collect() },
        Entry::Listed {
            batch,
            units: then.units.clone().unwrap_or_default(),
            suite: then.suite.clone(),
        },
    ];
    for attempt in earlier.units(then).flat_map(|unit| unit.attempts) {
        let log = earlier.dir.join(&attempt.log);
        journal::put_log(dir, &attempt.log, &fs::read(&log).reading(&log)?)?;
        entries.push(Entry::Attempt(Attempt { batch, ..attempt.clone() }));
    }
    let rows = earlier.units(then).filter_map(|unit| then.rows.get(unit.name));
    entries.extend(
        rows.map(|(row, host)| Entry::Row {
            row: Row { batch, ..row.clone() },
            host: host.clone(),
        }),
    );
    Ok(entries)
}
