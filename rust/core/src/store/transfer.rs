//! Copies a batch from one run's record into another run, where it may have another number.

use std::collections::BTreeMap;
use std::path::Path;

use super::{limits, logs};
use crate::error::Result;
use crate::model::{Attempt, BatchId, BatchRecord, Entry, Record, Row};

/// The entries that tell the batch `old` again, as `batch`. The rows come last, so that no crash
/// can leave one without what it rests on.
pub fn entries(record: &Record, (batch, old): (BatchId, BatchId)) -> Vec<Entry> {
    let then = &record.batches[old];
    let uses = Entry::Uses { batch, dependencies: then.uses.iter().cloned().collect() };
    let reads = then.reads.iter().flat_map(|id| {
        let set = Entry::Inputs { id: id.clone(), inputs: record.inputs[id].clone() };
        [set, Entry::Reads { batch, id: id.clone() }]
    });
    let listed = then.contents.clone().map(|contents| Entry::Listed { batch, contents });
    let ended = then.have_drivers_ended.then_some(Entry::DriversEnded { batch });
    let attempts =
        attempts(then).map(|attempt| Entry::Attempt(Attempt { batch, ..attempt.clone() }));
    let rows = record.units(then).filter_map(|unit| then.rows.get(unit.name));
    let rows = rows
        .map(|(row, host)| Entry::Row { row: Row { batch, ..row.clone() }, host: host.clone() });
    [uses].into_iter().chain(reads).chain(listed).chain(attempts).chain(rows).chain(ended).collect()
}

pub fn copy_logs(record: &Record, batch: BatchId, dir: &Path) -> Result<()> {
    let mut files = attempts(&record.batches[batch]).flat_map(Attempt::files);
    files
        .try_for_each(|file| logs::put_log(dir, &file, &limits::LOG.read(&record.dir.join(&file))?))
}

fn attempts(batch: &BatchRecord) -> impl Iterator<Item = &Attempt> {
    BTreeMap::from_iter(&batch.attempts).into_values().flatten()
}

/// Copies a batch's logs into `dir`, and returns its entries. The mark comes first, so that no
/// crash can leave a row without it.
pub fn carry_over(
    earlier: &Record,
    (batch, old): (BatchId, BatchId),
    dir: &Path,
) -> Result<Vec<Entry>> {
    copy_logs(earlier, old, dir)?;
    let mark = Entry::Reused { batch, from: earlier.dir.clone() };
    Ok([mark].into_iter().chain(entries(earlier, (batch, old))).collect())
}
