//! Carries out the queue's tasks on one core: starts children, watches them, files the attempts.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::child::{Child, Event, Purpose};
use crate::error::{AtPath, Error};
use crate::journal::{self, Attempt, Entry};
use crate::judge;
use crate::listing::{Code, Listing};
use crate::observation::{Account, Ending, Observation, Report};
use crate::record::LOAD_ROW;
use crate::request::BatchId;
use crate::run::{Shared, Stop, TICK};
use crate::schedule::{LaneId, Outcome, Step, Task};
use crate::verdict::{Reason, Status, Verdict};

/// Listing is our own work, so a short `timeout` must not cut it off.
const LEAST_TIME_TO_LIST: f64 = 120.0;
/// For a process's own clean-up after its last unit.
const TIME_TO_EXIT: Duration = Duration::from_secs(10);
/// With less room than this in the scratch folder, a failure may be the disk's.
const LEAST_FREE_BYTES: u64 = 1024 * 1024;

type Flow<T> = Result<T, Stop>;

pub struct Executor<'a> {
    run: &'a Shared,
    slot: usize,
    folder: PathBuf,
    /// Kept from one listing to the next.
    lister: Option<Child>,
    /// Started beside the lister, so that the first lane need not wait for R.
    early_start: Option<Child>,
    spawned: u64,
    lanes_run: u64,
}

/// What came of one command to a child.
struct Answer {
    seen: Observation,
    listing: Option<Listing>,
    started: f64,
    elapsed: Duration,
}

impl Answer {
    fn is_clean(&self) -> bool {
        self.seen.ending == Ending::Reported && self.seen.account.error.is_none()
    }
}

impl<'a> Executor<'a> {
    pub fn new(run: &'a Shared, slot: usize) -> Self {
        let folder = run.launch.scratch.join(format!("job-{slot}"));
        Self { run, slot, folder, lister: None, early_start: None, spawned: 0, lanes_run: 0 }
    }

    pub fn work(mut self) {
        while let Some(task) = self.run.take(self.slot) {
            let flow = match task {
                Task::List(batch) => self.list(batch),
                Task::Lane(batch, lane, listing) => {
                    self.lister = None;
                    self.run_lane(batch, lane, &listing).map(|()| self.clear_work_folder())
                }
            };
            if flow.is_err() {
                return;
            }
        }
    }

    fn list(&mut self, batch: BatchId) -> Flow<()> {
        let mut child = match self.lister.take() {
            Some(child) => child,
            None => {
                self.early_start = Some(self.runner()?);
                self.spawn(Purpose::Listing)?
            }
        };
        let limit = self.run.request.limits.timeout.map(|limit| limit.max(LEAST_TIME_TO_LIST));
        let answer = ask(&mut child, &format!("list {batch}"), |elapsed| {
            self.run.go_on()?;
            Ok(exceeded(limit, elapsed, "the time to list the units"))
        })?;
        let listing = answer.listing.ok_or_else(|| judge::never_started(&answer.seen.ending));
        match listing {
            Ok(_) => self.lister = Some(child),
            Err(_) => self.check_disk()?,
        }
        self.run.listed(batch, listing)
    }

    fn run_lane(&mut self, batch: BatchId, lane: LaneId, listing: &Listing) -> Flow<()> {
        let mut kept: Option<(Child, &Code)> = None;
        while let Some(step) = self.run.with_batch(batch, |state, now| state.next(lane, now))? {
            let unit = &listing.units[step.unit];
            let code = unit.code().expect("only code is scheduled");
            let mut child = match kept.take() {
                Some((child, earlier)) if earlier.group == code.group => child,
                other => {
                    self.dismiss(other)?;
                    let Some(child) = self.attach(batch, lane, step)? else { continue };
                    child
                }
            };

            let mut activity = child.activity();
            let answer = ask(&mut child, &format!("run {}", step.unit), |elapsed| {
                if let Some(is_asleep) = activity.was_asleep() {
                    self.run.set_asleep(self.slot, is_asleep);
                }
                let unit_timeout = self.run.request.limits.unit_timeout;
                let budget = self.run.with_batch(batch, |state, now| state.expired(lane, now))?;
                Ok(budget.or_else(|| exceeded(unit_timeout, elapsed, "the unit's time limit")))
            })?;
            self.run.set_asleep(self.slot, false);
            let verdict = judge::attempt(code, &listing.absent_suggests, &answer.seen);
            self.file(batch, step, &unit.name, &verdict, &answer, &child.take_log())?;

            let survived = answer.seen.ending == Ending::Reported && code.group.is_some();
            let outcome = Outcome { verdict, survived, elapsed: answer.elapsed };
            self.run.with_batch(batch, |state, _| state.finished(lane, outcome))?;
            kept = survived.then_some((child, code));
        }
        self.dismiss(kept)
    }

    /// Starts a process and has it attach the package. If that fails, the batch is told.
    fn attach(&mut self, batch: BatchId, lane: LaneId, step: Step) -> Flow<Option<Child>> {
        let mut child = self.runner()?;
        let answer = ask(&mut child, &format!("attach {batch}"), |_| {
            self.run.with_batch(batch, |state, now| state.expired(lane, now))
        })?;
        let log = child.take_log();
        if answer.is_clean() {
            self.run.with_batch(batch, |state, _| state.attached(answer.elapsed))?;
            return Ok(Some(child));
        }
        let verdict = judge::failed_attach(&answer.seen);
        let attempt = self.run.with_batch(batch, |state, _| state.count_failed_attach())?;
        self.file(batch, Step { attempt, ..step }, LOAD_ROW, &verdict, &answer, &log)?;
        self.run.with_batch(batch, |state, _| state.not_attached(lane, verdict))?;
        Ok(None)
    }

