//! The lanes and the time budget of one package and type.

mod reruns;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::drivers::Drivers;
use super::lane::{Lane, LaneId, Purpose, Running};
use super::leftovers::Leftovers;
use super::progress::{Finding, Progress, Runnable, Setting};
use crate::judge;
use crate::model::{BatchId, BatchRecord, Limits, Listing, Reason, Role, Row, UnitId, Verdict};

/// Reruns may run each unit this many times on average, which keeps their cost linear.
const RERUNS_PER_UNIT: usize = 6;

/// Loading a package takes about as long as running so many bytes of code.
const BYTES_PER_IMPORT: u64 = 4000;

/// The next attempt of a lane. `unit` is an index into the listing.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub unit: usize,
    pub role: Role,
    pub attempt: u32,
}

#[derive(Debug, Clone)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The process can take another unit.
    pub survived: bool,
    pub has_leftovers: bool,
    pub is_to_repeat: bool,
    pub elapsed: Duration,
}

#[derive(Debug, Default)]
pub struct Batch {
    id: BatchId,
    listing: Arc<Listing>,
    limits: Limits,
    size: u64,
    units: Vec<Runnable>,
    /// Units that await their first run and are in no lane, and failures to run alone.
    backlog: VecDeque<usize>,
    retries: BTreeSet<usize>,
    repeats: BTreeSet<usize>,
    suspects: usize,
    /// The first unit that did not do the same beside others as without them.
    first_disturbed: Option<usize>,
    leftovers: Leftovers,
    drivers: Drivers,
    rerun_allowance: usize,
    lanes: BTreeMap<LaneId, Lane>,
    spent: [Duration; 2],
    /// How long it took to get a process ready, once that has worked.
    start_up: Option<Duration>,
    /// The package has been attached at least once.
    pub is_attachable: bool,
    /// The package failed to attach while something else ran.
    needs_quiet: bool,
    extra_attempts: u32,
    /// The count and the total time of the attempts so far.
    finished: (u32, Duration),
    rows: Vec<Row>,
}

impl Batch {
    /// `earlier` is what the run had recorded of this batch before it was resumed.
    pub fn new(id: BatchId, listing: Listing, limits: Limits, earlier: &BatchRecord) -> Self {
        let listing = Arc::new(listing);
        let size = BYTES_PER_IMPORT * listing.imports as u64;
        let mut batch = Self { id, listing: listing.clone(), limits, size, ..Self::default() };
        batch.extra_attempts = (earlier.attempts_at(&UnitId::Load).len()
            + earlier.attempts_at(&UnitId::Driver).len()) as u32;
        for (index, unit) in listing.units.iter().enumerate() {
            let has_row = earlier.is_settled(&unit.name);
            if let Some(code) = unit.code() {
                let state = Runnable::new(index, code, earlier.attempts_at(&unit.name), has_row);
                match state.progress {
                    Progress::Waiting => batch.backlog.push_back(batch.units.len()),
                    Progress::Failed { .. } => drop(batch.retries.insert(batch.units.len())),
                    _ => batch.suspects += usize::from(state.progress.is_suspect()),
                }
                if !state.fatal && earlier.attempts_at(&unit.name).iter().any(|it| it.has_leftovers)
                {
                    batch.leftovers.note(batch.units.len());
                }
                batch.is_attachable |= state.attempts > 0;
                batch.size += code.size;
                batch.units.push(state);
            } else if let Some(verdict) = judge::without_running(&unit.content).filter(|_| !has_row)
            {
                batch.rows.push(Row { batch: id, unit: unit.name.clone(), verdict, attempt: None });
            }
        }
        batch.drivers = Drivers::new(&batch.units, earlier);
        batch.rerun_allowance = RERUNS_PER_UNIT * batch.units.len().max(20);
        batch
    }

    pub fn listing(&self) -> Arc<Listing> {
        self.listing.clone()
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The rows that were settled since the last call.
    pub fn take_rows(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.rows)
    }

    pub fn is_done(&self) -> bool {
        self.awaits_quiet()
            && self.backlog.is_empty()
            && self.retries.is_empty()
            && !self.drivers.are_due()
    }

    /// Whether all that is left, if anything, has to run while nothing else does.
    pub fn awaits_quiet(&self) -> bool {
        self.lanes.is_empty()
            && if self.backlog.is_empty() {
                self.suspects == 0 && self.repeats.is_empty()
            } else {
                self.needs_quiet
            }
    }

    pub fn is_running(&self) -> bool {
        !self.lanes.is_empty()
    }

    pub fn note_company(&mut self) {
        self.lanes.values_mut().for_each(|lane| lane.had_company = true);
    }

    pub fn can_start(&self, is_quiet: bool) -> bool {
        !self.backlog.is_empty() && self.lanes.is_empty() && (is_quiet || !self.needs_quiet)
    }

    pub fn start(&mut self, id: LaneId, now: Duration) {
        let todo = std::mem::take(&mut self.backlog);
        self.lanes.insert(id, Lane::new(Purpose::First, todo, now));
    }

