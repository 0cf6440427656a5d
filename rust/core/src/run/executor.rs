//! Carries out the queue's tasks on one core: gives children their commands, files the attempts.

use std::path::PathBuf;
use std::time::Duration;

use valpack_confine::Access;

use super::helper::Helper;
use super::job::Job;
use super::{Context, files, inputs, saved_output};
use crate::model::{
    Attempt, BatchId, Case, Code, Command, Dependency, Ending, Entry, Kind, Limits, Listing,
    Observation, Reach, Reason, Role, Row, Status, UnitId, Verdict,
};
use crate::process::{Answer, Child, Flow, Log, Template, ask, collect_results, exceeded};
use crate::schedule::{LaneId, Outcome, Step, Task};
use crate::store::logs;
use crate::store::results::write_results;
use crate::{host, judge};

/// For a process's own clean-up after its last unit.
const TIME_TO_EXIT: f64 = 10.0;

pub struct Executor<'a> {
    run: &'a Context,
    slot: usize,
    helper: Helper<'a>,
    job: Job<'a>,
}

/// The attempt that a lane is at.
#[derive(Clone, Copy)]
struct Position {
    batch: BatchId,
    lane: LaneId,
    step: Step,
}

/// A process that lives on after a unit.
struct Kept<'a> {
    child: Child,
    code: &'a Code,
    at: Position,
    history: History,
}

/// What a process has run so far.
#[derive(Clone, Copy, Default)]
struct History {
    units: usize,
    has_failure: bool,
}

struct Judged {
    verdict: Verdict,
    cases: Vec<Case>,
    /// Also if the failure is excused.
    has_failed: bool,
}

impl<'a> Executor<'a> {
    pub fn new(run: &'a Context, template: &'a Template, slot: usize) -> Self {
        Self { run, slot, job: Job::new(run, template, slot), helper: Helper::new(run) }
    }

    pub fn work(mut self) -> Flow<()> {
        while let Some(task) = self.run.tasks.take(self.slot) {
            match task {
                Task::List(batch) => self.helper.list(&mut self.job, batch)?,
                Task::Lane(batch, lane, listing) => {
                    self.helper.dismiss();
                    self.run_lane(batch, lane, &listing)?;
                    self.run.tasks.with_batch(batch, |state, _| state.close(lane))?;
                    self.job.end_lane();
                }
            }
        }
        Ok(())
    }

    fn run_lane(&mut self, batch: BatchId, lane: LaneId, listing: &Listing) -> Flow<()> {
        let mut kept: Option<Kept> = None;
        while let Some(step) =
            self.run.tasks.with_batch(batch, |state, now| state.next(lane, now))?
        {
            let at = Position { batch, lane, step };
            let unit = &listing.units[step.unit];
            let code = unit.code().expect("only code is scheduled");
            let (mut child, mut history) = match kept.take() {
                Some(kept) if kept.code.group == code.group => (kept.child, kept.history),
                other => {
                    other.map_or(Ok(()), |kept| self.finish(kept, &listing.absent_suggests))?;
                    let Some(child) = self.start(at, !code.attaches_itself)? else { continue };
                    (child, History::default())
                }
            };

            let mut answer = self.run_unit(&mut child, at, &unit.name, code)?;
            if !self.is_attachable(at, &answer)? {
                continue;
            }
            let Judged { mut verdict, cases, has_failed } =
                self.judge(code, &listing.absent_suggests, &answer);
            if let Some(file) = &code.output_file {
                // A later script may look for it. R CMD BATCH pads it like this.
                self.job.leave_file(file, &format!("\n\n{}> \n", answer.log));
            }
            if let Some(saved) = &code.saved_output {
                verdict = saved_output::compare(self.run, batch, verdict, saved, &mut answer.log)?;
            }
            let is_alive = answer.seen.ending == Ending::Reported;
            let survived = is_alive && code.group.is_some();
            if is_alive && !survived {
                verdict = self.await_exit(&mut child, at, verdict, &mut answer)?;
            }
            self.file(at, &unit.name, &verdict, cases, &answer)?;

            history.units += 1;
            history.has_failure |= has_failed || answer.seen.account.has_failed_test();
            let (has_leftovers, elapsed) = (answer.seen.account.has_leftovers, answer.elapsed);
            let attempt = (batch, &unit.name, step.role);
            let is_to_repeat = verdict.status() == Status::Pass
                && self.run.chance.is_to_repeat(self.run, attempt, &child, answer);
            let outcome = Outcome { verdict, survived, has_leftovers, is_to_repeat, elapsed };
            self.run.tasks.with_batch(batch, |state, _| state.finished(lane, outcome))?;
            kept = survived.then_some(Kept { child, code, at, history });
        }
        kept.map_or(Ok(()), |kept| self.finish(kept, &listing.absent_suggests))
    }

