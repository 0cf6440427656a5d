//! Decides what runs next. It touches no process, file or clock, so it can be simulated.
//!
//! A *lane* is a sequence of one batch's units, run in one working folder on one core.

mod batch;
mod lane;
mod progress;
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
}

impl Queue {
    pub fn new(batches: impl DoubleEndedIterator<Item = BatchId>, limits: Limits) -> Self {
        let unlisted = batches.rev().collect();
        Self { limits, unlisted, being_listed: 0, batches: BTreeMap::new(), lanes_opened: 0 }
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
        let lane = self.lanes_opened;
        let id = self
            .open_follow_up(lane, now)
            .or_else(|| self.open_largest(lane, now))
            .or_else(|| self.split_longest(lane, now))?;
        self.lanes_opened += 1;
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

    fn open_follow_up(&mut self, lane: LaneId, now: Duration) -> Option<BatchId> {
        self.batches.iter_mut().find_map(|(&id, batch)| batch.follow_up(lane, now).then_some(id))
    }

    fn open_largest(&mut self, lane: LaneId, now: Duration) -> Option<BatchId> {
        let startable = self.batches.iter_mut().filter(|(_, batch)| batch.can_start());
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
