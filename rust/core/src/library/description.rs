//! The DESCRIPTION of an installed package.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Identity, version_numbers};

pub struct Description {
    pub path: PathBuf,
    unfolded: String,
}

/// An entry of Depends or Imports, such as `rlang (>= 1.0.0)`.
pub struct Need<'a> {
    pub package: &'a str,
    bound: Option<&'a str>,
}

impl Description {
    /// `path` is the package's folder.
    pub fn read(path: PathBuf) -> Self {
        let bytes = fs::read(path.join("DESCRIPTION")).unwrap_or_default();
        let unfolded = String::from_utf8_lossy(&bytes).replace('\r', "");
        Self { path, unfolded: unfolded.replace("\n ", " ").replace("\n\t", " ") }
    }

    /// Every copy of the package, with the one first that R would load.
    pub fn find(package: &str, libraries: &[PathBuf]) -> impl Iterator<Item = Self> {
        let paths = libraries.iter().map(move |library| library.join(package));
        paths.filter(|path| is_installed(path)).map(Self::read)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        let value = self.unfolded.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix(':'));
        value.map(str::trim)
    }

    pub fn version(&self) -> &str {
        self.field("Version").unwrap_or("unknown")
    }

    pub fn needs(&self) -> impl Iterator<Item = Need<'_>> {
        let fields = ["Depends", "Imports"].into_iter().filter_map(|it| self.field(it));
        let needs = fields.flat_map(|it| it.split(',')).map(|entry| {
            let (package, bound) =
                entry.split_once('(').map_or((entry, None), |it| (it.0, Some(it.1)));
            Need {
                package: package.trim(),
                bound: bound.map(|it| it.trim_matches([' ', '\t', ')'])),
            }
        });
        needs.filter(|it| !it.package.is_empty())
    }

    /// Without the fingerprint.
    pub fn identity(&self) -> Identity {
        let field = |name| self.field(name).map(String::from);
        let remote = ["RemoteType", "RemoteUsername", "RemoteRepo", "RemoteSha"].map(field);
        let remote = Vec::from_iter(remote.into_iter().flatten()).join(" ");
        Identity {
            version: field("Version"),
            origin: field("Repository")
                .or(Some(remote).filter(|text| !text.is_empty()))
                .or(field("Priority")),
            built: field("Built"),
            requires: self
                .needs()
                .filter(|it| it.package != "R")
                .map(|it| it.package.into())
                .collect(),
            path: self.path.clone(),
            sha256: String::new(),
        }
    }
}

pub fn is_installed(path: &Path) -> bool {
    path.join("DESCRIPTION").is_file()
}

impl Need<'_> {
    /// A bound that is no version, such as R's revision number, is left to R as it loads the package.
    pub fn is_met_by(&self, version: &str) -> bool {
        let bound = self.bound.unwrap_or_default();
        let wanted = bound.trim_start_matches(['<', '>', '=', '!']);
        let Some((found, limit)) = version_numbers(version).zip(version_numbers(wanted.trim()))
        else {
            return true;
        };
        let padded = |mut numbers: Vec<u64>| {
            numbers.resize(numbers.len().max(8), 0);
            numbers
        };
        let order = padded(found).cmp(&padded(limit));
        match &bound[..bound.len() - wanted.len()] {
            ">=" => order.is_ge(),
            ">" => order.is_gt(),
            "<=" => order.is_le(),
            "<" => order.is_lt(),
            "!=" => order.is_ne(),
            _ => order.is_eq(),
        }
    }
}

impl std::fmt::Display for Need<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.package)?;
        self.bound.map_or(Ok(()), |bound| write!(out, " ({bound})"))
    }
}

#[cfg(test)]
mod tests {
    use super::Need;

    #[test]
    fn bounds_compare_numbers_and_not_text() {
        let holds = |bound, version| Need { package: "a", bound: Some(bound) }.is_met_by(version);
        assert!(holds(">= 1.9", "1.10") && holds(">=1.0.0", "1.0") && holds("== 1.2-3", "1.2.3"));
        assert!(!holds("> 1.10", "1.10") && !holds("< 2", "2.0.1") && !holds(">= 1.10", "1.9"));
    }
}
