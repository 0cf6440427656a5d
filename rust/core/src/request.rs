//! What the user asked for. It opens the journal.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub packages: Vec<Package>,
    /// Kinds of evidence. Only the worker knows what each one means.
    pub types: Vec<String>,
    /// Where children look for packages, in order.
    pub libraries: Vec<PathBuf>,
    pub limits: Limits,
    /// Settings and facts about the machine, kept for the record as R gave them.
    pub session: serde_json::Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub path: PathBuf,
    /// Where to take tests from, if none are installed.
    #[serde(default)]
    pub source: Option<Source>,
    /// The package's folder of expectations, if those were asked for and it has one.
    #[serde(default)]
    pub expectations: Option<Folder>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub path: PathBuf,
    pub sha256: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub version: String,
    pub sha256: String,
}

/// In seconds. `None` is no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub timeout: Option<f64>,
    pub unit_timeout: Option<f64>,
}

/// A batch is one package and one type. Batches are numbered in the order of the record's rows.
pub type BatchId = usize;

impl Request {
    pub fn batch_count(&self) -> usize {
        self.packages.len() * self.types.len()
    }

    pub fn find_batch(&self, package: &str, kind: &str) -> Option<BatchId> {
        let package = self.packages.iter().position(|one| one.name == package)?;
        Some(package * self.types.len() + self.types.iter().position(|one| one == kind)?)
    }

    pub fn batch(&self, id: BatchId) -> (&Package, &str) {
        let types = self.types.len();
        (&self.packages[id / types], &self.types[id % types])
    }
}
