//! The files that dpkg or conda recorded when it installed a package.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use super::files::{self, Files};
use crate::digest;
use crate::library::snapshot::entries;
use crate::model::Check;

/// By the folder of each package.
pub struct Managers(HashMap<PathBuf, Recorded>);

#[derive(Default)]
pub struct Recorded {
    pub is_of_dpkg: bool,
    files: Files,
}

#[derive(Deserialize)]
struct CondaPackage {
    paths_data: CondaPaths,
}

#[derive(Deserialize)]
struct CondaPaths {
    paths: Vec<CondaFile>,
}

#[derive(Deserialize)]
struct CondaFile {
    #[serde(rename = "_path")]
    path: String,
    path_type: String,
    sha256: Option<String>,
    /// After conda has written its own folder into the file.
    sha256_in_prefix: Option<String>,
}

impl Managers {
    pub fn read(libraries: &[PathBuf]) -> Self {
        let mut managers = Self(HashMap::new());
        let of_dpkg = std::env::var_os("DPKG_ADMINDIR").unwrap_or("/var/lib/dpkg".into());
        for text in records_in(&Path::new(&of_dpkg).join("info"), "md5sums") {
            managers.add(libraries, Path::new("/"), files::parse(&text), true);
        }
        let folders = libraries.iter().flat_map(|library| library.ancestors());
        for prefix in BTreeSet::from_iter(folders) {
            for text in records_in(&prefix.join("conda-meta"), "json") {
                let Ok(CondaPackage { paths_data }) = serde_json::from_str(&text) else { continue };
                let plain = paths_data.paths.into_iter().filter(|it| it.path_type != "softlink");
                let files =
                    plain.filter_map(|it| Some((it.path, it.sha256_in_prefix.or(it.sha256)?)));
                managers.add(libraries, prefix, files.collect(), false);
            }
        }
        managers
    }

    pub fn record_of(&self, package: &Path) -> Option<&Recorded> {
        self.0.get(package).filter(|it| it.files.contains_key("DESCRIPTION"))
    }

    /// Several of dpkg's packages may have files in one of R's.
    fn add(&mut self, libraries: &[PathBuf], root: &Path, files: Files, is_of_dpkg: bool) {
        for (name, digest) in files {
            let path = root.join(name);
            for library in libraries {
                let Ok(mut parts) = path.strip_prefix(library).map(Path::iter) else { continue };
                let package = library.join(parts.next().unwrap_or_default());
                let recorded = self.0.entry(package).or_default();
                recorded.is_of_dpkg = is_of_dpkg;
                recorded.files.insert(parts.as_path().display().to_string(), digest.clone());
            }
        }
    }
}

/// Both name R's packages, and R itself, with "r-" or "bioconductor-" in front.
fn records_in(folder: &Path, extension: &str) -> impl Iterator<Item = String> {
    let is_of_r = move |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(extension) && (name.starts_with("r-") || name.starts_with("bioconductor-"))
    };
    entries(folder).filter(is_of_r).filter_map(|file| fs::read_to_string(file).ok())
}

impl Recorded {
    /// Neither keeps a digest of what a link leads to.
    pub fn check(&self, package: &str, folder: &Path) -> Check {
        let hash = if self.is_of_dpkg { digest::md5_of_file } else { digest::of_file };
        let plain =
            WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file());
        let found = Files::from_iter(plain.map(|entry| {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            (name.display().to_string(), hash(entry.path()).unwrap_or_default())
        }));
        let manager = if self.is_of_dpkg { "dpkg" } else { "conda" };
        let expected = format!("the {} files that {manager} recorded", self.files.len());
        match &*files::differences(&self.files, &found) {
            "" => Check::new(package, "files", [&expected, "the same"], true),
            differences => Check::new(package, "files", [&expected, differences], false),
        }
    }
}
