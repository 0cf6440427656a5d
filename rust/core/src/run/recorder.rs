//! The one way into the journal while a run goes on. It masks secrets, and counts the rows.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::control::Control;
use crate::error::Result;
use crate::host;
use crate::model::{Counts, Entry, Record, Row, UnitId};
use crate::process::{Conditions, Flow};
use crate::store::Journal;

pub struct Recorder {
    state: Mutex<State>,
    conditions: Arc<Conditions>,
    control: Arc<Control>,
}

struct State {
    journal: Journal,
    tally: Tally,
    is_complete: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub rows: Counts,
    /// So many rows are known to be due.
    pub units: usize,
}

impl Recorder {
    pub fn new(journal: Journal, conditions: Arc<Conditions>, control: Arc<Control>) -> Self {
        let state = State { journal, tally: Tally::default(), is_complete: false };
        Self { state: Mutex::new(state), conditions, control }
    }

    pub fn continue_from(&self, record: &Record) {
        let tally = &mut self.state.lock().tally;
        for batch in &record.batches {
            let rows = batch.rows.values().map(|(row, _)| row);
            let stands = |row: &&Row| row.unit != UnitId::Unlisted && batch.is_settled(&row.unit);
            rows.filter(stands).for_each(|row| tally.count(row));
            if batch.is_complete() {
                tally.units += batch.units().count();
            }
        }
    }

    pub fn append(&self, mut entry: Entry) -> Flow<()> {
        entry.texts_mut().into_iter().for_each(|text| self.conditions.secrets.mask(text));
        let mut state = self.state.lock();
        // Under the lock, since nothing may follow a line that a full disk has cut.
        self.control.go_on()?;
        match &entry {
            Entry::Row { row, .. } => state.tally.count(row),
            Entry::Listed { contents, .. } => state.tally.units += contents.units.len(),
            _ => {}
        }
        self.control.or_fail(state.journal.append(&entry))
    }

    /// A verdict that was given on this host.
    pub fn append_row(&self, row: Row) -> Flow<()> {
        self.append(Entry::Row { row, host: host::name() })
    }

    pub fn tally(&self) -> Tally {
        self.state.lock().tally
    }

    pub fn set_complete(&self) -> Flow<()> {
        self.control.go_on().map(|()| self.state.lock().is_complete = true)
    }

    /// `altered` is recorded even if the run was stopped, since a resume could not find it.
    pub fn close(&self, altered: Vec<PathBuf>) -> Result<()> {
        self.control.take_failure()?;
        let mut state = self.state.lock();
        altered.into_iter().try_for_each(|path| state.journal.append(&Entry::Altered { path }))?;
        let closed = Entry::Closed { at: host::now(), interrupted: !state.is_complete };
        state.journal.append(&closed)
    }
}

impl Tally {
    fn count(&mut self, row: &Row) {
        self.rows.add(row.verdict.status());
        self.units += usize::from(row.unit.is_extra());
    }
}
