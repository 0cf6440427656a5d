//! What the threads of a run share: the queue and the journal, behind one lock.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::host;
use crate::library::Inventory;
use crate::model::{
    BatchId, BatchRecord, Contents, Counts, Dependency, Entry, Listing, Record, Request, Row,
    Suite, UnitId, Verdict, closure,
};
use crate::process::{Flow, Launch, Stop, TICK};
use crate::schedule::{Batch, Queue, Task};
use crate::store::Journal;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Progress {
    pub done: bool,
    /// The number of units, once all are listed.
    pub total: Option<usize>,
    pub counts: Counts,
    /// Batches that began to run since the last look.
    pub begun: Vec<BatchId>,
}

pub struct Shared {
    pub request: Request,
    pub launch: Launch,
    pub dir: PathBuf,
    pub inventory: Inventory,
    epoch: Instant,
    state: Mutex<State>,
    /// There may be a new task, or the run may be over.
    changed: Condvar,
}

struct State {
    queue: Queue,
    journal: Journal,
    progress: Progress,
    units: usize,
    begun: HashSet<BatchId>,
    /// What a resumed run had recorded of the batches that it has yet to list again.
    earlier: HashMap<BatchId, BatchRecord>,
    identified: HashSet<String>,
    uses: HashMap<BatchId, BTreeSet<Dependency>>,
    /// The threads that have a task, and whose child is not asleep.
    busy: HashSet<usize>,
    allows_lanes: bool,
    is_complete: bool,
    stopping: bool,
    failure: Option<Error>,
}

impl Shared {
    pub fn new(dir: &Path, request: Request, launch: Launch, journal: Journal) -> Self {
        let state = State {
            queue: Queue::new(0..request.batch_count(), request.limits),
            journal,
            progress: Progress::default(),
            units: 0,
            begun: HashSet::new(),
            earlier: HashMap::new(),
            identified: HashSet::new(),
            uses: HashMap::new(),
            busy: HashSet::new(),
            allows_lanes: false,
            is_complete: false,
            stopping: false,
            failure: None,
        };
        let (epoch, state, changed) = (Instant::now(), Mutex::new(state), Condvar::new());
        let inventory = Inventory::new(&request);
        Self { request, launch, dir: dir.into(), inventory, epoch, state, changed }
    }