    /// Lets a driver run to its end. If it fails there, and not because of a file that has failed,
    /// it gets a row.
    fn finish(&mut self, kept: Kept, absent: &[String]) -> Flow<()> {
        let Kept { mut child, code, at, history } = kept;
        if !code.driven {
            return self.dismiss(Some(child));
        }
        let limit = self.within(self.run.request.limits.timeout, "the time for the driver's end");
        let mut answer = ask(&mut child, Command::Exit, limit)?;
        self.record_uses(at.batch, &answer)?;
        let Judged { mut verdict, cases, mut has_failed } =
            self.judge(&Code::default(), absent, &answer);
        if answer.seen.ending == Ending::Reported {
            let before = verdict.reason;
            verdict = self.await_exit(&mut child, at, verdict, &mut answer)?;
            has_failed |= verdict.reason != before;
        }
        if has_failed && !history.has_failure || verdict.reason == Reason::Timeout {
            let attempt = Some(self.file_extra(at, &UnitId::Driver, &verdict, cases, &answer)?);
            let row = Row { batch: at.batch, unit: UnitId::Driver, verdict, attempt };
            self.run.tasks.with_batch(at.batch, |state, _| {
                state.driver_failed(at.lane, at.step.unit, history.units, row);
            })?;
        }
        Ok(())
    }

    /// Ends a script's process, and adds what happens then to its verdict and its answer.
    fn await_exit(
        &mut self,
        child: &mut Child,
        at: Position,
        verdict: Verdict,
        answer: &mut Answer,
    ) -> Flow<Verdict> {
        let Limits { timeout, unit_timeout } = self.run.request.limits;
        let limit = unit_timeout.or(timeout).map(|limit| limit.max(TIME_TO_EXIT));
        let exit = ask(child, Command::Exit, self.within(limit, "the time to exit"))?;
        self.record_uses(at.batch, &exit)?;
        answer.log.push_str(&exit.log);
        answer.elapsed += exit.elapsed;
        let before = verdict.reason;
        let mut verdict = judge::with_exit(verdict, &exit.seen);
        if let Some(hindrance) = self.job.hindrance(&exit, &verdict)
            && verdict.reason != before
        {
            hindrance.excuse(&mut verdict);
        }
        Ok(verdict)
    }

    /// Gets a new process ready. If that fails, the batch is told.
    fn start(&mut self, at: Position, with_package: bool) -> Flow<Option<Child>> {
        let Position { batch, lane, .. } = at;
        let mut child = self.job.runner()?;
        // A failure counts only if it also happens unwatched.
        let is_watched = at.step.role != Role::Alone;
        let command = if with_package {
            Command::Attach { batch, is_watched }
        } else {
            Command::Prepare { batch, is_watched }
        };
        let answer = ask(&mut child, command, |_| self.budget_expired(at))?;
        self.record_uses(batch, &answer)?;
        let mut verdict = judge::failed_attach(&answer.seen);
        if let Some(hindrance) = self.job.hindrance(&answer, &verdict) {
            hindrance.excuse(&mut verdict);
        }
        if answer.seen.ending == Ending::Reported && answer.seen.account.error.is_none() {
            self.run.tasks.with_batch(batch, |state, _| {
                state.started_up(answer.elapsed);
                state.is_attachable |= with_package;
            })?;
            return Ok(Some(child));
        }
        self.file_extra(at, &UnitId::Load, &verdict, Vec::new(), &answer)?;
        self.run.tasks.with_batch(batch, |state, _| state.not_attached(lane, verdict))?;
        Ok(None)
    }

    fn run_unit(
        &self,
        child: &mut Child,
        at: Position,
        name: &UnitId,
        code: &Code,
    ) -> Flow<Answer> {
        let (package, kind) = self.run.request.batch(at.batch);
        let products: &[&str] =
            if kind == Kind::Vignettes { &[name.as_str(), "figure"] } else { &[] };
        let files_before = self.job.files(child, code, products);
        if code.saved_output.is_some() {
            child.log = Log::for_comparison();
        }
        let mut activity = child.activity();
        let Step { unit, attempt, .. } = at.step;
        let answer = ask(child, Command::Run { unit, attempt }, |elapsed| {
            if let Some(is_asleep) = activity.was_asleep() {
                self.run.tasks.set_asleep(self.slot, is_asleep);
            }
            let limit = self.run.request.limits.unit_timeout;
            Ok(self.budget_expired(at)?.or(exceeded(limit, elapsed, "the unit's time limit")))
        });
        self.run.tasks.set_asleep(self.slot, false);
        let mut answer = answer?;
        let users = &self.run.request.session.machine.user;
        answer.results = collect_results(child, &mut answer, users, &self.run.conditions.secrets);
        let accesses = answer.accesses.as_deref().unwrap_or_default();
        answer.seen.file_read = files::read_from(&package.path, accesses, &answer.motives);
        answer.seen.account.has_leftovers |=
            accesses.iter().any(|it| matches!(it, Access::Wrote(_)))
                || self.job.files(child, code, products) != files_before;
        self.record_uses(at.batch, &answer).map(|()| answer)
    }

