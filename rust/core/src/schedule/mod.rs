//! Decides what runs next. It touches no process, file or clock, so it can be simulated.
//!
//! A *lane* is a sequence of one batch's units, run in one working folder on one core.
//!
//! Lanes run side by side until nothing is left but attempts that nothing may disturb. Then the
//! queue turns *quiet*, and opens one lane at a time.

mod batch;
mod drivers;
mod lane;
mod leftovers;
mod progress;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use batch::{Batch, Outcome, Step};
pub use lane::LaneId;

use crate::model::{BatchId, BatchRecord, Limits, Listing};

#[derive(Debug)]
pub enum Task {
    List(BatchId),
    Lane(BatchId, LaneId, Arc<Listing>),
}

pub struct Queue {
    limits: Limits,
    unlisted: Vec<BatchId>,
    being_listed: usize,
    batches: BTreeMap<BatchId, Batch>,
    lanes_opened: LaneId,
    company: Company,
}

/// What may run beside a lane.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Company {
    Nothing,
    OtherLanes,
    /// Those, and other shares of the same run, of which the queue knows nothing.
    OtherShares,
}

impl Queue {
    pub fn new(
        batches: impl DoubleEndedIterator<Item = BatchId>,
        limits: Limits,
        company: Company,
    ) -> Self {
        let unlisted = batches.rev().collect();
        Self {
            limits,
            unlisted,
            being_listed: 0,
            batches: BTreeMap::new(),
            lanes_opened: 0,
            company,
        }
    }

    /// The next batch to list. That is quick, it completes the plan, and it gives the sizes by which
    /// long batches start early.
    pub fn take_listing(&mut self) -> Option<Task> {
        let batch = self.unlisted.pop()?;
        self.being_listed += 1;
        Some(Task::List(batch))
    }

    /// Units for an idle core, if there are any at this moment. Splitting comes last, since it costs
    /// another process.
    pub fn take_lane(&mut self, now: Duration) -> Option<Task> {
        self.batches.retain(|_, batch| !batch.is_done());
        let has_lanes = self.batches.values().any(Batch::is_running);
        if has_lanes && self.is_quiet() {
            return None;
        }
        let lane = self.lanes_opened;
        let id = self
            .open_follow_up(lane, now)
            .or_else(|| self.open_largest(lane, now))
            .or_else(|| self.split_longest(lane, now))?;
        self.lanes_opened += 1;
        if has_lanes || self.company == Company::OtherShares {
            self.batches.values_mut().for_each(Batch::note_company);
        }
        Some(Task::Lane(id, lane, self.batches[&id].listing()))
    }

    /// Answers a `Task::List`, with `None` if the listing failed.
    pub fn listed(&mut self, id: BatchId, listing: Option<Listing>, earlier: &BatchRecord) {
        self.being_listed -= 1;
        if let Some(listing) = listing {
            self.batches.insert(id, Batch::new(id, listing, self.limits, earlier));
        }
    }

    pub fn drop_unlisted(&mut self, id: BatchId) {
        self.unlisted.retain(|&other| other != id);
    }

    pub fn batch(&mut self, id: BatchId) -> Option<&mut Batch> {
        self.batches.get_mut(&id)
    }

    pub fn is_listed(&self) -> bool {
        self.unlisted.is_empty() && self.being_listed == 0
    }

    pub fn is_done(&self) -> bool {
        self.is_listed() && self.batches.values().all(Batch::is_done)
    }

    /// Whether there is no more to do, until `turn_quiet()` is called or at all.
    pub fn is_at_rest(&self) -> bool {
        let is_resting = if self.is_quiet() { Batch::is_done } else { Batch::awaits_quiet };
        self.is_listed() && self.batches.values().all(is_resting)
    }

    pub fn turn_quiet(&mut self) {
        self.company = Company::Nothing;
    }

    fn is_quiet(&self) -> bool {
        self.company == Company::Nothing
    }

    fn open_follow_up(&mut self, lane: LaneId, now: Duration) -> Option<BatchId> {
        let is_quiet = self.is_quiet();
        self.batches
            .iter_mut()
            .find_map(|(&id, batch)| batch.follow_up(lane, now, is_quiet).then_some(id))
    }

    fn open_largest(&mut self, lane: LaneId, now: Duration) -> Option<BatchId> {
        let is_quiet = self.is_quiet();
        let startable = self.batches.iter_mut().filter(|(_, batch)| batch.can_start(is_quiet));
        let (&id, batch) = startable.min_by_key(|(_, batch)| Reverse(batch.size()))?;
        batch.start(lane, now);
        Some(id)
    }

    fn split_longest(&mut self, lane: LaneId, now: Duration) -> Option<BatchId> {
        let offers = self.batches.iter().filter_map(|(&id, batch)| Some((batch.offer(now)?, id)));
        let ((_, donor), id) = offers.max()?;
        self.batch(id)?.split(donor, lane, now);
        Some(id)
    }
}
