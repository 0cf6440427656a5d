//! A run in progress: executor threads around the shared queue and journal.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use nix::sys::signal::SigSet;
use parking_lot::{Condvar, Mutex};
use serde::Serialize;

use crate::child::Launch;
use crate::error::{Error, Result};
use crate::executor::Executor;
use crate::journal::{self, Entry, Journal, Row, Suite};
use crate::listing::Listing;
use crate::record::{LOAD_ROW, UNLISTED_ROW};
use crate::request::{BatchId, Request};
use crate::schedule::{Batch, Queue, Task};
use crate::verdict::{Counts, Verdict};

/// Budgets and splits depend on the clock, so waiting threads look at it this often.
pub const TICK: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, Default, Serialize)]
pub struct Progress {
    pub done: bool,
    /// The number of units, once all are listed.
    pub total: Option<usize>,
    pub counts: Counts,
    /// Batches that began to run since the last look.
    pub begun: Vec<BatchId>,
}

pub struct Run {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

pub struct Shared {
    pub request: Request,
    pub launch: Launch,
    pub dir: PathBuf,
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
    has_begun: Vec<bool>,
    threads: usize,
    /// The threads that have a task, and whose child is not asleep.
    busy: HashSet<usize>,
    stopping: bool,
    failure: Option<Error>,
}

/// The run is stopping, so an executor has to drop what it is doing.
pub struct Stop;

pub type Flow<T> = std::result::Result<T, Stop>;

impl Run {
    pub fn start(dir: &Path, request: Request, launch: Launch) -> Result<Self> {
        let state = State {
            journal: Journal::create(dir, &request)?,
            queue: Queue::new(0..request.batch_count(), request.limits),
            progress: Progress::default(),
            units: 0,
            has_begun: vec![false; request.batch_count()],
            threads: 0,
            busy: HashSet::new(),
            stopping: false,
            failure: None,
        };
        let (epoch, state, changed) = (Instant::now(), Mutex::new(state), Condvar::new());
        let shared = Arc::new(Shared { request, launch, dir: dir.into(), epoch, state, changed });
        let mut run = Self { shared, threads: Vec::new() };
        // The spare threads only get the cores of children that are asleep.
        let jobs = run.shared.launch.jobs;
        for slot in 0..jobs + jobs / 2 {
            let shared = run.shared.clone();
            let mut state = run.shared.state.lock();
            let thread = std::thread::Builder::new().spawn(move || shared.work(slot));
            let thread = thread.map_err(|error| Error::Internal(error.to_string()));
            state.threads += usize::from(thread.is_ok());
            drop(state);
            run.threads.push(thread?);
        }
        Ok(run)
    }

    /// Waits until the run is over or `patience` has passed.
    pub fn wait(&self, patience: Duration) -> Progress {
        let mut state = self.shared.state.lock();
        self.shared.changed.wait_while_for(&mut state, |state| state.threads > 0, patience);
        Progress {
            done: state.threads == 0,
            total: state.queue.is_listed().then_some(state.units),
            begun: std::mem::take(&mut state.progress.begun),
            ..state.progress
        }
    }

    /// Ends every process that still runs, and closes the journal.
    pub fn close(mut self) -> Result<()> {
        self.stop();
        let mut state = self.shared.state.lock();
        if let Some(failure) = state.failure.take() {
            return Err(failure);
        }
        let interrupted = !state.queue.is_done();
        state.journal.append(&Entry::Closed { at: journal::now(), interrupted })
    }

    fn stop(&mut self) {
        self.shared.state.lock().stopping = true;
        self.shared.changed.notify_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn work(&self, slot: usize) {
        // R's signal handlers must only ever run on R's own thread.
        let _ = SigSet::all().thread_block();
        if catch_unwind(AssertUnwindSafe(|| Executor::new(self, slot).work())).is_err() {
            self.fail(Error::Internal("a worker thread panicked.".into()));
        }
        self.state.lock().threads -= 1;
        self.changed.notify_all();
    }

    /// Blocks until there is a task. `None` means that there will be no more.
    pub fn take(&self, slot: usize) -> Option<Task> {
        let mut state = self.state.lock();
        state.busy.remove(&slot);
        while !state.stopping && !state.queue.is_done() {
            let has_core = state.busy.len() < self.launch.jobs;
            if let Some(task) = has_core.then(|| state.queue.take(self.epoch.elapsed())).flatten() {
                state.busy.insert(slot);
                return Some(task);
            }
            self.changed.wait_for(&mut state, TICK);
        }
        None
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
                Ok(Listing { units, .. }) => {
                    state.units += units.len();
                    let units = units.iter().map(|unit| unit.name.clone()).collect();
                    Entry::Listed { batch, units, suite }
                }
                Err(verdict) => {
                    state.units += 1;
                    let (unit, verdict) = (UNLISTED_ROW.into(), verdict.clone());
                    Entry::Row(Row { batch, unit, verdict, attempt: None })
                }
            };
            state.append(entry)?;
            state.queue.listed(batch, listing.ok());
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

    pub fn go_on(&self) -> Flow<()> {
        self.update(|_| Ok(()))
    }

    /// Stops the run for trouble of our own, which no package is to be blamed for.
    fn fail(&self, error: Error) -> Stop {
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

impl State {
    fn append(&mut self, entry: Entry) -> Result<()> {
        if let Entry::Row(row) = &entry {
            self.progress.counts.add(row.verdict.status());
            self.units += usize::from(row.unit == LOAD_ROW);
        }
        self.journal.append(&entry)
    }

    fn write_rows(&mut self, id: BatchId) -> Result<()> {
        let rows = self.queue.batch(id).map(Batch::take_rows).unwrap_or_default();
        rows.into_iter().try_for_each(|row| self.append(Entry::Row(row)))
    }

    fn announce(&mut self, id: BatchId) {
        if !std::mem::replace(&mut self.has_begun[id], true) {
            self.progress.begun.push(id);
        }
    }

    fn fail(&mut self, error: Error) -> Stop {
        self.stopping = true;
        self.failure.get_or_insert(error);
        Stop
    }
}
