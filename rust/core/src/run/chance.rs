//! Decides whether a pass is run again, to see which of its results are random by themselves.

use valpack_confine::Access;

use super::Context;
use crate::model::{BatchId, Kind};
use crate::process::{Answer, Child};

/// Only an example is short enough to run twice for that, and only if it does no harm.
pub fn is_to_repeat(run: &Context, batch: BatchId, child: &Child, answer: &Answer) -> bool {
    let accesses = answer.accesses.as_deref().unwrap_or_default();
    let has_lasting_effect = |access: &Access| match access {
        Access::Wrote(path) => run.conditions.confinement.lets_through(path),
        Access::Called(to) => !to.starts_with('/') && !to.starts_with("port "),
        _ => false,
    };
    run.request.batch(batch).1 == Kind::Examples
        && answer.results.is_some()
        && (child.is_seeded() || accesses.contains(&Access::Consulted))
        && !accesses.iter().any(has_lasting_effect)
}
