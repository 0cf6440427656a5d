//! What a unit did with files: whether it read one of its package's, and whether it left any behind.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::Regex;
use valpack_confine::{Access, without_dots};
use walkdir::WalkDir;

use crate::model::Motive;

/// R reads these to find, load and describe a package, and valpack to stage its tests.
static MACHINERY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^((DESCRIPTION|NAMESPACE|INDEX)$|(Meta|R|libs|help|html|po|tests|tinytest)/|data/Rdata\.)")
        .expect("the pattern is valid")
});

/// What no later unit could trip over: the pages of a graphics device, caches, testthat's snapshots,
/// and whatever has a name from `tempfile()`.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(Rplots\d*\.pdf|.+-Ex\.pdf|\.cache|_snaps|_problems)$|[0-9a-f]{8}")
        .expect("the pattern is valid")
});

/// One of the package's own files among those that were read, by its path from there.
pub fn read_from(
    package: &Path,
    accesses: &[Access],
    motives: &[(usize, Motive)],
) -> Option<(Motive, String)> {
    let folders = [Some(package.into()), package.canonicalize().ok()];
    let inside = |(place, access): (usize, &Access)| {
        let Access::Read(path) = access else { return None };
        let path = without_dots(path);
        let name = folders.iter().flatten().find_map(|folder| path.strip_prefix(folder).ok())?;
        let name = name.to_str().filter(|name| !MACHINERY.is_match(name))?;
        let stretch = motives.get(motives.partition_point(|&(end, _)| end <= place));
        let motive = stretch.map_or(Motive::Work, |&(_, motive)| motive);
        (motive != Motive::Loading && path.is_file()).then(|| (motive, name.to_string()))
    };
    accesses.iter().enumerate().filter_map(inside).min()
}

/// The files in some folders, each with its size and time.
#[derive(PartialEq)]
pub struct Files(BTreeSet<(PathBuf, Option<(u64, SystemTime)>)>);

impl Files {
    /// Names that start with one of `products` are left out: a vignette's pages and figures.
    pub fn in_folders(folders: &[PathBuf], products: &[&str]) -> Self {
        let counts = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !HARMLESS.is_match(&name) && !products.iter().any(|it| name.starts_with(it))
        };
        let entries =
            folders.iter().flat_map(|it| WalkDir::new(it).into_iter().filter_entry(counts));
        let describe = |entry: walkdir::DirEntry| {
            // A folder's time changes with every file that comes and goes.
            let facts = (!entry.file_type().is_dir()).then(|| entry.metadata().ok()).flatten();
            (entry.into_path(), facts.and_then(|it| Some((it.len(), it.modified().ok()?))))
        };
        Self(entries.flatten().map(describe).collect())
    }
}
