//! Runs the queue against model packages, on a simulated clock. It plays the executor's part.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use super::{Batch, Company, LaneId, Outcome, Queue, Step, Task};
use crate::model::{
    Attempt, BatchId, Code, Content, Contents, Entry, Kind, Limits, Listing, Package, Reason,
    Record, Request, Row, Status, Unit, UnitId, Verdict,
};

pub const UNIT_TIME: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Model {
    Passes,
    Fails,
    Crashes,
    /// Passes only if the first unit ran before it in the same process.
    NeedsFirst,
    /// Fails if the first unit ran before it in the same process. That one is seen to leave something.
    HurtByFirst,
    /// Fails if another process has the port.
    TakesPort,
    /// For a driver: fails unless it has run all its files.
    NeedsAll,
}

#[derive(Debug, Clone)]
pub struct Suite {
    pub units: Vec<Model>,
    /// What its driver does after the last file.
    pub driver: Option<Model>,
}

pub struct Simulation<'a> {
    suites: &'a [Suite],
    jobs: usize,
    pub journal: Vec<Entry>,
    pub took: Duration,
    port_is_free_at: Duration,
}

struct Core {
    batch: BatchId,
    lane: LaneId,
    /// What the present process has run, and whether any of that failed.
    ran_here: HashSet<usize>,
    had_failure: bool,
    last_unit: usize,
    /// Until when, and with what. A driver's end has no step.
    busy: Option<(Duration, Option<Step>, Reason)>,
}

impl<'a> Simulation<'a> {
    pub fn of(suites: &'a [Suite], jobs: usize, timeout: Option<f64>) -> Self {
        let package = |at: usize| Package {
            name: at.to_string(),
            version: String::new(),
            path: Default::default(),
            ..Package::default()
        };
        let request = Box::new(Request {
            plan: None,
            packages: (0..suites.len()).map(package).collect(),
            types: vec![Kind::Tests],
            libraries: Vec::new(),
            limits: Limits { timeout, unit_timeout: None },
            session: Default::default(),
        });
        let journal = vec![Entry::Opened { format: 0, at: 0.0, request }];
        let (took, port_is_free_at) = Default::default();
        Self { suites, jobs, journal, took, port_is_free_at }.run()
    }

    /// Goes on from a journal that was cut after so many entries.
    pub fn resumed_after(mut self, entries: usize) -> Self {
        self.journal.truncate(entries);
        self.run()
    }

    pub fn record(&self) -> Record {
        Record::fold(Path::new(""), self.journal.clone()).unwrap()
    }

    fn run(mut self) -> Self {
        let mut queue = self.listed_queue();
        let mut cores: Vec<Core> = Vec::new();
        while !queue.is_done() {
            if queue.is_at_rest() {
                queue.turn_quiet();
            }
            if let Some(Task::Lane(batch, lane, _)) =
                (cores.len() < self.jobs).then(|| queue.take_lane(self.took)).flatten()
            {
                let (ran_here, had_failure, last_unit, busy) = Default::default();
                cores.push(Core { batch, lane, ran_here, had_failure, last_unit, busy });
            }
            cores.retain_mut(|core| {
                let batch = queue.batch(core.batch).unwrap();
                let stays_open = self.advance(core, batch);
                self.write_rows(core.batch, batch);
                stays_open
            });
            self.took += UNIT_TIME / 4;
            assert!(self.took < 10_000 * UNIT_TIME, "the queue is stuck");
        }
        self
    }

    fn listed_queue(&mut self) -> Queue {
        let earlier = self.record();
        let unfinished = (0..self.suites.len()).filter(|&id| !earlier.batches[id].is_complete());
        let company = if self.jobs == 1 { Company::Nothing } else { Company::OtherLanes };
        let mut queue = Queue::new(unfinished, earlier.request.limits, company);
        while let Some(Task::List(id)) = queue.take_listing() {
            let Suite { units, driver } = &self.suites[id];
            let (group, driven) = (Some("all".into()), driver.is_some());
            let content = Content::Code(Code { group, driven, ..Code::default() });
            let names = Vec::from_iter((0..units.len()).map(name));
            let units = names.iter().cloned().map(|name| Unit { name, content: content.clone() });
            let listing = Listing { units: units.collect(), ..Listing::default() };
            let contents = Contents {
                units: names,
                suite: None,
                left_out: None,
                has_driver: driven,
                exports: Vec::new(),
            };
            self.journal.push(Entry::Listed { batch: id, contents });
            queue.listed(id, Some(listing), &earlier.batches[id]);
            self.write_rows(id, queue.batch(id).unwrap());
        }
        queue
    }

