//! The words of the record. `docs/verdicts.md` defines them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    Fail,
    Skip,
    Harness,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    PackageUnused,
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
            NoCode | Dontrun | Guard | MissingSuggests | NoSuite | PackageUnused | NoAssertions => {
                Status::Skip
            }
            Timeout | NotReached | Quit | Killed | Inconsistent | Confined | Interrupted
            | WorkerLost | WorkerRefused | Internal => Status::Harness,
        }
    }

    /// Whether the unit's code ran to a verdict on the package.
    pub fn was_executed(self) -> bool {
        matches!(self.status(), Status::Pass | Status::Fail) && self != Self::LoadError
    }

    pub fn has_code(self) -> bool {
        !matches!(self, Self::NoCode | Self::NoSuite)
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
    /// The absent suggested packages that kept all or part of it from running.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<String>,
    /// For a file with failed tests: the verdict on the rest of its code, unless that completed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub besides: Option<Box<Verdict>>,
}

impl Verdict {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), absent: Vec::new(), besides: None }
    }

    pub fn for_lack_of(self, packages: impl IntoIterator<Item = impl ToString>) -> Self {
        let absent = BTreeSet::from_iter(packages.into_iter().map(|name| name.to_string()));
        Self { absent: Vec::from_iter(absent), ..self }
    }

    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let besides = self.besides.iter_mut().flat_map(|other| other.texts_mut());
        [&mut self.message].into_iter().chain(besides).collect()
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
    /// How many agree, in the worst of the numbers that were compared within a tolerance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digits: Option<u32>,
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
