//! Describes files and folders outside the packages, so that a later run can tell if they changed.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::digest;
use crate::model::Subject;

/// A larger file is known by its version, since hashing it would hold up the run.
const MOST_BYTES_TO_HASH: u64 = 512 * 1024 * 1024;

/// Changes whenever a file does, since no program can set a file's change time.
pub type Version = (u64, u64, u64, i64, i64);

pub fn version(file: &Metadata) -> Version {
    (file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

/// Each version of a file is hashed once.
#[derive(Default)]
pub struct Surroundings(Mutex<HashMap<Version, Arc<OnceLock<Option<String>>>>>);

impl Surroundings {
    /// `None` if there is no telling, which is also so for what has changed since `seen_at`.
    pub fn describe(&self, subject: &Subject, seen_at: f64) -> Option<String> {
        let path = subject.path()?;
        let link = fs::read_link(path).map(|to| format!("link to {}: ", to.display()));
        let link = link.unwrap_or_default();
        let Ok(facts) = fs::metadata(path) else { return Some(link + "absent") };
        let is_stable = facts.ctime() as f64 + facts.ctime_nsec() as f64 / 1e9 < seen_at;
        let more = match subject {
            Subject::Presence(_) => String::new(),
            // A folder's time moves with every temporary file in it.
            Subject::Attributes(_) if facts.is_dir() => String::new(),
            _ if !is_stable => return None,
            Subject::Attributes(_) => {
                format!(" {} {}.{}", facts.len(), facts.mtime(), facts.mtime_nsec())
            }
            Subject::Names(_) => format!(" {}", names(path)),
            _ if !facts.is_file() => return None,
            // The digest of a private file would help to guess what is in it.
            _ if facts.mode() & 0o004 == 0 || facts.len() > MOST_BYTES_TO_HASH => {
                format!(" {:?}", version(&facts))
            }
            _ => format!(" {}", self.hash(path)?),
        };
        Some(format!("{link}{:o} {}:{}{more}", facts.mode(), facts.uid(), facts.gid()))
    }

    pub fn hash(&self, file: &Path) -> Option<String> {
        let known = self.0.lock().entry(version(&fs::metadata(file).ok()?)).or_default().clone();
        known.get_or_init(|| digest::of_file(file).ok()).clone()
    }
}

fn names(folder: &Path) -> String {
    let mut names = Vec::from_iter(
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name()),
    );
    names.sort();
    digest::of_bytes(format!("{names:?}"))
}
