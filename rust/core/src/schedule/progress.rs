//! One unit's way from its first attempt to its row: the rules on attempts.

use crate::model::{Attempt, Code, Reason, Role, Status, Verdict};

#[derive(Debug, Default)]
pub struct Runnable {
    /// Its place in the listing.
    pub index: usize,
    pub shares_process: bool,
    /// The group of its driver, if it has one.
    pub driver: Option<String>,
    pub progress: Progress,
    pub attempts: u32,
    /// It ends a shared process, or never ends, so nothing can be run after it.
    pub fatal: bool,
}

impl Runnable {
    /// Goes on from the attempts that were made before the run was resumed.
    pub fn new(index: usize, code: &Code, earlier: &[Attempt], has_row: bool) -> Self {
        use Reason::{Crash, ExitStatus, Killed, Quit, Timeout};
        let driver = code.group.clone().filter(|_| code.driven);
        let mut unit =
            Self { index, shares_process: code.group.is_some(), driver, ..Self::default() };
        for Attempt { role, verdict, number, .. } in earlier {
            unit.attempts = *number;
            unit.fatal = matches!(verdict.reason, Crash | ExitStatus | Killed | Quit | Timeout);
            // An attempt that would have settled the row, had the run gone on, is made again.
            let mut progress = unit.progress.clone();
            let finding = Finding { verdict: verdict.clone(), attempt: Some(*number) };
            let setting =
                Setting { had_company: true, follows_disturbed: true, ..Setting::of(*role) };
            let is_open = progress.attempted(setting, finding).is_none();
            if is_open && !matches!(progress, Progress::Provisional(_)) {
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

/// The circumstances of an attempt.
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub role: Role,
    /// Other units ran at the same time as its lane.
    pub had_company: bool,
    /// One of its predecessors may have been disturbed by others.
    pub follows_disturbed: bool,
}

impl Setting {
    pub fn of(role: Role) -> Self {
        Self { role, had_company: false, follows_disturbed: false }
    }
}

#[derive(Debug, Clone, Default)]
pub enum Progress {
    #[default]
    Waiting,
    /// It did not fail out of order, which stands if the units that it went without leave nothing.
    Provisional(Finding),
    /// They do leave something, so it has to run after them.
    Unconfirmed(Finding),
    /// It failed out of order or beside others, which may be our doing. It has to run after its
    /// predecessors.
    Suspect {
        failure: Finding,
        was_in_order: bool,
        /// What it gave by itself, with nothing else running.
        alone: Option<Finding>,
    },
    /// It failed in order, and has to run alone.
    Failed {
        failure: Finding,
        had_company: bool,
    },
    Judged,
}

impl Finding {
    /// A refused write may be a side effect of order or company too.
    fn has_failed(&self) -> bool {
        self.verdict.status() == Status::Fail || self.verdict.reason == Reason::Confined
    }

    fn is_inconclusive(&self) -> bool {
        self.verdict.status() == Status::Harness && !self.has_failed()
    }
}

impl Progress {
    /// Takes in an attempt, and returns the unit's row if that settles it.
    pub fn attempted(&mut self, setting: Setting, new: Finding) -> Option<Finding> {
        let Setting { role, had_company, .. } = setting;
        let mut row = None;
        let mut judged = |finding| {
            row = Some(finding);
            Self::Judged
        };
        *self = match (std::mem::take(self), role) {
            (Self::Failed { failure, had_company }, Role::Alone) => {
                let is_confirmed = new.verdict == failure.verdict && !setting.follows_disturbed;
                if !had_company || is_confirmed || new.is_inconclusive() {
                    judged(second_opinion(failure, new))
                } else {
                    Self::Suspect { failure, was_in_order: true, alone: Some(new) }
                }
            }
            (unchanged, Role::Predecessor | Role::Alone | Role::Repeat) => unchanged,
            (Self::Suspect { failure, was_in_order: true, alone: Some(alone) }, _)
                if !new.has_failed() =>
            {
                let is_open = new.is_inconclusive();
                judged(if is_open { second_opinion(failure, alone) } else { undisturbed(new) })
            }
            (_, Role::OutOfOrder) if !new.has_failed() && !new.is_inconclusive() => {
                Self::Provisional(new)
            }
            (_, _) if !new.has_failed() => judged(new),
            (_, Role::OutOfOrder) => {
                Self::Suspect { failure: new, was_in_order: false, alone: None }
            }
            (_, _) if had_company => Self::Failed { failure: new, had_company },
            (Self::Suspect { alone: Some(alone), .. }, _) => judged(second_opinion(new, alone)),
            (_, Role::InOrder) => Self::Failed { failure: new, had_company },
        };
        row
    }

    /// Ends the wait of a provisional verdict, and returns the row if that `stands`.
    pub fn release(&mut self, stands: bool) -> Option<Finding> {
        let Self::Provisional(finding) = self else { return None };
        let finding = finding.clone();
        *self = if stands { Self::Judged } else { Self::Unconfirmed(finding.clone()) };
        stands.then_some(finding)
    }

    /// The row of a unit whose next attempt will not take place, because of `why`.
    pub fn abandon(&mut self, reason: Reason, why: &str) -> Option<Finding> {
        let unjudged =
            |message, attempt| Finding { verdict: Verdict::new(reason, message), attempt };
        match std::mem::replace(self, Self::Judged) {
            Self::Waiting => Some(unjudged(format!("Never started: {why}"), None)),
            Self::Suspect { failure, was_in_order: true, alone: Some(alone) } => {
                Some(second_opinion(failure, alone))
            }
            Self::Suspect { failure, .. } => {
                let message = format!(
                    "Never run after the units before it: {why} Without them it gave: {}",
                    failure.verdict.message
                );
                Some(unjudged(message, failure.attempt))
            }
            Self::Failed { failure, .. } => Some(failure),
            Self::Provisional(finding) | Self::Unconfirmed(finding) => Some(finding),
            Self::Judged => None,
        }
    }

    /// Whether this verdict of an attempt alone is not the one that the unit got beside others.
    pub fn was_disturbed(&self, role: Role, verdict: &Verdict) -> bool {
        role == Role::Alone
            && matches!(self, Self::Failed { failure, had_company: true } if failure.verdict != *verdict)
    }

    pub fn is_failed(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self, Self::Waiting)
    }

    /// Whether it has to run after its predecessors.
    pub fn is_suspect(&self) -> bool {
        matches!(self, Self::Suspect { .. } | Self::Unconfirmed(_))
    }
}

/// The result in order and with nothing else running, which is what R CMD check would have seen.
fn undisturbed(mut finding: Finding) -> Finding {
    if finding.verdict.status() == Status::Pass {
        finding.verdict.message += " An earlier attempt failed, when other units could disturb it.";
    }
    finding
}

/// Retrying alone never buys a pass.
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
