//! Compares a run's results with those of its baseline, and records what differs.

use std::path::Path;

use super::Context;
use crate::error::{Error, Result};
use crate::model::{Session, TOLERANCE};
use crate::process::Flow;
use crate::store::drift::{baseline_digest, compare_records};
use crate::store::read_record;

/// The baseline's folder, if there is one and this host is to compare with it.
pub fn unchanged(session: &Session) -> Result<Option<&Path>> {
    match session.baseline.as_deref().filter(|_| session.baseline_sha256.is_some()) {
        Some(dir) if baseline_digest(dir).ok() != session.baseline_sha256 => Err(Error::Changed(
            vec![format!("the baseline '{}' has changed or is gone", dir.display())],
        )),
        same => Ok(same),
    }
}

pub fn compare(run: &Context) -> Flow<()> {
    let Some(baseline) = run.control.or_fail(unchanged(&run.request.session))? else {
        return Ok(());
    };
    run.control.go_on()?;
    let compare = || compare_records([&read_record(baseline)?, &read_record(&run.dir)?], TOLERANCE);
    let drifts = run.control.or_fail(compare())?.into_iter().enumerate();
    drifts.flat_map(|(id, drift)| drift.into_entries(id)).try_for_each(|it| run.recorder.append(it))
}
