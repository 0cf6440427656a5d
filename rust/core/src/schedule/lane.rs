//! One lane's place in its batch. Units are named by their position among the runnable ones.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use crate::model::Role;

pub type LaneId = u64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Gives units their first run.
    First,
    /// Runs units that failed out of order once more, after their predecessors.
    Rerun,
    /// Runs one failed unit alone.
    Alone,
    /// Runs a driver's files once more, only to see how the driver ends.
    Drivers,
    /// Runs units that may be random by themselves once more.
    Repeat,
}

#[derive(Debug, Clone, Copy)]
pub struct Running {
    pub unit: usize,
    pub role: Role,
    pub since: Duration,
}

#[derive(Debug)]
pub struct Lane {
    pub purpose: Purpose,
    pub todo: VecDeque<usize>,
    pub running: Option<Running>,
    /// While this is set, the lane holds the effects of all the units before this position,
    /// except those that cannot be survived.
    pub in_order_to: Option<usize>,
    /// How many units the present process remembers.
    pub remembered: usize,
    /// The latest units that it has run without a gap or a restart.
    pub streak: Range<usize>,
    /// Another lane, of any package, has been open beside this one.
    pub had_company: bool,
    /// Time up to here has been taken from the budget.
    pub charged_to: Duration,
}

impl Lane {
    pub fn new(purpose: Purpose, todo: VecDeque<usize>, now: Duration) -> Self {
        Self {
            purpose,
            todo,
            running: None,
            in_order_to: Some(0),
            remembered: 0,
            streak: 0..0,
            had_company: false,
            charged_to: now,
        }
    }

    /// First runs draw on one budget, and all later attempts on a second.
    pub fn budget(&self) -> usize {
        usize::from(self.purpose != Purpose::First)
    }
}
