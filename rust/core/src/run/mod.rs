//! A run from start to end: identify what is to be qualified, take over what is known already,
//! execute the rest, and check that nothing changed meanwhile.

mod baseline;
mod chance;
mod context;
mod control;
mod dependencies;
mod dispatch;
mod executor;
mod files;
mod helper;
mod inputs;
mod installation;
mod job;
mod listing;
mod recorder;
mod reusing;
mod saved_output;
mod tasks;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use context::Context;
use dispatch::{Assignment, Dispatch, Receipt, Reply};
use executor::Executor;
pub use listing::list_units;
use serde::Serialize;

use crate::bundle::check_plan_signatures;
use crate::error::{Error, Result};
use crate::library::snapshot::{Snapshot, entries};
use crate::model::{
    Backend, BatchId, Counts, Dependency, Entry, Protection, Record, Request, closure, difference,
};
use crate::process::{Conditions, Flow, Launch, Template, Turn};
use crate::store::plan::plan_file;
use crate::store::{Journal, read_record};
use crate::{digest, host, parallel};

pub struct Run {
    context: Arc<Context>,
    dispatch: Arc<Dispatch>,
    thread: Option<JoinHandle<()>>,
    /// Only where nothing protects the libraries and the stored runs.
    snapshot: Option<Snapshot>,
}

#[derive(Debug, Serialize)]
pub struct Progress {
    pub done: bool,
    /// The number of units, once all are listed.
    pub total: Option<usize>,
    pub counts: Counts,
    /// Batches that began to run since the last look.
    pub begun: Vec<BatchId>,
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
        let request = Request { plan: plan_file(&request.session)?, ..request };
        check_plan_signatures(&request)?;
        let basis = reuse.map(read_record).transpose()?.map_or(Basis::Nothing, Basis::Earlier);
        let conditions = Conditions::new(&request, &launch, dir)?;
        let journal = Journal::create(dir, &request, host::now())?;
        Self::spawn(Context::new(dir, request, launch, conditions, journal), backend, basis)
    }

    pub fn resume(dir: &Path, launch: Launch, backend: Backend) -> Result<Self> {
        let journal = Journal::reopen(dir)?;
        let record = read_record(dir)?;
        let conditions = Conditions::new(&record.request, &launch, dir)?;
        if backend == Backend::Local {
            conditions.confinement.check()?;
        }
        let context = Context::new(dir, record.request.clone(), launch, conditions, journal);
        Self::spawn(context, backend, Basis::Unfinished(record))
    }

    fn spawn(context: Context, backend: Backend, basis: Basis) -> Result<Self> {
        let (context, dispatch) = (Arc::new(context), Arc::new(Dispatch::default()));
        let is_exposed = context.conditions.confinement.protection == Protection::None;
        let snapshot =
            (is_exposed && backend == Backend::Local).then(|| take_snapshot(&context, &basis));
        let (run, nodes) = (context.clone(), dispatch.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            parallel::leave_signals_to_r();
            unless_panicking(&run, || {
                // R can start during the fingerprinting, if it is sure to be needed.
                let is_needed = matches!((backend, &basis), (Backend::Local, Basis::Nothing));
                let template = is_needed.then(|| Template::start(&run.launch, &run.conditions));
                prepare(&run, basis)?;
                let is_whole = match backend {
                    Backend::Local if run.tasks.has_work() => {
                        execute(&run, template).map(|()| true)?
                    }
                    Backend::Local => true,
                    Backend::Future => nodes.conduct(&run)?,
                };
                conclude(&run, is_whole)
            });
            run.control.set_over();
        });
        let thread = thread.map_err(Error::no_process)?;
        Ok(Self { context, dispatch, thread: Some(thread), snapshot })
    }

    /// Waits until the run is over or `patience` has passed.
    pub fn wait(&self, patience: Duration) -> Progress {
        let Context { control, tasks, recorder, .. } = &*self.context;
        let (done, is_listed, tally) =
            (control.wait(patience), tasks.is_listed(), recorder.tally());
        Progress {
            done,
            total: is_listed.then_some(tally.units),
            counts: tally.rows,
            begun: tasks.take_begun(),
        }
    }

    /// The packages that wait for a node. Each is handed out once, and needs an answer.
    pub fn take_assignments(&self) -> Vec<Assignment> {
        self.dispatch.take_assignments()
    }

    /// Without a receipt, the run has stopped, and `close()` says why.
    pub fn answer(&self, package: &str, reply: &Reply) -> Option<Receipt> {
        self.dispatch.answer(&self.context, package, reply).ok()
    }

    /// Ends every process that still runs, and closes the journal.
    pub fn close(mut self) -> Result<()> {
        self.stop();
        let altered = self.snapshot.as_ref().map(|it| it.altered(self.context.launch.jobs));
        self.context.recorder.close(altered.unwrap_or_default())
    }

    fn stop(&mut self) {
        self.context.control.stop();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.stop();
    }
}

