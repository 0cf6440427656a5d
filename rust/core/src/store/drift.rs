//! Reads the results of two records, a unit at a time, and has them compared.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::logs::read_log;
use super::results::read_results;
use crate::error::Result;
use crate::model::{
    Attempt, BatchDrift, BatchId, Extent, JOURNAL, Kind, Record, UnitDrift, UnitId,
};
use crate::{digest, drift, parallel};

/// It covers the results too, since the journal has their digests.
pub fn baseline_digest(dir: &Path) -> Result<String> {
    digest::of_file(&dir.join(JOURNAL))
}

/// One for each batch of the new record.
pub fn compare_records(records: [&Record; 2], tolerance: f64) -> Result<Vec<BatchDrift>> {
    let [old, new] = records;
    let (mut drifts, mut pairs) = (vec![BatchDrift::default(); new.batches.len()], Vec::new());
    for (id, drift) in drifts.iter_mut().enumerate() {
        let (package, kind) = new.request.batch(id);
        let then = old.request.find_batch(&package.name, kind);
        let mut earlier =
            HashMap::<_, _>::from_iter(then.into_iter().flat_map(|id| shown(old, id)));
        for (unit, attempt) in shown(new, id) {
            pairs.push(Pair { id, unit, attempts: [earlier.remove(unit), Some(attempt)] });
        }
        drift.extent.one_sided = earlier.values().filter(|it| it.results.is_some()).count();
        drift.suspects =
            then.map(|then| drift::suspects([(old, then), (new, id)])).unwrap_or_default();
    }

    let exports = Vec::from_iter(new.batches.iter().map(|batch| {
        HashSet::from_iter(batch.contents.iter().flat_map(|it| &it.exports).map(String::as_str))
    }));
    let compare = |pair: &Pair| pair.compare(records, &exports[pair.id], tolerance);
    for (pair, outcome) in pairs.iter().zip(parallel::map(&pairs, parallel::cores(), compare)) {
        let (found, extent) = outcome?;
        drifts[pair.id].extent += extent;
        drifts[pair.id]
            .units
            .extend(found.filter(|it| !it.findings.is_empty() || !it.set_aside.is_empty()));
    }
    Ok(drifts)
}

fn shown(record: &Record, id: BatchId) -> impl Iterator<Item = (&UnitId, &Attempt)> {
    let units = record.units(&record.batches[id]).filter(|unit| !unit.name.is_extra());
    units.filter_map(|unit| Some((unit.name, unit.shown?)))
}

struct Pair<'a> {
    id: BatchId,
    unit: &'a UnitId,
    attempts: [Option<&'a Attempt>; 2],
}

impl Pair<'_> {
    fn compare(
        &self,
        records: [&Record; 2],
        exports: &HashSet<&str>,
        tolerance: f64,
    ) -> Result<(Option<UnitDrift>, Extent)> {
        let (package, kind) = records[1].request.batch(self.id);
        let with_results = self.attempts.iter().flatten().filter(|it| it.results.is_some()).count();
        let uncompared = (None, Extent { one_sided: with_results.min(1), ..Extent::default() });
        let [Some(old), Some(new)] = self.attempts else { return Ok(uncompared) };
        // Format 1 has no results, and R echoes only the code of examples and plain scripts.
        let by_logs = records.iter().any(|it| it.format == 1)
            && (kind == Kind::Examples || kind == Kind::Tests && new.cases.is_empty());
        if !by_logs && with_results < 2 {
            return Ok(uncompared);
        }
        let read = |record: &Record, attempt: &Attempt| match attempt
            .results_file()
            .zip(attempt.results.as_ref())
        {
            Some((file, digest)) if !by_logs => {
                read_results(&record.dir.join(file), &digest.digest)
            }
            _ => read_log(&record.dir.join(&attempt.log)).map(|log| drift::results_in_log(&log)),
        };
        if let Some(same) = new.results.as_ref().filter(|_| old.results == new.results) {
            return Ok((None, Extent { units: 1, paired: same.expressions, ..Extent::default() }));
        }
        let results = [read(records[0], old)?, read(records[1], new)?];
        let (found, extent) =
            drift::compare_unit((&package.name, exports), self.unit, results.each_ref(), tolerance);
        Ok((Some(found), Extent { by_logs: by_logs.into(), ..extent }))
    }
}