    pub fn wait(&self, patience: Duration) -> Progress {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| !state.progress.done, patience);
        Progress {
            total: state.queue.is_listed().then_some(state.units),
            begun: std::mem::take(&mut state.progress.begun),
            ..state.progress
        }
    }

    pub fn set_complete(&self) -> Flow<()> {
        self.update(|state| {
            state.is_complete = true;
            Ok(())
        })
    }

    pub fn set_done(&self) {
        self.state.lock().progress.done = true;
        self.changed.notify_all();
    }

    pub fn stop(&self) {
        self.state.lock().stopping = true;
        self.changed.notify_all();
    }

    pub fn close(&self) -> Result<()> {
        let mut state = self.state.lock();
        let closed = Entry::Closed { at: host::now(), interrupted: !state.is_complete };
        state.failure.take().map_or_else(|| state.journal.append(&closed), Err)
    }

    /// Takes up a run where its journal ends.
    pub fn continue_from(&self, record: &Record) -> Flow<()> {
        self.update(|state| {
            state.identified.extend(record.identities.keys().map(Dependency::to_string));
            for (id, batch) in record.batches.iter().enumerate() {
                let rows = batch.rows.values().filter(|(row, _)| row.unit != UnitId::Unlisted);
                rows.for_each(|(row, _)| state.count(row));
                if batch.is_complete() {
                    state.units += batch.units().count();
                    state.queue.drop_unlisted(id);
                } else {
                    state.earlier.insert(id, batch.clone());
                }
            }
            Ok(())
        })
    }

    /// Records a whole batch from another run, instead of running it.
    pub fn take_over(&self, id: BatchId, entries: Vec<Entry>) -> Flow<()> {
        self.update(|state| {
            state.queue.drop_unlisted(id);
            entries.into_iter().try_for_each(|entry| state.append(entry))
        })
    }

    pub fn record_identity(&self, dependency: &Dependency) -> Flow<()> {
        let identity = self.inventory.identify(dependency);
        self.update(|state| match state.identified.insert(dependency.to_string()) {
            true => state.append(Entry::Identified { dependency: dependency.clone(), identity }),
            false => Ok(()),
        })
    }

    /// Must come before the rows that depend on these, so that no crash can part the two.
    pub fn record_uses(&self, batch: BatchId, mut dependencies: Vec<Dependency>) -> Flow<()> {
        if let Some(known) = self.state.lock().uses.get(&batch) {
            dependencies.retain(|one| !known.contains(one));
        }
        if dependencies.is_empty() {
            return Ok(());
        }
        let dependencies =
            Vec::from_iter(closure(dependencies, |one| self.inventory.requires(one)));
        dependencies.iter().try_for_each(|one| self.record_identity(one))?;
        self.update(|state| {
            state.uses.entry(batch).or_default().extend(dependencies.iter().cloned());
            state.append(Entry::Uses { batch, dependencies })
        })
    }

    /// Blocks until there is a task. `None` means that there will be no more.
    pub fn take(&self, slot: usize) -> Option<Task> {
        let mut state = self.state.lock();
        state.busy.remove(&slot);
        while !state.stopping && !state.queue.is_done() {
            let has_core = state.busy.len() < self.launch.jobs;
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
        let lists = slot == 0 || slot + 1 < self.launch.jobs;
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

    pub fn needs_children(&self) -> Flow<bool> {
        self.update(|state| Ok(!state.queue.is_done()))
    }

    pub fn has_work(&self) -> bool {
        !self.state.lock().queue.is_done()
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
        listing: std::result::Result<Listing, Verdict>,
        suite: Option<Suite>,
    ) -> Flow<()> {
        self.update(|state| {
            let entry = match &listing {
                Ok(listing @ Listing { units, left_out, .. }) => {
                    let has_driver = listing.has_driver();
                    let units = units.iter().map(|unit| unit.name.clone()).collect();
                    Entry::Listed {
                        batch,
                        contents: Contents { units, suite, left_out: Some(*left_out), has_driver },
                    }
                }
                Err(verdict) => {
                    let (unit, verdict) = (UnitId::Unlisted, verdict.clone());
                    judged_here(Row { batch, unit, verdict, attempt: None })
                }
            };
            state.append(entry)?;
            let earlier = state.earlier.remove(&batch).unwrap_or_default();
            state.queue.listed(batch, listing.ok(), &earlier);
            self.changed.notify_all();
            state.write_rows(batch)
        })
    }

    /// Lets `change` act on a batch that has an open lane, and records the rows that it settles.
    pub fn with_batch<T>(
        &self,
        id: BatchId,
        change: impl FnOnce(&mut Batch, Duration) -> T,
    ) -> Flow<T> {
        self.update(|state| {
            let batch = state.queue.batch(id).expect("a batch with an open lane is in the queue");
            let answer = change(batch, self.epoch.elapsed());
            state.write_rows(id)?;
            state.announce(id);
            Ok(answer)
        })
    }

    pub fn append(&self, entry: Entry) -> Flow<()> {
        self.update(|state| state.append(entry))
    }

    pub fn record_row(&self, row: Row) -> Flow<()> {
        self.append(judged_here(row))
    }

    pub fn go_on(&self) -> Flow<()> {
        self.update(|_| Ok(()))
    }

    /// Stops the run for trouble of our own, which no package is to be blamed for.
    pub fn fail(&self, error: Error) -> Stop {
        self.state.lock().fail(error)
    }

    pub fn or_fail<T>(&self, result: Result<T>) -> Flow<T> {
        result.map_err(|error| self.fail(error))
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Flow<T> {
        let mut state = self.state.lock();
        if state.stopping {
            return Err(Stop);
        }
        change(&mut state).map_err(|error| state.fail(error))
    }
}

fn judged_here(row: Row) -> Entry {
    Entry::Row { row, host: host::name() }
}

impl State {
    fn append(&mut self, entry: Entry) -> Result<()> {
        match &entry {
            Entry::Row { row, .. } => self.count(row),
            Entry::Listed { contents, .. } => self.units += contents.units.len(),
            _ => {}
        }
        self.journal.append(&entry)
    }

    fn count(&mut self, row: &Row) {
        self.progress.counts.add(row.verdict.status());
        self.units += usize::from(row.unit.is_extra());
    }

    fn write_rows(&mut self, id: BatchId) -> Result<()> {
        let rows = self.queue.batch(id).map(Batch::take_rows).unwrap_or_default();
        rows.into_iter().try_for_each(|row| self.append(judged_here(row)))?;
        if self.queue.batch(id).is_some_and(|batch| batch.is_done() && batch.listing().has_driver())
        {
            self.append(Entry::DriversEnded { batch: id })?;
        }
        Ok(())
    }

    fn announce(&mut self, id: BatchId) {
        if self.begun.insert(id) {
            self.progress.begun.push(id);
        }
    }

    fn fail(&mut self, error: Error) -> Stop {
        self.stopping = true;
        self.failure.get_or_insert(error);
        Stop
    }
}
