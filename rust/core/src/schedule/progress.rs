//! One unit's way from its first attempt to its row: the rules on attempts.

use crate::model::{Attempt, Code, Reason, Role, Status, Verdict};

#[derive(Debug, Default)]
pub struct Runnable {
    /// Its place in the listing.
    pub index: usize,
    pub shares_process: bool,
    pub progress: Progress,
    pub attempts: u32,
    /// It ends a shared process, or never ends, so nothing can be run after it.
    pub fatal: bool,
}

impl Runnable {
    /// Goes on from the attempts that were made before the run was resumed.
    pub fn new(index: usize, code: &Code, earlier: &[Attempt], has_row: bool) -> Self {
        use Reason::{Crash, ExitStatus, Killed, Quit, Timeout};
        let mut unit = Self { index, shares_process: code.group.is_some(), ..Self::default() };
        for Attempt { role, verdict, number, .. } in earlier {
            unit.attempts = *number;
            unit.fatal = matches!(verdict.reason, Crash | ExitStatus | Killed | Quit | Timeout);
            // An attempt that would have settled the row, had the run gone on, is made again.
            let mut progress = unit.progress.clone();
            let finding = Finding { verdict: verdict.clone(), attempt: Some(*number) };
            if progress.attempted(*role, false, finding).is_none() {
                unit.progress = progress;
            }
        }
        if has_row {
            unit.progress = Progress::Judged;
        }
        unit
    }
}

/// A verdict, and the number of the attempt that gave it.
#[derive(Debug, Clone)]
pub struct Finding {
    pub verdict: Verdict,
    pub attempt: Option<u32>,
}

#[derive(Debug, Clone, Default)]
pub enum Progress {
    #[default]
    Waiting,
    /// It failed out of order, which may be our doing. It has to run after its predecessors.
    Suspect {
        failure: Finding,
        was_alone: bool,
    },
    /// It failed in order, and has to run alone.
    Failed(Finding),
    Judged,
}

impl Progress {
    /// Takes in an attempt, and returns the unit's row if that settles it.
    pub fn attempted(&mut self, role: Role, was_alone: bool, new: Finding) -> Option<Finding> {
        let failed = new.verdict.status() == Status::Fail;
        let (next, row) = match (std::mem::take(self), role) {
            (Self::Failed(first), Role::Alone) => (Self::Judged, Some(second_opinion(first, new))),
            (unchanged, Role::Predecessor | Role::Alone) => (unchanged, None),
            (_, _) if !failed => (Self::Judged, Some(new)),
            (_, Role::OutOfOrder) => (Self::Suspect { failure: new, was_alone }, None),
            (Self::Suspect { was_alone: true, .. }, _) => (Self::Judged, Some(new)),
            (_, _) if was_alone => (Self::Judged, Some(new)),
            (_, Role::InOrder) => (Self::Failed(new), None),
        };
        *self = next;
        row
    }

    /// The row of a unit whose next attempt will not take place, for the reason `why`.
    pub fn abandon(&mut self, why: &str) -> Option<Finding> {
        let not_reached = |message, attempt| Finding {
            verdict: Verdict::new(Reason::NotReached, message),
            attempt,
        };
        match std::mem::replace(self, Self::Judged) {
            Self::Waiting => Some(not_reached(format!("Never started: {why}"), None)),
            Self::Suspect { failure, .. } => {
                let message = format!(
                    "Never run after the units before it: {why} Without them it gave: {}",
                    failure.verdict.message
                );
                Some(not_reached(message, failure.attempt))
            }
            Self::Failed(failure) => Some(failure),
            Self::Judged => None,
        }
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self, Self::Waiting)
    }

    pub fn is_suspect(&self) -> bool {
        matches!(self, Self::Suspect { .. })
    }
}

/// Retrying never buys a pass.
fn second_opinion(first: Finding, alone: Finding) -> Finding {
    let how = match alone.verdict.status() {
        Status::Fail | Status::Harness => return first,
        // A package may look for a suggestion once and then remember the answer.
        Status::Skip if alone.verdict.reason == Reason::MissingSuggests => return alone,
        Status::Skip => "was skipped",
        Status::Pass => "passed",
    };
    let message =
        format!("Failed in the package's order and {how} alone. {}", first.verdict.message);
    Finding { verdict: Verdict::new(Reason::Inconsistent, message), ..first }
}