    /// Opens a lane for later attempts, if any are due.
    ///
    /// They wait for the first runs to end. The attempts alone come first, in order, so that one
    /// rerun can serve all the units that they leave in doubt.
    pub fn follow_up(&mut self, id: LaneId, now: Duration, is_quiet: bool) -> bool {
        let lane = if !self.lanes.is_empty() || !self.backlog.is_empty() {
            return false;
        } else if let Some(unit) = is_quiet.then(|| self.retries.pop_first()).flatten() {
            Lane::new(Purpose::Alone, [unit].into(), now)
        } else if self.suspects > 0 {
            Lane::new(Purpose::Rerun, VecDeque::new(), now)
        } else if !self.repeats.is_empty() {
            Lane::new(Purpose::Repeat, std::mem::take(&mut self.repeats).into_iter().collect(), now)
        } else if is_quiet && self.drivers.are_due() {
            Lane::new(Purpose::Drivers, self.drivers.take_files(&self.units), now)
        } else {
            return false;
        };
        self.lanes.insert(id, lane);
        true
    }

    /// The lane with the most time ahead of it, if half of that is worth a start of R. After
    /// leftovers it is not, since the other half would have to run again.
    pub fn offer(&self, now: Duration) -> Option<(Duration, LaneId)> {
        let start_up =
            self.start_up.filter(|_| !self.needs_quiet && !self.leftovers.are_known())?;
        let first_runs = self.lanes.iter().filter(|(_, lane)| lane.purpose == Purpose::First);
        let offers = first_runs.filter_map(|(&id, lane)| {
            let so_far = now.saturating_sub(lane.running?.since).saturating_sub(start_up);
            let (count, total) = self.finished;
            let ahead = (total + so_far) / (count + 1) * lane.todo.len() as u32;
            (!lane.todo.is_empty()).then_some((ahead + so_far, id))
        });
        offers.max().filter(|&(ahead, _)| ahead > 2 * start_up)
    }

    pub fn split(&mut self, donor: LaneId, id: LaneId, now: Duration) {
        let todo = &mut self.lane(donor).todo;
        let back_half = todo.split_off(todo.len() / 2);
        self.lanes.insert(id, Lane::new(Purpose::First, back_half, now));
    }

    /// The lane's next attempt. After `None`, the lane is to be closed.
    pub fn next(&mut self, id: LaneId, now: Duration) -> Option<Step> {
        self.charge(now);
        if self.lane(id).todo.is_empty() {
            self.plan_rerun(id);
        }
        if let Some(limit) = self.expired(id, now) {
            self.abandon_lane(id, Reason::NotReached, &format!("{limit} had run out."));
        }
        let unit = self.lane(id).todo.pop_front()?;
        let lane = &self.lanes[&id];
        let in_order = lane
            .in_order_to
            .is_some_and(|from| self.units[from..unit].iter().all(|skipped| skipped.fatal));
        let role = match lane.purpose {
            Purpose::Alone => Role::Alone,
            Purpose::Repeat => Role::Repeat,
            Purpose::Drivers => Role::Predecessor,
            Purpose::Rerun if !self.units[unit].progress.is_suspect() => Role::Predecessor,
            Purpose::First if !in_order => Role::OutOfOrder,
            Purpose::First | Purpose::Rerun => Role::InOrder,
        };
        let lane = self.lane(id);
        lane.in_order_to = (in_order || lane.purpose == Purpose::Rerun).then_some(unit + 1);
        lane.running = Some(Running { unit, role, since: now });
        let Runnable { index, attempts, .. } = self.units[unit];
        Some(Step { unit: index, role, attempt: attempts + 1 })
    }

    pub fn close(&mut self, id: LaneId) {
        self.lanes.remove(&id);
    }

    /// Names the budget of this lane, if it has run out.
    pub fn expired(&mut self, id: LaneId, now: Duration) -> Option<String> {
        self.charge(now);
        let (timeout, budget) = (self.limits.timeout?, self.lanes[&id].budget());
        let whose = ["the package's time budget", "the time budget for second attempts"][budget];
        (self.spent[budget].as_secs_f64() >= timeout).then(|| format!("{whose} of {timeout} s"))
    }

    pub fn started_up(&mut self, start_up: Duration) {
        self.start_up.get_or_insert(start_up);
    }

    /// The driver of the unit with this place in the listing failed, after so many `files`.
    pub fn driver_failed(&mut self, id: LaneId, unit: usize, files: usize, row: Row) {
        let group = self.listing.units[unit].code().and_then(|code| code.group.as_ref());
        self.rows.extend(self.drivers.failed(&self.units, group, &self.lanes[&id], files, row));
    }

    /// Is true once: when each driver has been seen to end, and any failure of it has its row.
    pub fn take_end_of_drivers(&mut self) -> bool {
        self.lanes.is_empty() && self.backlog.is_empty() && self.drivers.take_end()
    }

    /// Numbers the attempts of the rows that are not units.
    pub fn count_extra_attempt(&mut self) -> u32 {
        self.extra_attempts += 1;
        self.extra_attempts
    }

