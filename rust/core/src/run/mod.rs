//! A run from start to end: identify what is to be qualified, take over what is known already,
//! execute the rest, and check that nothing changed meanwhile.

mod dispatch;
mod executor;
mod job;
mod shared;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use dispatch::{Assignment, Dispatch, Receipt, Reply};
use executor::Executor;
use shared::{Progress, Shared};

use crate::error::{Error, Result};
use crate::model::{Backend, Dependency, Entry, Record, Request, closure, difference};
use crate::process::{Flow, Launch, Template};
use crate::qualify::reuse;
use crate::store::{Journal, read_record, transfer};
use crate::{host, parallel};

pub struct Run {
    shared: Arc<Shared>,
    dispatch: Arc<Dispatch>,
    thread: Option<JoinHandle<()>>,
}

/// What a run builds on.
enum Basis {
    Nothing,
    /// Another run, whose rows may be carried over.
    Earlier(Record),
    /// Its own first part.
    Unfinished(Record),
}

impl Run {
    pub fn start(
        dir: &Path,
        request: Request,
        launch: Launch,
        backend: Backend,
        reuse: Option<&Path>,
    ) -> Result<Self> {
        let basis = reuse.map(read_record).transpose()?.map_or(Basis::Nothing, Basis::Earlier);
        let journal = Journal::create(dir, &request, host::now())?;
        Self::spawn(Shared::new(dir, request, launch, journal), backend, basis)
    }

    pub fn resume(dir: &Path, launch: Launch, backend: Backend) -> Result<Self> {
        let journal = Journal::reopen(dir)?;
        let record = read_record(dir)?;
        let shared = Shared::new(dir, record.request.clone(), launch, journal);
        Self::spawn(shared, backend, Basis::Unfinished(record))
    }

    fn spawn(shared: Shared, backend: Backend, basis: Basis) -> Result<Self> {
        let (shared, dispatch) = (Arc::new(shared), Arc::new(Dispatch::default()));
        let (run, workers) = (shared.clone(), dispatch.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            parallel::leave_signals_to_r();
            unless_panicking(&run, || {
                // R can start during the fingerprinting, if it is sure to be needed.
                let is_needed = matches!((backend, &basis), (Backend::Local, Basis::Nothing));
                let template = is_needed.then(|| Template::start(&run.launch));
                prepare(&run, basis)?;
                let is_whole = match backend {
                    Backend::Local if run.has_work() => execute(&run, template).map(|()| true)?,
                    Backend::Local => true,
                    Backend::Future => workers.conduct(&run)?,
                };
                conclude(&run, is_whole)
            });
            run.set_done();
        });
        let thread = thread.map_err(|error| Error::Internal(error.to_string()))?;
        Ok(Self { shared, dispatch, thread: Some(thread) })
    }

    /// Waits until the run is over or `patience` has passed.
    pub fn wait(&self, patience: Duration) -> Progress {
        self.shared.wait(patience)
    }

    /// The packages that wait for a worker. Each is handed out once, and needs an answer.
    pub fn take_assignments(&self) -> Vec<Assignment> {
        self.dispatch.take_assignments()
    }

    /// Without a receipt, the run has stopped, and `close()` says why.
    pub fn answer(&self, package: &str, reply: &Reply) -> Option<Receipt> {
        self.dispatch.answer(&self.shared, package, reply).ok()
    }

    /// Ends every process that still runs, and closes the journal.
    pub fn close(mut self) -> Result<()> {
        self.stop();
        self.shared.close()
    }

    fn stop(&mut self) {
        self.shared.stop();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.stop();
    }
}

fn unless_panicking(run: &Shared, work: impl FnOnce() -> Flow<()>) {
    if catch_unwind(AssertUnwindSafe(work)).is_err() {
        run.fail(Error::Internal("a thread of the engine panicked.".into()));
    }
}

fn prepare(run: &Shared, basis: Basis) -> Flow<()> {
    if let Basis::Unfinished(record) = &basis {
        refuse_if_changed(run, record)?;
        run.append(Entry::Resumed { at: host::now() })?;
        run.continue_from(record)?;
    }
    let requested = run.request.packages.iter().map(|it| Dependency::Package(it.name.clone()));
    let needed = closure(requested, |package| run.inventory.requires(package));
    identify_all(run, &needed)?;
    needed.iter().try_for_each(|package| run.record_identity(package))?;
    if let Basis::Earlier(record) = &basis {
        reuse_unchanged(run, record)?;
    }
    Ok(())
}

fn execute(run: &Shared, template: Option<Template>) -> Flow<()> {
    let template = template.unwrap_or_else(|| Template::start(&run.launch));
    // The spare threads only get the cores of children that are asleep.
    let slots = Vec::from_iter(0..run.launch.jobs + run.launch.jobs / 2);
    std::thread::scope(|scope| {
        // No package's budget pays for this wait, and by its end more of the sizes are known.
        let open = || template.await_start(|| run.needs_children()).map(|()| run.allow_lanes());
        scope.spawn(move || unless_panicking(run, open));
        parallel::map(&slots, slots.len(), |&slot| {
            unless_panicking(run, || Executor::new(run, &template, slot).work());
        });
    });
    run.go_on()
}

fn conclude(run: &Shared, is_whole: bool) -> Flow<()> {
    let changed = run.inventory.changed_packages(run.launch.jobs);
    changed.into_iter().try_for_each(|package| run.append(Entry::Changed { package }))?;
    if is_whole { run.set_complete() } else { Ok(()) }
}

/// Hashes on all cores, so that later questions to the inventory are answered at once.
fn identify_all(run: &Shared, dependencies: &BTreeSet<Dependency>) -> Flow<()> {
    let identify =
        |dependency: &&Dependency| run.go_on().map(|()| drop(run.inventory.identify(dependency)));
    parallel::map(&Vec::from_iter(dependencies), run.launch.jobs, identify).into_iter().collect()
}

fn is_unchanged(run: &Shared, record: &Record, dependency: &Dependency) -> bool {
    record.identities.get(dependency) == Some(&run.inventory.identify(dependency))
}

fn refuse_if_changed(run: &Shared, record: &Record) -> Flow<()> {
    identify_all(run, &record.identities.keys().cloned().collect())?;
    let differences = record.identities.iter().filter_map(|(one, then)| {
        difference(one, then.as_ref(), run.inventory.identify(one).as_ref())
    });
    match Vec::from_iter(differences) {
        none if none.is_empty() => Ok(()),
        some => Err(run.fail(Error::Changed(some))),
    }
}

fn reuse_unchanged(run: &Shared, earlier: &Record) -> Flow<()> {
    let mut candidates = reuse::candidates(earlier, &run.request);
    identify_all(run, &candidates.iter().flat_map(|it| it.depends_on.iter().cloned()).collect())?;
    candidates.retain(|it| it.depends_on.iter().all(|one| is_unchanged(run, earlier, one)));
    let carry_over = |candidate: &reuse::Candidate| {
        candidate.depends_on.iter().try_for_each(|one| run.record_identity(one))?;
        candidate.batches.iter().try_for_each(|&pair| {
            run.take_over(pair.0, run.or_fail(transfer::carry_over(earlier, pair, &run.dir))?)
        })
    };
    parallel::map(&candidates, run.launch.jobs, carry_over).into_iter().collect()
}
