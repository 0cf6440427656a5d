//! The lines of a journal. `docs/formats.md` describes them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    BatchDrift, BatchId, Case, Check, Dependency, Expectation, Extent, Identity, Input, Origin,
    Reach, Request, UnitDrift, UnitId, Verdict,
};

pub const JOURNAL: &str = "journal.jsonl";
pub const LOGS: &str = "logs";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "snake_case")]
pub enum Entry {
    Opened {
        format: u32,
        at: f64,
        request: Box<Request>,
    },
    Resumed {
        at: f64,
    },
    /// The library has been held against the plan.
    Checked {
        checks: Vec<Check>,
    },
    Identified {
        dependency: Dependency,
        identity: Option<Identity>,
    },
    /// Packages that a batch loaded or looked for, and shared libraries that it loaded.
    Uses {
        batch: BatchId,
        dependencies: Vec<Dependency>,
    },
    /// Many batches read the same things, so a set of inputs is written once, under its digest.
    Inputs {
        id: String,
        inputs: Vec<Input>,
    },
    /// The batch read that set.
    Reads {
        batch: BatchId,
        id: String,
    },
    /// The batch's other entries are copies from an earlier run.
    Reused {
        batch: BatchId,
        from: PathBuf,
    },
    Listed {
        batch: BatchId,
        #[serde(flatten)]
        contents: Contents,
    },
    /// Every driver of the batch has been seen to end.
    DriversEnded {
        batch: BatchId,
    },
    Attempt(Attempt),
    Row {
        #[serde(flatten)]
        row: Row,
        /// Where the verdict was given.
        host: String,
    },
    /// Why a node left the batch's remaining units without rows. It holds until the run resumes.
    #[serde(rename = "setback")]
    Undelivered {
        batch: BatchId,
        #[serde(flatten)]
        verdict: Verdict,
    },
    /// The batch has been compared with the baseline. This replaces any earlier comparison.
    Compared {
        batch: BatchId,
        extent: Extent,
        suspects: Vec<String>,
    },
    /// What that found in one unit.
    Drifted {
        batch: BatchId,
        #[serde(flatten)]
        drift: UnitDrift,
    },
    /// The package's files were not the same at the end of the run.
    Changed {
        package: String,
    },
    /// In a run without protection: this part of a library, or this stored run, was not.
    Altered {
        path: PathBuf,
    },
    Closed {
        at: f64,
        interrupted: bool,
    },
}

impl Entry {
    /// All the text in it that a package's code had a hand in.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Row { row: Row { verdict, .. }, .. } | Self::Undelivered { verdict, .. } => {
                verdict.texts_mut()
            }
            Self::Attempt(Attempt { verdict, cases, reach, .. }) => {
                let mut texts = verdict.texts_mut();
                texts.extend(&mut reach.names);
                for Case { name, verdict, expectation, .. } in cases {
                    texts.extend([name, &mut verdict.message]);
                    if let Some(Expectation { label, description, expected, observed, .. }) =
                        expectation
                    {
                        texts.extend([label, expected, observed].into_iter().chain(description));
                    }
                }
                texts
            }
            Self::Drifted { drift, .. } => drift.texts_mut(),
            Self::Checked { checks } => checks.iter_mut().map(|it| &mut it.found).collect(),
            _ => Vec::new(),
        }
    }

    pub fn batch_mut(&mut self) -> Option<&mut BatchId> {
        match self {
            Self::Uses { batch, .. }
            | Self::Reused { batch, .. }
            | Self::Listed { batch, .. }
            | Self::Attempt(Attempt { batch, .. })
            | Self::Row { row: Row { batch, .. }, .. }
            | Self::Reads { batch, .. }
            | Self::Compared { batch, .. }
            | Self::Drifted { batch, .. }
            | Self::DriversEnded { batch }
            | Self::Undelivered { batch, .. } => Some(batch),
            Self::Opened { .. }
            | Self::Resumed { .. }
            | Self::Checked { .. }
            | Self::Identified { .. }
            | Self::Inputs { .. }
            | Self::Altered { .. }
            | Self::Changed { .. }
            | Self::Closed { .. } => None,
        }
    }
}

/// What a listing found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub units: Vec<UnitId>,
    pub suite: Option<Suite>,
    /// The number of help topics past `max_topics`. Format 1 does not have it.
    pub left_out: Option<u32>,
    /// The batch is not complete until its drivers have ended, since they can fail there.
    #[serde(default)]
    pub has_driver: bool,
    /// The package's, if its units were watched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exports: Vec<String>,
}

/// Where a batch's tests came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub origin: Origin,
    pub path: PathBuf,
    pub sha256: String,
}

/// Why an attempt was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// After all the units before it, as R CMD check would run it.
    InOrder,
    /// Without some of those, after a split or a restart.
    OutOfOrder,
    /// Once more after a failure, unwatched, in a new process and folder.
    Alone,
    /// Only to set the scene for a later unit. It does not change this unit's row.
    Predecessor,
    /// Once more after a pass that may be random by itself, to see which of its results are. It does
    /// not change the row either.
    Repeat,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub batch: BatchId,
    pub unit: UnitId,
    /// Counts this unit's attempts from 1.
    pub number: u32,
    pub role: Role,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub host: String,
    pub started: f64,
    pub elapsed: f64,
    pub warnings: u32,
    /// Relative to the run's folder.
    pub log: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
    /// Only for a pass or a failure.
    #[serde(default, skip_serializing_if = "Reach::is_empty")]
    pub reach: Reach,
    /// In its place for base, which cannot be watched: the calls in the unit's own code.
    #[serde(default, skip_serializing_if = "Reach::is_empty")]
    pub calls: Reach,
    /// It left a setting or a file that a later unit could trip over.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_leftovers: bool,
    /// If they are kept, beside its log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub results: Option<KeptResults>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptResults {
    pub expressions: usize,
    /// It leaves out the circumstances, so two runs can have the same.
    pub digest: String,
}

impl Attempt {
    pub fn results_file(&self) -> Option<String> {
        self.results.as_ref().map(|_| results_beside(&self.log))
    }

    /// Relative to the run's folder.
    pub fn files(&self) -> impl Iterator<Item = String> {
        [self.log.clone()].into_iter().chain(self.results_file())
    }
}

/// What `sha256sum` prints for a package's files. Its fingerprint is the digest of that.
pub fn file_list_of(package: &str) -> String {
    format!("{LOGS}/_files/{package}.sha256")
}

pub fn results_beside(log: &str) -> String {
    format!("{}.results", log.strip_suffix(".log").unwrap_or(log))
}

impl BatchDrift {
    pub fn into_entries(self, batch: BatchId) -> impl Iterator<Item = Entry> {
        let Self { extent, suspects, units } = self;
        let units = units.into_iter().map(move |drift| Entry::Drifted { batch, drift });
        [Entry::Compared { batch, extent, suspects }].into_iter().chain(units)
    }
}

/// A unit's final verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub batch: BatchId,
    pub unit: UnitId,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The number of the attempt that the row shows.
    pub attempt: Option<u32>,
}
