//! Decides whether a pass is run again, to see which of its results are random by themselves.

use std::collections::HashMap;
use std::sync::OnceLock;

use parking_lot::Mutex;
use valpack_confine::Access;
use valpack_outline::Results;

use super::Context;
use crate::drift::differing_expressions;
use crate::model::{BatchId, Kind, Record, Role, TOLERANCE, UnitId};
use crate::process::{Answer, Child};
use crate::store::drift::shown_results;
use crate::store::read_record;

#[derive(Default)]
pub struct Chance {
    /// A node that cannot read it does without.
    baseline: OnceLock<Option<Record>>,
    /// Those of the units that await their first repeat.
    first_results: Mutex<HashMap<(BatchId, UnitId), Results>>,
}

impl Chance {
    /// A repeat goes without the unit's predecessors, so one that differs is repeated in turn.
    pub fn is_to_repeat(
        &self,
        run: &Context,
        (batch, unit, role): (BatchId, &UnitId, Role),
        child: &Child,
        answer: Answer,
    ) -> bool {
        let Some(results) = answer.results.filter(|_| role != Role::Predecessor) else {
            return false;
        };
        let differs =
            |other: Results| !differing_expressions([&other, &results], TOLERANCE).is_empty();
        let first = self.first_results.lock().remove(&(batch, unit.clone()));
        if role == Role::Repeat {
            return first.is_some_and(differs);
        }
        let Some(accesses) = answer.accesses else { return false };
        let (package, kind) = run.request.batch(batch);
        // Only an example is short enough to run again on a mere suspicion.
        let is_suspect = kind == Kind::Examples && child.is_seeded();
        let in_baseline = || shown_results(self.baseline(run)?, (&package.name, kind), unit);
        let is_due =
            (is_suspect || in_baseline().is_some_and(differs)) && does_no_harm(run, &accesses);
        if is_due {
            self.first_results.lock().insert((batch, unit.clone()), results);
        }
        is_due
    }

    fn baseline(&self, run: &Context) -> Option<&Record> {
        let read = || read_record(run.request.session.baseline.as_ref()?).ok();
        self.baseline.get_or_init(read).as_ref()
    }
}

/// Without a network, any server that a unit can call is the run's own.
fn does_no_harm(run: &Context, accesses: &[Access]) -> bool {
    !accesses.iter().any(|access| match access {
        Access::Wrote(path) => run.conditions.confinement.lets_through(path),
        Access::Called(to) if to.starts_with('/') => false,
        Access::Called(to) => {
            run.request.session.network != Some(false)
                && !accesses.contains(&Access::Served(to.clone()))
        }
        _ => false,
    })
}
