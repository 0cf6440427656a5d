//! Reads an `renv.lock` as the plan that it amounts to.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::origin::{FORGES, canonical};
use crate::error::{Error, Result};
use crate::model::{Plan, PlannedPackage, is_package_name, version_numbers};
use crate::store::limits;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Lockfile {
    #[serde(default)]
    r: LockedR,
    packages: BTreeMap<String, Locked>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct LockedR {
    version: Option<String>,
    repositories: Vec<Repository>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Repository {
    #[serde(rename = "Name")]
    name: String,
    #[serde(rename = "URL")]
    url: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Locked {
    version: Option<String>,
    source: String,
    repository: Option<String>,
    remote_username: String,
    remote_repo: String,
    remote_url: String,
    remote_sha: Option<String>,
    #[serde(rename = "git_last_commit")]
    git_last_commit: Option<String>,
}

pub fn read_lockfile(path: &Path) -> Result<Plan> {
    let refuse = |problem: String| Error::Lockfile { path: path.into(), problem };
    let bytes = limits::PLAN.read(path)?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let Lockfile { r, packages } =
        serde_json::from_slice(json).map_err(|it| refuse(it.to_string()))?;
    let planned = |(name, locked): (String, Locked)| {
        let is_version = locked.version.as_ref().is_none_or(|it| version_numbers(it).is_some());
        if !is_package_name(&name) || !is_version {
            return Err(refuse(format!("'{name}' is no package with a version")));
        }
        // For a package from a repository, the field holds its version.
        let is_commit = |it: &String| it.len() >= 7 && it.bytes().all(|it| it.is_ascii_hexdigit());
        let sources = locked.sources(&r.repositories);
        let commit = locked.remote_sha.or(locked.git_last_commit).filter(is_commit);
        Ok(PlannedPackage {
            name,
            version: locked.version,
            sources,
            commit,
            ..PlannedPackage::default()
        })
    };
    let packages: Vec<_> = packages.into_iter().map(planned).collect::<Result<_>>()?;
    if packages.is_empty() {
        return Err(refuse("it has no packages".into()));
    }
    Ok(Plan { r: r.version, packages, ..Plan::default() })
}

impl Locked {
    /// None for a local file or an unknown source, of which an installed package says nothing sure.
    fn sources(&self, repositories: &[Repository]) -> Vec<String> {
        match &*self.source.to_lowercase() {
            "cran" => vec!["CRAN".into()],
            "bioconductor" => vec!["Bioconductor".into()],
            "git" | "git2r" | "xgit" => vec![format!("git::{}", self.remote_url)],
            forge if FORGES.contains(&forge) => {
                vec![format!("{forge}::{}/{}", self.remote_username, self.remote_repo)]
            }
            "repository" => {
                let Some(name) = &self.repository else { return Vec::new() };
                // The name is the project's own, and the package may know only the address.
                let url = repositories.iter().find(|it| it.name == *name).map(|it| &it.url);
                let url = url
                    .filter(|url| canonical(url) != canonical(name) && canonical(name) != "cran");
                [name].into_iter().chain(url).cloned().collect()
            }
            _ => Vec::new(),
        }
    }
}
