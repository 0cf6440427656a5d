//! Which units have to run again after their predecessors, and which lane is to do that.

use std::collections::VecDeque;

use super::Batch;
use crate::model::{Reason, Role};
use crate::schedule::lane::{Lane, LaneId, Purpose};
use crate::schedule::progress::{Progress, Setting};

impl Batch {
    pub(super) fn release_provisional(&mut self) {
        while let Some((unit, stands)) = self.leftovers.release(&self.units) {
            self.advance(unit, |progress| progress.release(stands));
        }
    }

    /// Lets a lane that is still in order go on through the suspects ahead of it.
    pub(super) fn plan_rerun(&mut self, id: LaneId) {
        let lane = &self.lanes[&id];
        let is_rerun =
            |(&other, lane): (&LaneId, &Lane)| other != id && lane.purpose == Purpose::Rerun;
        let Some(from) = lane.in_order_to else { return };
        let may_rerun = matches!(lane.purpose, Purpose::First | Purpose::Rerun);
        if self.suspects == 0 || !may_rerun || self.lanes.iter().any(is_rerun) {
            return;
        }
        let tried =
            (from..self.units.len()).take_while(|&at| !self.units[at].progress.is_waiting());
        let suspects: Vec<_> = tried.filter(|&at| self.units[at].progress.is_suspect()).collect();
        // One pass serves all the suspects that can be survived. Any other needs a pass of its own.
        let survivable = suspects.iter().rfind(|&&at| !self.units[at].fatal);
        let Some(&last) = survivable.or(suspects.first()) else { return };
        let todo: VecDeque<_> = (from..last).filter(|&at| !self.units[at].fatal).collect();

        if let Some(left) = self.rerun_allowance.checked_sub(todo.len()) {
            self.rerun_allowance = left;
            let lane = self.lane(id);
            (lane.purpose, lane.todo) = (Purpose::Rerun, todo);
            lane.todo.push_back(last);
        } else {
            suspects.into_iter().for_each(|unit| self.give_up_rerunning(unit));
        }
    }

    /// So many units end R that we stop restarting for each. Those are judged by a run alone.
    fn give_up_rerunning(&mut self, unit: usize) {
        let fatal = self.units[unit].fatal;
        self.advance(unit, |progress| match progress.clone() {
            Progress::Suspect { failure, .. } if fatal => {
                progress.attempted(Setting::of(Role::InOrder), failure)
            }
            _ => progress.abandon(Reason::NotReached, "too many of those end R."),
        });
    }
}
