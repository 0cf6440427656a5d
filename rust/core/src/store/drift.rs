//! Reads the results of two records, a unit at a time, and has them compared.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use valpack_outline::Results;

use super::logs::read_log;
use super::results::read_results;
use crate::error::Result;
use crate::model::{
    Attempt, BatchDrift, BatchId, Extent, JOURNAL, Kind, Record, Role, UnitDrift, UnitId,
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
        for (unit, side) in shown(new, id) {
            pairs.push(Pair { id, unit, old: earlier.remove(unit), new: side });
        }
        drift.extent.one_sided = earlier.values().filter(|it| it.shown.results.is_some()).count();
        drift.suspects =
            then.map(|then| drift::suspects([(old, then), (new, id)])).unwrap_or_default();
    }

    let exports = Vec::from_iter(new.batches.iter().map(|batch| {
        HashSet::from_iter(batch.contents.iter().flat_map(|it| &it.exports).map(String::as_str))
    }));
    let compare = |pair: &Pair| pair.compare(&exports[pair.id], tolerance);
    for (pair, outcome) in pairs.iter().zip(parallel::map(&pairs, parallel::cores(), compare)) {
        let (found, extent) = outcome?;
        drifts[pair.id].extent += extent;
        drifts[pair.id]
            .units
            .extend(found.filter(|it| !it.findings.is_empty() || !it.set_aside.is_empty()));
    }
    Ok(drifts)
}

/// `None` also if they cannot be read. The comparison at the end of the run says why.
pub fn shown_results(
    record: &Record,
    (package, kind): (&str, Kind),
    unit: &UnitId,
) -> Option<Results> {
    let batch = &record.batches[record.request.find_batch(package, kind)?];
    let number = batch.rows.get(unit)?.0.attempt?;
    results_of(record, batch.attempts_at(unit).iter().find(|it| it.number == number)?).ok()?
}

fn results_of(record: &Record, attempt: &Attempt) -> Result<Option<Results>> {
    let kept = attempt.results_file().zip(attempt.results.as_ref());
    kept.map(|(file, kept)| read_results(&record.dir.join(file), &kept.digest)).transpose()
}

fn shown(record: &Record, id: BatchId) -> impl Iterator<Item = (&UnitId, Side<'_>)> {
    let units = record.units(&record.batches[id]).filter(|unit| !unit.name.is_extra());
    units.filter_map(move |unit| {
        Some((unit.name, Side { record, shown: unit.shown?, attempts: unit.attempts }))
    })
}

/// A unit in one of the records.
#[derive(Clone, Copy)]
struct Side<'a> {
    record: &'a Record,
    shown: &'a Attempt,
    attempts: &'a [Attempt],
}

impl Side<'_> {
    fn read(&self, by_log: bool, tolerance: f64) -> Result<Results> {
        if by_log {
            return read_log(&self.record.dir.join(&self.shown.log))
                .map(|it| drift::results_in_log(&it));
        }
        let mut results = results_of(self.record, self.shown)?.unwrap_or_default();
        let repeats = self.attempts.iter().filter(|it| it.role == Role::Repeat);
        if let [.., one, other] = Vec::from_iter(repeats)[..]
            && let Some(repeats) =
                results_of(self.record, one)?.zip(results_of(self.record, other)?)
        {
            drift::mark_random(&mut results, [&repeats.0, &repeats.1], tolerance);
        }
        Ok(results)
    }
}

struct Pair<'a> {
    id: BatchId,
    unit: &'a UnitId,
    old: Option<Side<'a>>,
    new: Side<'a>,
}

impl Pair<'_> {
    fn compare(
        &self,
        exports: &HashSet<&str>,
        tolerance: f64,
    ) -> Result<(Option<UnitDrift>, Extent)> {
        let (new, (package, kind)) = (self.new, self.new.record.request.batch(self.id));
        let kept = [self.old, Some(new)].map(|side| side?.shown.results.as_ref());
        // Format 1 has no results, and R echoes only the code of examples and plain scripts.
        let by_logs = self.old.is_some_and(|old| old.record.format.min(new.record.format) == 1)
            && (kind == Kind::Examples || kind == Kind::Tests && new.shown.cases.is_empty());
        let Some(old) = self.old.filter(|_| by_logs || !kept.contains(&None)) else {
            return Ok((
                None,
                Extent { one_sided: (kept != [None; 2]).into(), ..Extent::default() },
            ));
        };
        if let Some(same) = kept[0].filter(|_| kept[0] == kept[1]) {
            return Ok((None, Extent { units: 1, paired: same.expressions, ..Extent::default() }));
        }
        let results = [old.read(by_logs, tolerance)?, new.read(by_logs, tolerance)?];
        let (found, extent) =
            drift::compare_unit((&package.name, exports), self.unit, results.each_ref(), tolerance);
        Ok((Some(found), Extent { by_logs: by_logs.into(), ..extent }))
    }
}
