//! A driver can fail after its last file. This keeps track of those whose end is in doubt.

use std::collections::{BTreeSet, VecDeque};

use super::lane::{Lane, Purpose};
use super::progress::Runnable;
use crate::model::{BatchId, BatchRecord, Reason, Row, Status, UnitId, Verdict};

#[derive(Debug, Default)]
pub struct Drivers {
    /// The groups whose files have to run once more, while nothing else does.
    due: BTreeSet<String>,
    /// What one of them gave beside other units, or without some of its files.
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

    /// Returns the row if it stands. A driver may count on having run all its files, and on having
    /// the machine to itself, so otherwise it is run again.
    pub fn failed(
        &mut self,
        units: &[Runnable],
        group: Option<&String>,
        lane: &Lane,
        files_run: usize,
        row: Row,
    ) -> Option<Row> {
        let files = Vec::from_iter(units.iter().filter(|unit| unit.driver.as_ref() == group));
        let is_undisturbed = files_run == files.len() && !lane.had_company;
        if is_undisturbed || row.verdict.status() != Status::Fail {
            return Some(row);
        }
        // With a file that ends R, it cannot be run whole. That file has a row to show for it.
        if lane.purpose != Purpose::Drivers && !files.iter().any(|file| file.fatal) {
            self.due.extend(group.cloned());
            self.failure = Some(row);
        }
        None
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
        let failure = self.failure.take();
        let message = match &failure {
            Some(row) => {
                format!("Never run whole and alone: {why} It gave: {}", row.verdict.message)
            }
            None => format!("Its end was never seen: {why}"),
        };
        let (verdict, attempt) =
            (Verdict::new(Reason::NotReached, message), failure.and_then(|row| row.attempt));
        Row { batch, unit: UnitId::Driver, verdict, attempt }
    }

    pub fn take_end(&mut self) -> bool {
        !self.are_due() && std::mem::take(&mut self.is_unannounced)
    }
}
