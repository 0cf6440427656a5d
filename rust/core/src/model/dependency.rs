//! What a run depends on: installed packages, and the shared libraries that R loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependency {
    Package(String),
    Library(PathBuf),
}

/// A shared library has only a path and a digest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub version: Option<String>,
    pub path: PathBuf,
    /// The repository, or the remote and commit, that DESCRIPTION names.
    pub origin: Option<String>,
    pub built: Option<String>,
    pub sha256: String,
    /// The packages in Depends and Imports.
    pub requires: Vec<String>,
}

impl Identity {
    pub fn is_part_of_r(&self) -> bool {
        self.origin.as_deref() == Some("base")
    }
}

/// `None` says that something was looked for and is not there.
pub type Identities = BTreeMap<Dependency, Option<Identity>>;

impl std::fmt::Display for Dependency {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Package(name) => out.write_str(name),
            Self::Library(path) => path.display().fmt(out),
        }
    }
}

/// In what way `now` is not what it was `then`, if in any. `None` is absent.
pub fn difference(
    dependency: &Dependency,
    then: Option<&Identity>,
    now: Option<&Identity>,
) -> Option<String> {
    let was_and_is = |then: &str, now: &str| format!("{dependency} was {then} and is {now}");
    let version = |identity: &Identity| {
        format!("version {}", identity.version.as_deref().unwrap_or("unknown"))
    };
    let place = |identity: &Identity| format!("at '{}'", identity.path.display());
    Some(match (then, now) {
        (None, Some(_)) => was_and_is("absent", "installed"),
        (Some(_), None) => was_and_is("installed", "absent"),
        (Some(then), Some(now)) if then.version != now.version => {
            was_and_is(&version(then), &version(now))
        }
        (Some(then), Some(now)) if then.path != now.path => was_and_is(&place(then), &place(now)),
        _ if then != now => format!("{dependency} has another fingerprint"),
        _ => return None,
    })
}

/// `roots`, and all that they need to be loaded.
pub fn closure(
    roots: impl IntoIterator<Item = Dependency>,
    requires: impl Fn(&Dependency) -> Vec<String>,
) -> BTreeSet<Dependency> {
    let (mut found, mut todo) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(next) = todo.pop() {
        if !found.contains(&next) {
            todo.extend(requires(&next).into_iter().map(Dependency::Package));
            found.insert(next);
        }
    }
    found
}
