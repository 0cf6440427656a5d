//! A driver can fail after its last file. This keeps track of those whose end is in doubt.

use std::collections::{BTreeSet, VecDeque};

use super::progress::Runnable;
use crate::model::{BatchId, BatchRecord, Reason, Row, UnitId, Verdict};

#[derive(Debug, Default)]
pub struct Drivers {
    /// The groups whose files have to run once more, while nothing else does.
    due: BTreeSet<String>,
    /// What one of them gave beside other units.
    failure: Option<Row>,
    /// The journal has yet to be told that they have ended.
    is_unannounced: bool,
}

impl Drivers {
    /// If a run was cut between a driver's last file and its end, that end has not been seen.
    pub fn new(units: &[Runnable], earlier: &BatchRecord) -> Self {
        let groups = |keep: fn(&Runnable) -> bool| {
            BTreeSet::from_iter(units.iter().filter(|it| keep(it)).flat_map(|it| it.driver.clone()))
        };
        let unseen = &groups(|unit| unit.attempts > 0) - &groups(|unit| unit.progress.is_waiting());
        Self {
            due: if earlier.awaits_drivers() { unseen } else { BTreeSet::new() },
            failure: None,
            is_unannounced: units.iter().any(|unit| unit.driver.is_some()),
        }
    }

    pub fn doubt(&mut self, group: String, failure: Row) {
        self.due.insert(group);
        self.failure = Some(failure);
    }

    pub fn are_due(&self) -> bool {
        !self.due.is_empty()
    }

    pub fn take_files(&mut self, units: &[Runnable]) -> VecDeque<usize> {
        let due = std::mem::take(&mut self.due);
        let is_due = |unit: &Runnable| unit.driver.as_ref().is_some_and(|it| due.contains(it));
        (0..units.len()).filter(|&at| is_due(&units[at]) && !units[at].fatal).collect()
    }

    /// The row for drivers that cannot be run again, because of `why`.
    pub fn give_up(&mut self, batch: BatchId, why: &str) -> Row {
        self.failure.take().unwrap_or_else(|| {
            let verdict =
                Verdict::new(Reason::NotReached, format!("Its end was never seen: {why}"));
            Row { batch, unit: UnitId::Driver, verdict, attempt: None }
        })
    }

    pub fn take_end(&mut self) -> bool {
        !self.are_due() && std::mem::take(&mut self.is_unannounced)
    }
}
