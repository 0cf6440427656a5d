//! Carries over a package's rows from an earlier run, if nothing that they depend on has changed.
//!
//! R has compared the two runs' settings and machines already.

use std::collections::BTreeSet;

use crate::model::{BatchId, BatchRecord, Dependency, Package, Record, Request, Status};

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
        let mut depends_on = earlier.needs_of(&package.name);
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
