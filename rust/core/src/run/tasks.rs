//! Shares the queue among the threads of a run, and records the rows that it settles.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::control::Control;
use super::recorder::Recorder;
use crate::model::{
    BatchId, BatchRecord, Contents, Entry, Listing, Record, Request, Row, Suite, UnitId, Verdict,
};
use crate::process::{Flow, TICK};
use crate::schedule::{Batch, Company, Queue, Task};

pub struct Tasks {
    jobs: usize,
    epoch: Instant,
    state: Mutex<State>,
    /// There may be a new task, or there may be no more.
    changed: Condvar,
    recorder: Arc<Recorder>,
    control: Arc<Control>,
}

struct State {
    queue: Queue,
    /// What a resumed run had recorded of the batches that it has yet to list again.
    earlier: HashMap<BatchId, BatchRecord>,
    /// The threads that have a task, and whose child is not asleep.
    busy: HashSet<usize>,
    allows_lanes: bool,
    begun: HashSet<BatchId>,
    newly_begun: Vec<BatchId>,
}

impl Tasks {
    pub fn new(
        request: &Request,
        jobs: usize,
        recorder: Arc<Recorder>,
        control: Arc<Control>,
    ) -> Self {
        let company = match jobs {
            _ if request.is_a_share() => Company::OtherShares,
            1 => Company::Nothing,
            _ => Company::OtherLanes,
        };
        let mut queue = Queue::new(0..request.batch_count(), request.limits, company);
        let left_out = (0..request.batch_count()).filter(|&id| !request.is_asked_for(id));
        left_out.for_each(|id| queue.drop_unlisted(id));
        let (earlier, busy, allows_lanes, begun, newly_begun) = Default::default();
        let state = Mutex::new(State { queue, earlier, busy, allows_lanes, begun, newly_begun });
        Self { jobs, epoch: Instant::now(), state, changed: Condvar::new(), recorder, control }
    }

    pub fn continue_from(&self, record: &Record) {
        let mut state = self.state.lock();
        for (id, batch) in record.batches.iter().enumerate() {
            if batch.is_complete() {
                state.queue.drop_unlisted(id);
            } else {
                state.earlier.insert(id, batch.clone());
            }
        }
    }

    /// Records a whole batch from another run, instead of running it.
    pub fn take_over(&self, id: BatchId, entries: Vec<Entry>) -> Flow<()> {
        self.state.lock().queue.drop_unlisted(id);
        entries.into_iter().try_for_each(|entry| self.recorder.append(entry))
    }

    /// Blocks until there is a task. `None` means that there will be no more, unless the queue is
    /// turned quiet.
    pub fn take(&self, slot: usize) -> Option<Task> {
        let mut state = self.state.lock();
        state.busy.remove(&slot);
        while self.control.go_on().is_ok() && !state.queue.is_at_rest() {
            let has_core = state.busy.len() < self.jobs;
            if let Some(task) = has_core.then(|| self.next_task(&mut state, slot)).flatten() {
                state.busy.insert(slot);
                return Some(task);
            }
            self.changed.wait_for(&mut state, TICK);
        }
        self.changed.notify_all();
        None
    }

    /// One core is not for listing. The template starts on it, and then the first units.
    fn next_task(&self, state: &mut State, slot: usize) -> Option<Task> {
        let lists = slot == 0 || slot + 1 < self.jobs;
        match lists.then(|| state.queue.take_listing()).flatten() {
            None if state.allows_lanes => state.queue.take_lane(self.epoch.elapsed()),
            listing => listing,
        }
    }

    /// Until this is called, the only tasks are listings.
    pub fn allow_lanes(&self) {
        self.state.lock().allows_lanes = true;
        self.changed.notify_all();
    }

    pub fn turn_quiet(&self) {
        self.state.lock().queue.turn_quiet();
    }

    pub fn needs_children(&self) -> Flow<bool> {
        self.control.go_on().map(|()| self.has_work())
    }

    pub fn has_work(&self) -> bool {
        !self.state.lock().queue.is_done()
    }

    pub fn is_listed(&self) -> bool {
        self.state.lock().queue.is_listed()
    }

    /// The batches that began to run since the last call.
    pub fn take_begun(&self) -> Vec<BatchId> {
        std::mem::take(&mut self.state.lock().newly_begun)
    }

    pub fn set_asleep(&self, slot: usize, is_asleep: bool) {
        let busy = &mut self.state.lock().busy;
        if is_asleep {
            busy.remove(&slot);
        } else {
            busy.insert(slot);
        }
    }

    pub fn listed(
        &self,
        batch: BatchId,
        listing: Result<Listing, Verdict>,
        suite: Option<Suite>,
    ) -> Flow<()> {
        match &listing {
            Ok(listing) => self.recorder.append(Entry::Listed {
                batch,
                contents: Contents {
                    units: listing.names_of_rows(),
                    suite,
                    left_out: Some(listing.left_out),
                    has_driver: listing.has_driver(),
                    exports: listing.exports.clone(),
                },
            })?,
            Err(verdict) => {
                let (unit, verdict) = (UnitId::Unlisted, verdict.clone());
                self.recorder.append_row(Row { batch, unit, verdict, attempt: None })?;
            }
        }
        let mut state = self.state.lock();
        let earlier = state.earlier.remove(&batch).unwrap_or_default();
        state.queue.listed(batch, listing.ok(), &earlier);
        self.changed.notify_all();
        state.queue.batch(batch).map_or(Ok(()), |state| self.write_rows(batch, state))
    }

    /// Lets `change` act on a batch that has an open lane, and records the rows that it settles.
    pub fn with_batch<T>(
        &self,
        id: BatchId,
        change: impl FnOnce(&mut Batch, Duration) -> T,
    ) -> Flow<T> {
        self.control.go_on()?;
        let mut state = self.state.lock();
        if state.begun.insert(id) {
            state.newly_begun.push(id);
        }
        let batch = state.queue.batch(id).expect("a batch with an open lane is in the queue");
        let answer = change(batch, self.epoch.elapsed());
        self.write_rows(id, batch).map(|()| answer)
    }

    fn write_rows(&self, id: BatchId, batch: &mut Batch) -> Flow<()> {
        batch.take_rows().into_iter().try_for_each(|row| self.recorder.append_row(row))?;
        if batch.take_end_of_drivers() {
            self.recorder.append(Entry::DriversEnded { batch: id })?;
        }
        Ok(())
    }
}
