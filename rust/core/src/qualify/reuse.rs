//! Carries over a package's rows from an earlier run, if nothing that they depend on has changed.

use std::collections::BTreeSet;

use crate::model::{
    BatchId, BatchRecord, Dependency, Kind, Package, Record, Request, Session, SessionChange,
    Status, changes,
};

/// A package whose earlier rows stand, provided that `depends_on` is as it was.
pub struct Candidate {
    /// Each batch of the new run, with its number in the earlier one.
    pub batches: Vec<(BatchId, BatchId)>,
    pub depends_on: BTreeSet<Dependency>,
    /// The ids of the sets of inputs that have to be as they were, too.
    pub reads: BTreeSet<String>,
}

/// Any of these means that no row of the earlier run can stand.
pub fn obstacles(earlier: &Session, now: &Session) -> Vec<SessionChange> {
    [
        earlier.machine.changes_of_system(&now.machine),
        changes!(earlier.machine, now.machine; user),
        changes!(earlier, now; protection),
        earlier.changes_of_conditions(now),
        lowered("timeout", earlier.timeout, now.timeout),
        lowered("unit_timeout", earlier.unit_timeout, now.unit_timeout),
    ]
    .concat()
}

/// More time changes nothing for a package that never ran out of it, and only those are reused.
fn lowered(limit: &str, then: Option<f64>, now: Option<f64>) -> Vec<SessionChange> {
    let is_lower = now.unwrap_or(f64::INFINITY) < then.unwrap_or(f64::INFINITY);
    Vec::from_iter(SessionChange::of(limit, &then, &now).filter(|_| is_lower))
}

pub fn candidates(earlier: &Record, request: &Request) -> Vec<Candidate> {
    let is_in_doubt = !earlier.altered.is_empty();
    if is_in_doubt || !obstacles(&earlier.request.session, &request.session).is_empty() {
        return Vec::new();
    }
    let candidate = |package: &Package| {
        let pair = |&kind: &Kind| {
            let old = earlier.request.find_batch(&package.name, kind)?;
            let then = earlier.request.batch(old).0;
            let is_same = then.path == package.path
                && has_same_supplied_files(kind, (then, &earlier.batches[old]), package);
            let mut statuses =
                earlier.units(&earlier.batches[old]).map(|unit| unit.verdict.status());
            let is_clean = statuses.all(|status| matches!(status, Status::Pass | Status::Skip));
            (is_same && is_clean).then_some((request.find_batch(&package.name, kind)?, old))
        };
        let types = package.types.as_deref().unwrap_or(&request.types);
        let batches: Vec<_> = types.iter().map(pair).collect::<Option<_>>()?;
        let used = batches.iter().flat_map(|&(_, old)| earlier.batches[old].uses.iter().cloned());
        let mut depends_on = earlier.needs_of(&package.name);
        depends_on.extend(used);
        let reads =
            batches.iter().flat_map(|&(_, old)| earlier.batches[old].reads.clone()).collect();
        let was_stable = |one: &Dependency| !earlier.changed.contains(&one.to_string());
        depends_on.iter().all(was_stable).then_some(Candidate { batches, depends_on, reads })
    };
    request.packages.iter().filter_map(candidate).collect()
}

/// Sources and expectations lie outside the package, so its fingerprint does not cover them.
fn has_same_supplied_files(
    kind: Kind,
    (then, ran): (&Package, &BatchRecord),
    now: &Package,
) -> bool {
    let source = |package: &Package| package.source.as_ref().map(|it| it.sha256.clone());
    match kind {
        Kind::Examples | Kind::Tests | Kind::Vignettes => source(then) == source(now),
        Kind::Expectations | Kind::Reference => {
            ran.contents.as_ref().and_then(|it| it.suite.as_ref()).map(|it| &it.sha256)
                == now.folder_of(kind).map(|it| &it.sha256)
        }
    }
}