    /// The lane's process ended, with this verdict, before it had the package attached.
    pub fn not_attached(&mut self, id: LaneId, verdict: Verdict) {
        let lane = self.lane(id);
        let unit = lane.running.take().expect("a lane attaches for a unit").unit;
        lane.todo.push_front(unit);
        lane.in_order_to = None;
        if lane.purpose == Purpose::Repeat {
            lane.todo.clear();
        } else if verdict.reason == Reason::LoadError && lane.had_company {
            // The package may hold a lock or a port, so this proves nothing.
            let (todo, purpose) = (std::mem::take(&mut lane.todo), lane.purpose);
            self.needs_quiet = true;
            match purpose {
                Purpose::First => self.backlog.extend(todo),
                Purpose::Alone => self.retries.extend(todo),
                Purpose::Rerun | Purpose::Drivers | Purpose::Repeat => {}
            }
            self.backlog.make_contiguous().sort_unstable();
        } else if verdict.reason == Reason::LoadError && !self.is_attachable {
            self.rows.push(Row {
                batch: self.id,
                unit: UnitId::Load,
                verdict,
                attempt: Some(self.extra_attempts),
            });
            self.abandon_lane(id, Reason::NotReached, "the package could not be attached.");
        } else {
            let why = format!("a new R process did not attach the package. {}", verdict.message);
            let has_remedy = verdict.reason == Reason::Confined || verdict.reason.is_transient();
            self.abandon_lane(
                id,
                if has_remedy { verdict.reason } else { Reason::NotReached },
                &why,
            );
        }
    }

    pub fn finished(&mut self, id: LaneId, outcome: Outcome) {
        let lane = self.lanes.get_mut(&id).expect("the lane is open");
        let Running { unit, role, .. } = lane.running.take().expect("a unit is running");
        let setting = Setting {
            role,
            had_company: lane.had_company,
            follows_disturbed: self.first_disturbed.is_some_and(|first| first < unit),
        };
        let went_without = if lane.streak.end == unit { lane.streak.start } else { unit };

        let state = &mut self.units[unit];
        let lost_process = state.shares_process && !outcome.survived;
        let endless = matches!(outcome.verdict.reason, Reason::Timeout | Reason::Killed);
        state.attempts += 1;
        match role {
            Role::Repeat => return self.repeats.extend(outcome.is_to_repeat.then_some(unit)),
            Role::Predecessor => {}
            _ if outcome.is_to_repeat => drop(self.repeats.insert(unit)),
            _ => drop(self.repeats.remove(&unit)),
        }
        state.fatal = lost_process || endless;
        if lost_process && lane.remembered > 0 {
            lane.in_order_to = None;
            if lane.purpose == Purpose::Rerun {
                lane.todo.clear();
            }
        }
        lane.streak = if lost_process { 0..0 } else { went_without..unit + 1 };
        lane.remembered = if outcome.survived { lane.remembered + 1 } else { 0 };

        self.finished = (self.finished.0 + 1, self.finished.1 + outcome.elapsed);
        if state.progress.was_disturbed(role, &outcome.verdict) {
            self.first_disturbed = Some(self.first_disturbed.map_or(unit, |first| first.min(unit)));
        }
        let finding = Finding { verdict: outcome.verdict, attempt: Some(state.attempts) };
        if outcome.has_leftovers && !state.fatal && role != Role::Alone {
            self.leftovers.note(unit);
        }
        if role == Role::OutOfOrder {
            self.leftovers.hold(unit, went_without);
        }
        self.advance(unit, |progress| progress.attempted(setting, finding));
        self.release_provisional();
    }

    fn abandon_lane(&mut self, id: LaneId, reason: Reason, why: &str) {
        let lane = self.lane(id);
        let (todo, purpose) = (std::mem::take(&mut lane.todo), lane.purpose);
        lane.in_order_to = None;
        if purpose == Purpose::Drivers && !todo.is_empty() {
            return self.rows.push(self.drivers.give_up(self.id, why));
        }
        for unit in todo {
            if purpose != Purpose::Rerun || self.units[unit].progress.is_suspect() {
                self.advance(unit, |progress| progress.abandon(reason, why));
            }
        }
        self.release_provisional();
    }

    /// Applies a change to a unit's progress, and keeps the books on it.
    fn advance(&mut self, unit: usize, change: impl FnOnce(&mut Progress) -> Option<Finding>) {
        let Runnable { index, progress, .. } = &mut self.units[unit];
        let had_failed = progress.is_failed();
        self.suspects -= usize::from(progress.is_suspect());
        let row = change(progress);
        self.suspects += usize::from(progress.is_suspect());
        if !had_failed && progress.is_failed() {
            self.retries.insert(unit);
        }
        if let Some(Finding { verdict, attempt }) = row {
            let unit = self.listing.units[*index].name.clone();
            self.rows.push(Row { batch: self.id, unit, verdict, attempt });
        }
    }

    fn charge(&mut self, now: Duration) {
        for lane in self.lanes.values_mut() {
            self.spent[lane.budget()] += now.saturating_sub(lane.charged_to);
            lane.charged_to = now;
        }
    }

    fn lane(&mut self, id: LaneId) -> &mut Lane {
        self.lanes.get_mut(&id).expect("the lane is open")
    }
}
