//! Says how two lists of files differ.

use std::collections::BTreeMap;

/// So many are named of each kind.
const NAMED: usize = 20;

/// Each file's digest, by its path within the package.
pub type Files = BTreeMap<String, String>;

/// From what `sha256sum` prints.
pub fn parse(list: &str) -> Files {
    let pairs = list.lines().filter_map(|line| line.split_once("  "));
    pairs.map(|(digest, name)| (name.into(), digest.into())).collect()
}

/// "changed: R/a.rdb; added: R/b". Empty if they are the same.
pub fn differences(expected: &Files, found: &Files) -> String {
    let is_changed = |name: &&String| found.get(*name).is_some_and(|it| *it != expected[*name]);
    let kinds = [
        ("changed", Vec::from_iter(expected.keys().filter(is_changed))),
        ("missing", Vec::from_iter(expected.keys().filter(|it| !found.contains_key(*it)))),
        ("added", Vec::from_iter(found.keys().filter(|it| !expected.contains_key(*it)))),
    ];
    let describe = |(kind, names): (&str, Vec<&String>)| {
        let more = (names.len() > NAMED).then(|| format!("and {} more", names.len() - NAMED));
        let shown = Vec::from_iter(names.into_iter().take(NAMED).cloned().chain(more));
        (!shown.is_empty()).then(|| format!("{kind}: {}", shown.join(", ")))
    };
    Vec::from_iter(kinds.into_iter().filter_map(describe)).join("; ")
}
