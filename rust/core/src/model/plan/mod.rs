//! What people approve before a run: its scope, its settings and its requirements.
//! `docs/plan.md` describes the file.

mod read;
#[cfg(test)]
mod tests;
mod yaml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Kind, Meaning, SignatureFiles, did_you_mean};
use crate::error::{Error, Result};

/// As the journal keeps it. The session has its path and its digest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanFile {
    pub text: String,
    /// Empty if the plan names none.
    #[serde(with = "hex")]
    pub logo: Vec<u8>,
    /// Those that it had when the run started.
    pub signatures: Vec<SignatureFiles>,
}

#[derive(Debug, Default, Serialize)]
pub struct Plan {
    pub title: Option<String>,
    pub r: Option<String>,
    pub packages: Vec<PlannedPackage>,
    pub requirements: Vec<Requirement>,
    pub arguments: Arguments,
    pub cover: Cover,
}

#[derive(Debug, Default, Serialize)]
pub struct PlannedPackage {
    pub name: String,
    pub version: Option<String>,
    /// Any of them will do.
    pub sources: Vec<String>,
    pub commit: Option<String>,
    /// `None` for those of the run.
    pub types: Option<Vec<Kind>>,
    /// Of its units with code, so much has to be executed.
    pub min_share: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Requirement {
    pub id: String,
    pub text: String,
    pub functions: Vec<Function>,
    pub units: Vec<NamedUnit>,
    /// It takes a passed assertion or expectation, and not just a passed unit.
    pub is_checked: bool,
}

#[derive(Debug, Serialize)]
pub struct Function {
    pub package: String,
    pub name: String,
    line: usize,
}

#[derive(Debug, Serialize)]
pub struct NamedUnit {
    pub package: String,
    pub kind: Kind,
    pub name: String,
}

/// Those of `oq_record()`.
#[derive(Debug, Default, Serialize)]
pub struct Arguments {
    pub types: Option<Vec<Kind>>,
    #[serde(rename = "lib.loc")]
    pub lib_loc: Option<Vec<PathBuf>>,
    pub sources: Option<Vec<PathBuf>>,
    pub expectations: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub writable: Option<Vec<PathBuf>>,
    /// As text, since JSON has no infinity.
    pub timeout: Option<String>,
    pub unit_timeout: Option<String>,
    pub max_topics: Option<u32>,
    pub donttest: Option<bool>,
    pub not_cran: Option<bool>,
    pub network: Option<bool>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub env: Option<Vec<String>>,
}

/// For the first page of the document.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Cover {
    pub title: Option<String>,
    pub number: Option<String>,
    pub organisation: Option<String>,
    pub logo: Option<PathBuf>,
    pub must_sign: Option<Vec<Meaning>>,
}

impl Plan {
    /// `path` is the file's, from which other paths start.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        yaml::parse(text).and_then(|it| read::plan(&it, folder)).map_err(|it| at_fault(path, it))
    }

    pub fn package(&self, name: &str) -> Option<&PlannedPackage> {
        self.packages.iter().find(|it| it.name == name)
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.requirements.iter().flat_map(|it| &it.functions)
    }

    /// `names` has what each package offers. One that is not installed fails another check.
    pub fn check_functions(&self, names: &HashMap<String, Vec<String>>, path: &Path) -> Result<()> {
        for Function { package, name, line } in self.functions() {
            if let Some(known) = names.get(package).filter(|it| !it.contains(name)) {
                let hint = did_you_mean(name, known.iter().map(String::as_str));
                return Err(at_fault(path, (*line, format!("{package} has no '{name}'{hint}"))));
            }
        }
        Ok(())
    }
}

impl std::fmt::Display for Function {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}::{}", self.package, self.name)
    }
}

fn at_fault(path: &Path, (line, problem): yaml::Fault) -> Error {
    Error::Plan { path: path.into(), line, problem }
}