    /// Lets a process end in its own way, so that its finalizers can tidy up.
    fn dismiss(&self, kept: Option<(Child, &Code)>) -> Flow<()> {
        let Some((mut child, _)) = kept else { return Ok(()) };
        let limit = Some(TIME_TO_EXIT.as_secs_f64());
        ask(&mut child, "exit", |elapsed| {
            self.run.go_on()?;
            Ok(exceeded(limit, elapsed, "the time to exit"))
        })
        .map(drop)
    }

    fn runner(&mut self) -> Flow<Child> {
        self.early_start.take().map_or_else(|| self.spawn(Purpose::Running), Ok)
    }

    /// Moves on to a new folder, even if a unit has made this one impossible to delete.
    fn clear_work_folder(&mut self) {
        if self.early_start.is_none() {
            let _ = std::fs::remove_dir_all(self.work_folder());
            self.lanes_run += 1;
        }
    }

    fn work_folder(&self) -> PathBuf {
        self.folder.join(format!("lane-{}", self.lanes_run))
    }

    fn spawn(&mut self, purpose: Purpose) -> Flow<Child> {
        self.spawned += 1;
        let home = self.folder.join(format!("r-{}", self.spawned));
        // One level down, so that what a unit writes to `..` is cleared as well.
        let work = match purpose {
            Purpose::Listing => home.join("work"),
            Purpose::Running => self.work_folder().join("work"),
        };
        Child::spawn(&self.run.launch, purpose, home, &work).map_err(|source| {
            self.run.fail(match source.kind() {
                io::ErrorKind::StorageFull => Error::Write { path: work, source },
                _ => Error::Internal(format!("cannot start a child process: {source}.")),
            })
        })
    }

    fn file(
        &self,
        batch: BatchId,
        step: Step,
        unit: &str,
        verdict: &Verdict,
        answer: &Answer,
        log: &str,
    ) -> Flow<()> {
        if verdict.status() == Status::Fail || verdict.reason == Reason::Internal {
            self.check_disk()?;
        }
        let (package, kind) = self.run.request.batch(batch);
        // The index keeps apart names that differ only in case or in odd characters.
        let stem = format!("{}.{}-{unit}", step.unit + 1, step.attempt);
        let log =
            journal::write_log(&self.run.dir, &format!("{}/{kind}", package.name), &stem, log);
        self.run.append(Entry::Attempt(Attempt {
            batch,
            unit: unit.into(),
            number: step.attempt,
            role: step.role,
            verdict: verdict.clone(),
            started: answer.started,
            elapsed: journal::seconds(answer.elapsed),
            warnings: answer.seen.account.warnings,
            log: log.map_err(|error| self.run.fail(error))?,
        }))
    }

    fn check_disk(&self) -> Flow<()> {
        let scratch = &self.run.launch.scratch;
        let room = nix::sys::statvfs::statvfs(scratch).map_err(io::Error::from).and_then(|disk| {
            let free = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
            let is_full = disk.blocks() > 0 && free < LEAST_FREE_BYTES.into();
            if is_full { Err(nix::Error::ENOSPC.into()) } else { Ok(()) }
        });
        room.writing(scratch).map_err(|error| self.run.fail(error))
    }
}

fn exceeded(limit: Option<f64>, elapsed: Duration, name: &str) -> Option<String> {
    limit
        .filter(|&limit| elapsed.as_secs_f64() >= limit)
        .map(|limit| format!("{name} of {limit} s"))
}

/// Sends a command and watches the child until it has answered or is gone.
///
/// `expired` gets the time so far, and names the limit that has run out, if one has.
fn ask(
    child: &mut Child,
    command: &str,
    mut expired: impl FnMut(Duration) -> Flow<Option<String>>,
) -> Flow<Answer> {
    let (started_at, clock) = (journal::now(), Instant::now());
    let (mut started, mut account, mut listing) = (false, Account::default(), None);
    let mut event = child.send(command).map(|()| None);
    let ending = loop {
        match event {
            Ok(Some(Event::Report(Report::Started))) => started = true,
            Ok(Some(Event::Report(Report::Exiting(last)))) => account = *last,
            Ok(Some(Event::Report(Report::Ended(last)))) => {
                account = *last;
                break Ending::Reported;
            }
            Ok(Some(Event::Report(Report::Listed(units)))) => {
                listing = Some(units);
                break Ending::Reported;
            }
            Ok(Some(Event::Report(Report::Trouble { message }))) => break Ending::Trouble(message),
            Ok(Some(Event::Gone(ending))) => break ending,
            Err(error) => break Ending::Trouble(error.to_string()),
            Ok(None) => {
                if let Some(limit) = expired(clock.elapsed())? {
                    break Ending::TimedOut(limit);
                }
            }
        }
        event = child.wait(TICK);
    };
    let elapsed = clock.elapsed();
    if ending != Ending::Reported {
        child.kill();
    }
    Ok(Answer {
        seen: Observation { started, ending, account },
        listing,
        started: started_at,
        elapsed,
    })
}
