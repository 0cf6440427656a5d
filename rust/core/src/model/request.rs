//! What the user asked for. It opens the journal.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Backend, Kind, Plan, PlanFile, Session, Several};
use crate::error::Result;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub packages: Vec<Package>,
    pub types: Vec<Kind>,
    /// Where children look for packages, in order.
    pub libraries: Vec<PathBuf>,
    pub limits: Limits,
    pub session: Session,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanFile>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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
    /// The same, of the reference suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Folder>,
    /// Those of the run's types that the plan asks of it. `None` is all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub types: Option<Several<Kind>>,
}

impl Package {
    pub fn folder_of(&self, kind: Kind) -> Option<&Folder> {
        match kind {
            Kind::Expectations => self.expectations.as_ref(),
            Kind::Reference => self.reference.as_ref(),
            Kind::Examples | Kind::Tests | Kind::Vignettes => None,
        }
    }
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

    pub fn parsed_plan(&self) -> Result<Option<Plan>> {
        let plan = self.plan.as_ref().zip(self.session.plan.as_ref());
        plan.map(|(file, path)| Plan::parse(&file.text, path)).transpose()
    }

    /// Whether other processes may be running other packages of the same run.
    pub fn is_a_share(&self) -> bool {
        let engines = self.session.engine.as_deref().unwrap_or_default();
        self.session.shard.is_some() || engines.contains(&Backend::Future)
    }

    pub fn is_in_another_share(&self, package: &str) -> bool {
        self.session.shard_of.as_ref().is_some_and(|all| all.iter().any(|it| it == package))
            && self.find_package(package).is_none()
    }

    /// The same request, about other packages and without the plan.
    pub fn about(&self, packages: Vec<Package>) -> Self {
        let Self { types, libraries, limits, session, .. } = self;
        Self {
            packages,
            types: types.clone(),
            libraries: libraries.clone(),
            limits: *limits,
            session: session.clone(),
            plan: None,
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
            .filter(|&id| self.is_asked_for(id))
    }

    /// A batch that is not has a number all the same, and no rows.
    pub fn is_asked_for(&self, id: BatchId) -> bool {
        let (package, kind) = self.batch(id);
        package.types.as_ref().is_none_or(|types| types.contains(&kind))
    }

    pub fn batch(&self, id: BatchId) -> (&Package, Kind) {
        let types = self.types.len();
        (&self.packages[id / types], self.types[id % types])
    }
}