fn unless_panicking(run: &Context, work: impl FnOnce() -> Flow<()>) {
    if catch_unwind(AssertUnwindSafe(work)).is_err() {
        run.control.fail(Error::Internal("a thread of the engine panicked.".into()));
    }
}

fn take_snapshot(run: &Context, basis: &Basis) -> Snapshot {
    let beside = run.dir.parent().into_iter().flat_map(entries);
    let earlier = if let Basis::Earlier(record) = basis { Some(record.dir.clone()) } else { None };
    let runs = entries(&run.launch.stored_runs).chain(beside).chain(earlier);
    Snapshot::take(&run.request.libraries, runs, run.launch.jobs)
}

fn prepare(run: &Context, basis: Basis) -> Flow<()> {
    if let Basis::Unfinished(record) = &basis {
        refuse_if_changed(run, record)?;
        run.control.or_fail(baseline::unchanged(&run.request.session))?;
        run.recorder.append(Entry::Resumed { at: host::now() })?;
        run.continue_from(record);
    }
    if !matches!(&basis, Basis::Unfinished(record) if record.installation.is_some()) {
        installation::check(run)?;
    }
    let requested = run.request.packages.iter().map(|it| Dependency::Package(it.name.clone()));
    let needed = closure(requested, |package| run.dependencies.inventory.requires(package));
    identify_all(run, &needed)?;
    needed.iter().try_for_each(|package| run.dependencies.record_identity(package))?;
    if let Basis::Earlier(record) = &basis {
        reusing::carry_over_unchanged(run, record)?;
    }
    Ok(())
}

fn execute(run: &Context, template: Option<Template>) -> Flow<()> {
    let template = template.unwrap_or_else(|| Template::start(&run.launch, &run.conditions));
    let work = |slot| unless_panicking(run, || Executor::new(run, &template, slot).work());
    // No package's budget pays for this wait, and by its end more of the sizes are known.
    let open =
        || template.await_start(|| run.tasks.needs_children()).map(|()| run.tasks.allow_lanes());
    // The spare threads only get the cores of children that are asleep.
    let slots = run.launch.jobs + run.launch.jobs / 2;

    let turn = Turn::take(key_of_shares(&run.request), false, || run.control.go_on())?;
    std::thread::scope(|scope| {
        for slot in 0..slots {
            if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, move || work(slot))
            {
                run.control.fail(Error::no_process(error));
            }
        }
        unless_panicking(run, open);
    });
    drop(turn);

    if run.tasks.needs_children()? {
        let _turn = Turn::take(key_of_shares(&run.request), true, || run.control.go_on())?;
        run.tasks.turn_quiet();
        work(slots);
    }
    run.control.go_on()
}

/// The same for all the shares of one run, and unlikely to be that of another.
fn key_of_shares(request: &Request) -> Option<u32> {
    let common = format!("{:?}", (&request.libraries, &request.types, &request.session.shard_of));
    u32::from_str_radix(&digest::of_bytes(common)[..7], 16).ok().filter(|_| request.is_a_share())
}

fn conclude(run: &Context, is_whole: bool) -> Flow<()> {
    let changed = run.dependencies.inventory.changed_packages(run.launch.jobs);
    changed.into_iter().try_for_each(|package| run.recorder.append(Entry::Changed { package }))?;
    baseline::compare(run)?;
    if is_whole { run.recorder.set_complete() } else { Ok(()) }
}

/// Hashes on all cores, so that later questions to the inventory are answered at once.
fn identify_all(run: &Context, dependencies: &BTreeSet<Dependency>) -> Flow<()> {
    let identify = |dependency: &&Dependency| {
        run.control.go_on().map(|()| drop(run.dependencies.inventory.identify(dependency)))
    };
    parallel::map(&Vec::from_iter(dependencies), run.launch.jobs, identify).into_iter().collect()
}

fn refuse_if_changed(run: &Context, record: &Record) -> Flow<()> {
    identify_all(run, &record.identities.keys().cloned().collect())?;
    let differences = record.identities.iter().filter_map(|(one, then)| {
        difference(one, then.as_ref(), run.dependencies.inventory.identify(one).as_ref())
    });
    match Vec::from_iter(differences) {
        none if none.is_empty() => Ok(()),
        some => Err(run.control.fail(Error::Changed(some))),
    }
}
