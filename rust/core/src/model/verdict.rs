//! The words of the record. `docs/verdicts.md` defines them.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    Fail,
    Skip,
    Harness,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Completed,
    Partial,
    OutputDiffers,

    Error,
    Assertion,
    ExitStatus,
    Crash,
    Network,
    LoadError,

    NoCode,
    Dontrun,
    Guard,
    MissingSuggests,
    NoSuite,
    NoAssertions,

    Timeout,
    NotReached,
    Quit,
    Killed,
    Inconsistent,
    Confined,
    Interrupted,
    WorkerLost,
    WorkerRefused,
    Internal,
}

impl Reason {
    pub fn status(self) -> Status {
        use Reason::*;
        match self {
            Completed | Partial | OutputDiffers => Status::Pass,
            Error | Assertion | ExitStatus | Crash | Network | LoadError => Status::Fail,
            NoCode | Dontrun | Guard | MissingSuggests | NoSuite | NoAssertions => Status::Skip,
            Timeout | NotReached | Quit | Killed | Inconsistent | Confined | Interrupted
            | WorkerLost | WorkerRefused | Internal => Status::Harness,
        }
    }

    /// The trouble may be over by now, so a resume runs the unit again.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Killed | Self::Internal)
    }
}

/// The status follows from the reason, so the two cannot disagree.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub reason: Reason,
    pub message: String,
}

impl Verdict {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }

    pub fn status(&self) -> Status {
        self.reason.status()
    }
}

/// One test inside a file. `passed`, `failed` and `skipped` count assertions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    pub line: Option<u32>,
    pub elapsed: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expectation: Option<Expectation>,
}

/// What one call of `E()` asked for and got, as text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    /// That of the first prototype that matched, or else the case's status.
    pub label: String,
    #[serde(deserialize_with = "super::observation::required")]
    pub description: Option<String>,
    pub expected: String,
    pub observed: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Counts {
    pub pass: u32,
    pub fail: u32,
    pub skip: u32,
    pub harness: u32,
}

impl Counts {
    pub fn add(&mut self, status: Status) {
        *match status {
            Status::Pass => &mut self.pass,
            Status::Fail => &mut self.fail,
            Status::Skip => &mut self.skip,
            Status::Harness => &mut self.harness,
        } += 1;
    }
}
