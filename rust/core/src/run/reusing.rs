//! Takes over the rows of an earlier run, where all that they rest on is as it was.

use std::collections::{BTreeSet, HashSet};

use super::{Context, identify_all};
use crate::model::{Dependency, Input, Record};
use crate::parallel;
use crate::process::Flow;
use crate::qualify::reuse::{self, Candidate};
use crate::store::transfer;

pub fn carry_over_unchanged(run: &Context, earlier: &Record) -> Flow<()> {
    let mut candidates = reuse::candidates(earlier, &run.request);
    let changed = changed_inputs(run, earlier, &candidates);
    candidates.retain(|it| !inputs_of(earlier, &it.reads).any(|input| changed.contains(input)));

    identify_all(run, &candidates.iter().flat_map(|it| it.depends_on.iter().cloned()).collect())?;
    let is_unchanged = |one: &Dependency| {
        earlier.identities.get(one) == Some(&run.dependencies.inventory.identify(one))
    };
    candidates.retain(|it| it.depends_on.iter().all(is_unchanged));

    let carry_over = |candidate: &Candidate| {
        candidate.depends_on.iter().try_for_each(|one| run.dependencies.record_identity(one))?;
        candidate.batches.iter().try_for_each(|&pair| {
            let entries = run.control.or_fail(transfer::carry_over(earlier, pair, &run.dir))?;
            run.tasks.take_over(pair.0, entries)
        })
    };
    parallel::map(&candidates, run.launch.jobs, carry_over).into_iter().collect()
}

fn inputs_of<'a>(record: &'a Record, sets: &BTreeSet<String>) -> impl Iterator<Item = &'a Input> {
    sets.iter().flat_map(|id| &record.inputs[id])
}

/// Those of which there is no telling are among them.
fn changed_inputs<'a>(
    run: &Context,
    earlier: &'a Record,
    candidates: &[Candidate],
) -> HashSet<&'a Input> {
    let sets = candidates.iter().flat_map(|it| it.reads.iter().cloned()).collect();
    let inputs = Vec::from_iter(HashSet::<&Input>::from_iter(inputs_of(earlier, &sets)));
    let secrets = run.conditions.secrets.as_inputs(&run.launch.key_file);
    let is_same = |input: &Input| {
        let now = || run.dependencies.inventory.surroundings.describe(&input.of, f64::INFINITY);
        input.digest.is_some() && (secrets.contains(input) || now() == input.digest)
    };
    let changed = parallel::map(&inputs, run.launch.jobs, |&it| (!is_same(it)).then_some(it));
    changed.into_iter().flatten().collect()
}
