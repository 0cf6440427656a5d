//! Where nothing protects the libraries and the stored runs, finds out whether they have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::inventory::stamp;
use crate::model::JOURNAL;
use crate::{parallel, store};

pub struct Snapshot {
    libraries: Vec<PathBuf>,
    stamps: BTreeMap<PathBuf, String>,
}

impl Snapshot {
    /// A run that is being written is left out, and so is any that is added later.
    pub fn take(libraries: &[PathBuf], runs: impl Iterator<Item = PathBuf>, jobs: usize) -> Self {
        let runs = runs.filter(|run| run.join(JOURNAL).exists() && !store::runs::is_running(run));
        let parts = Vec::from_iter(libraries.iter().flat_map(|it| entries(it)).chain(runs));
        let stamps = parallel::map(&parts, jobs, |part| (part.clone(), stamp(part)));
        Self { libraries: libraries.into(), stamps: stamps.into_iter().collect() }
    }

    /// The packages and runs that were changed, removed or added.
    pub fn altered(&self, jobs: usize) -> Vec<PathBuf> {
        let now = self.libraries.iter().flat_map(|library| entries(library));
        let parts = Vec::from_iter(BTreeSet::from_iter(now.chain(self.stamps.keys().cloned())));
        let if_altered =
            |part: &PathBuf| (self.stamps.get(part) != Some(&stamp(part))).then(|| part.clone());
        parallel::map(&parts, jobs, if_altered).into_iter().flatten().collect()
    }
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