    fn judge(&mut self, code: &Code, absent: &[String], answer: &Answer) -> Judged {
        let (mut verdict, mut cases) = judge::attempt(code, absent, &answer.seen);
        let has_failed = verdict.status() == Status::Fail;
        if let Some(hindrance) = self.job.hindrance(answer, &verdict) {
            hindrance.excuse(&mut verdict);
            cases.iter_mut().for_each(|case| hindrance.excuse(&mut case.verdict));
        }
        Judged { verdict, cases, has_failed }
    }

    fn record_uses(&self, batch: BatchId, answer: &Answer) -> Flow<()> {
        let packages = answer.seen.account.used.iter().cloned().map(Dependency::Package);
        // What a unit compiled for itself is gone with the scratch folder.
        let lasts = |file: &&PathBuf| {
            !self.run.dependencies.inventory.is_in_a_package(file)
                && !file.starts_with(&self.run.launch.scratch)
        };
        let libraries = answer.libraries.iter().filter(lasts).cloned().map(Dependency::Library);
        let accesses = answer.accesses.as_deref();
        let elsewhere = inputs::packages_in(self.run, accesses.unwrap_or_default());
        self.run
            .dependencies
            .record_uses(batch, packages.chain(elsewhere).chain(libraries).collect())?;
        self.run.inputs.record(self.run, batch, accesses, answer.started)
    }

    /// If a unit was to attach the package itself and did not, we try it in another process.
    fn is_attachable(&mut self, at: Position, answer: &Answer) -> Flow<bool> {
        let is_known = self.run.tasks.with_batch(at.batch, |state, _| {
            state.is_attachable |= answer.seen.account.package_attached;
            state.is_attachable
        })?;
        if is_known || matches!(answer.seen.ending, Ending::TimedOut(_)) {
            return Ok(true);
        }
        let child = self.start(at, true)?;
        let is_attachable = child.is_some();
        self.dismiss(child).map(|()| is_attachable)
    }

    /// Lets a process end in its own way, so that its finalizers can tidy up.
    fn dismiss(&self, child: Option<Child>) -> Flow<()> {
        let Some(mut child) = child else { return Ok(()) };
        ask(&mut child, Command::Exit, self.within(Some(TIME_TO_EXIT), "the time to exit"))
            .map(drop)
    }

    fn within(&self, limit: Option<f64>, name: &str) -> impl Fn(Duration) -> Flow<Option<String>> {
        move |elapsed| self.run.control.go_on().map(|()| exceeded(limit, elapsed, name))
    }

    fn budget_expired(&self, at: Position) -> Flow<Option<String>> {
        self.run.tasks.with_batch(at.batch, |state, now| state.expired(at.lane, now))
    }

    /// Files an attempt of a row that is not a unit, and returns its number.
    fn file_extra(
        &self,
        at: Position,
        row: &UnitId,
        verdict: &Verdict,
        cases: Vec<Case>,
        answer: &Answer,
    ) -> Flow<u32> {
        let attempt =
            self.run.tasks.with_batch(at.batch, |state, _| state.count_extra_attempt())?;
        let at = Position { step: Step { attempt, ..at.step }, ..at };
        self.file(at, row, verdict, cases, answer).map(|()| attempt)
    }

    fn file(
        &self,
        Position { batch, step, .. }: Position,
        unit: &UnitId,
        verdict: &Verdict,
        cases: Vec<Case>,
        answer: &Answer,
    ) -> Flow<()> {
        if verdict.status() == Status::Fail || verdict.reason == Reason::Internal {
            self.run.control.or_fail(self.job.check_disk())?;
        }
        let (package, kind) = self.run.request.batch(batch);
        // The index keeps apart names that differ only in case or in odd characters.
        let stem = format!("{}.{}-{unit}", step.unit + 1, step.attempt);
        let folder = format!("{}/{kind}", package.name);
        let mut log = answer.log.clone();
        self.run.conditions.secrets.mask(&mut log);
        let log = self.run.control.or_fail(logs::write_log(&self.run.dir, &folder, &stem, &log))?;
        let results = answer.results.as_ref().filter(|_| step.role != Role::Predecessor);
        let results = results.map(|it| write_results(&self.run.dir, &log, it)).transpose();
        let Observation { account, file_read, .. } = &answer.seen;
        let file_read = file_read.as_ref().map(|(_, file)| file.as_str());
        let was_executed = verdict.reason.was_executed();
        let [reach, calls] =
            [(&account.reach, file_read), (&account.calls, None)].map(|(seen, file)| {
                seen.as_ref()
                    .filter(|_| was_executed)
                    .map(|it| Reach::of(it, file))
                    .unwrap_or_default()
            });
        self.run.recorder.append(Entry::Attempt(Attempt {
            batch,
            unit: unit.clone(),
            number: step.attempt,
            role: step.role,
            verdict: verdict.clone(),
            host: host::name(),
            started: answer.started,
            elapsed: host::seconds(answer.elapsed),
            warnings: account.warnings,
            log,
            results: self.run.control.or_fail(results)?,
            cases,
            reach,
            calls,
            has_leftovers: account.has_leftovers,
        }))
    }
}
