//! What the user asked for. It opens the journal.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Backend, Kind, Session};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub packages: Vec<Package>,
    pub types: Vec<Kind>,
    /// Where children look for packages, in order.
    pub libraries: Vec<PathBuf>,
    pub limits: Limits,
    pub session: Session,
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

    /// Whether other processes may be running other packages of the same run.
    pub fn is_a_share(&self) -> bool {
        let engines = self.session.engine.as_deref().unwrap_or_default();
        self.session.shard.is_some() || engines.contains(&Backend::Future)
    }

    /// The same request, about other packages.
    pub fn about(&self, packages: Vec<Package>) -> Self {
        let Self { types, libraries, limits, session, .. } = self;
        Self {
            packages,
            types: types.clone(),
            libraries: libraries.clone(),
            limits: *limits,
            session: session.clone(),
        }
    }

    pub fn find_package(&self, name: &str) -> Option<usize> {
        self.packages.iter().position(|one| one.name == name)
    }

    /// `package` is a place in `packages`.
    pub fn batches_of(&self, package: usize) -> Range<BatchId> {
        package * self.types.len()..(package + 1) * self.types.len()
    }

    pub fn find_batch(&self, package: &str, kind: Kind) -> Option<BatchId> {
        self.batches_of(self.find_package(package)?)
            .nth(self.types.iter().position(|&one| one == kind)?)
    }

    pub fn batch(&self, id: BatchId) -> (&Package, Kind) {
        let types = self.types.len();
        (&self.packages[id / types], self.types[id % types])
    }
}
