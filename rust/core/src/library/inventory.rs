//! Identifies what a run depends on: installed packages, and the shared libraries that R loaded.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::description::{Description, is_installed};
use super::surroundings::{Surroundings, version};
use crate::model::{Dependency, Identity, Request, closure};
use crate::{digest, parallel};

/// This machine as it is now. Everything is hashed once.
pub struct Inventory {
    pub surroundings: Surroundings,
    requested: BTreeMap<String, PathBuf>,
    libraries: Vec<PathBuf>,
    sightings: Mutex<BTreeMap<Dependency, Arc<OnceLock<Option<Sighting>>>>>,
}

/// A dependency as it was when it was first asked for.
struct Sighting {
    stamp: String,
    identity: Identity,
    files: Option<String>,
}

impl Inventory {
    pub fn new(request: &Request) -> Self {
        let requested = request.packages.iter().map(|one| (one.name.clone(), one.path.clone()));
        let (libraries, sightings) = (request.libraries.clone(), Mutex::default());
        Self {
            requested: requested.collect(),
            libraries,
            sightings,
            surroundings: Surroundings::default(),
        }
    }

    pub fn requires(&self, dependency: &Dependency) -> Vec<String> {
        self.locate(dependency)
            .map(|path| Description::read(path).identity().requires)
            .unwrap_or_default()
    }

    /// If another thread is at it already, this one waits for its answer.
    pub fn identify(&self, dependency: &Dependency) -> Option<Identity> {
        let sighting = self.sightings.lock().entry(dependency.clone()).or_default().clone();
        let sighting = sighting.get_or_init(|| {
            let path = self.locate(dependency)?;
            let (stamp, (sha256, files)) = (stamp(&path), self.fingerprint(&path));
            let identity = Identity { sha256, ..Description::read(path).identity() };
            Some(Sighting { stamp, identity, files })
        });
        sighting.as_ref().map(|sighting| sighting.identity.clone())
    }

    /// The list behind the fingerprint of a package that has been identified.
    pub fn file_list(&self, dependency: &Dependency) -> Option<String> {
        self.sightings.lock().get(dependency)?.get()?.as_ref()?.files.clone()
    }

    /// How many packages have to be loaded with this one, other than R's own.
    pub fn count_imports(&self, package: &str) -> usize {
        let requires = |one: &Dependency| self.identify(one).unwrap_or_default().requires;
        let all = closure([Dependency::Package(package.into())], requires);
        let imports = all.iter().filter_map(|one| self.identify(one));
        imports.filter(|one| !one.is_part_of_r()).count().saturating_sub(1)
    }

    /// The packages that are no longer as they were identified. Only suspects are hashed again.
    pub fn changed_packages(&self, jobs: usize) -> Vec<String> {
        let sightings = self.sightings.lock();
        let changed = parallel::map(&Vec::from_iter(&*sightings), jobs, |&(dependency, then)| {
            let Dependency::Package(name) = dependency else { return None };
            let is_same = match (self.locate(dependency), then.get()?) {
                (Some(path), Some(then)) if path == then.identity.path => {
                    stamp(&path) == then.stamp || self.fingerprint(&path).0 == then.identity.sha256
                }
                (now, then) => now.is_none() && then.is_none(),
            };
            (!is_same).then(|| name.clone())
        });
        changed.into_iter().flatten().collect()
    }

    /// A package's own compiled code is covered by the package's fingerprint.
    pub fn is_in_a_package(&self, file: &Path) -> bool {
        self.libraries.iter().any(|library| file.starts_with(library))
    }

    /// The name of the package in whose folder a path is, and the rest of the path.
    pub fn package_at<'a>(&self, path: &'a Path) -> Option<(&'a str, &'a Path)> {
        let inside = self.libraries.iter().filter_map(|library| path.strip_prefix(library).ok());
        // One library may be inside another.
        let mut parts = inside.min_by_key(|rest| rest.as_os_str().len())?.iter();
        Some((parts.next()?.to_str()?, parts.as_path()))
    }

    fn fingerprint(&self, path: &Path) -> (String, Option<String>) {
        if !path.is_dir() {
            return (self.surroundings.hash(path).unwrap_or_default(), None);
        }
        let files = digest::file_list(path, &[""]);
        (digest::of_bytes(&files), Some(files))
    }

    fn locate(&self, dependency: &Dependency) -> Option<PathBuf> {
        match dependency {
            Dependency::Library(path) => path.is_file().then(|| path.clone()),
            Dependency::Package(name) => self.requested.get(name).cloned().or_else(|| {
                let mut paths = self.libraries.iter().map(|library| library.join(name));
                paths.find(|path| is_installed(path))
            }),
        }
    }
}

/// Changes whenever one of the files does.
pub(super) fn stamp(path: &Path) -> String {
    let line =
        |file: &PathBuf| format!("{file:?}{:?}", fs::metadata(file).ok().as_ref().map(version));
    digest::of_bytes(digest::files_in(path, &[""]).iter().map(line).collect::<String>())
}