    /// Returns whether the core's lane stays open.
    fn advance(&mut self, core: &mut Core, batch: &mut Batch) -> bool {
        match core.busy.take_if(|(until, ..)| *until <= self.took) {
            Some((_, Some(step), reason)) => self.end_unit(core, batch, step, reason),
            Some((_, None, reason)) => {
                if reason != Reason::Completed && !core.had_failure {
                    let (unit, verdict) = (UnitId::Driver, Verdict::new(reason, ""));
                    let row = Row { batch: core.batch, unit, verdict, attempt: None };
                    batch.driver_failed(core.lane, core.last_unit, core.ran_here.len(), row);
                }
                batch.close(core.lane);
                return false;
            }
            None if core.busy.is_some() => return true,
            None => {}
        }
        let suite = &self.suites[core.batch];
        let step = batch.next(core.lane, self.took);
        let driver = suite.driver.filter(|_| !core.ran_here.is_empty());
        let Some(model) = step.map(|step| suite.units[step.unit]).or(driver) else {
            batch.close(core.lane);
            return false;
        };
        batch.started_up(UNIT_TIME / 10);
        core.busy = Some((self.took + UNIT_TIME, step, self.play(model, core)));
        true
    }

    fn play(&mut self, model: Model, core: &Core) -> Reason {
        match (model, core.ran_here.contains(&0)) {
            (Model::Crashes, _) => Reason::Crash,
            (Model::Fails, _) | (Model::NeedsFirst, false) | (Model::HurtByFirst, true) => {
                Reason::Error
            }
            (Model::NeedsAll, _) if core.ran_here.len() < self.suites[core.batch].units.len() => {
                Reason::Error
            }
            (Model::TakesPort, _) if self.took < self.port_is_free_at => Reason::Error,
            (Model::TakesPort, _) => {
                self.port_is_free_at = self.took + UNIT_TIME;
                Reason::Completed
            }
            _ => Reason::Completed,
        }
    }

    fn end_unit(&mut self, core: &mut Core, batch: &mut Batch, step: Step, reason: Reason) {
        let (verdict, survived) = (Verdict::new(reason, ""), reason != Reason::Crash);
        core.last_unit = step.unit;
        core.ran_here.insert(step.unit);
        core.had_failure = survived && (core.had_failure || verdict.status() == Status::Fail);
        if !survived {
            core.ran_here.clear();
        }
        let (host, started, elapsed, warnings, cases, reach) = Default::default();
        let has_leftovers =
            step.unit == 0 && self.suites[core.batch].units.contains(&Model::HurtByFirst);
        self.journal.push(Entry::Attempt(Attempt {
            results: None,
            calls: Default::default(),
            batch: core.batch,
            unit: name(step.unit),
            number: step.attempt,
            role: step.role,
            verdict: verdict.clone(),
            log: "logs/none".into(),
            host,
            started,
            elapsed,
            warnings,
            cases,
            reach,
            has_leftovers,
        }));
        batch.finished(
            core.lane,
            Outcome { verdict, survived, has_leftovers, is_to_repeat: false, elapsed: UNIT_TIME },
        );
    }

    fn write_rows(&mut self, id: BatchId, batch: &mut Batch) {
        let rows = batch.take_rows().into_iter();
        self.journal.extend(rows.map(|row| Entry::Row { row, host: String::new() }));
        if batch.take_end_of_drivers() {
            self.journal.push(Entry::DriversEnded { batch: id });
        }
    }
}

fn name(unit: usize) -> UnitId {
    unit.to_string().into()
}
