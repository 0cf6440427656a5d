//! Names and versions as R has them, and as people mistype them.

pub fn is_package_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_alphabetic())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '.')
}

/// R takes a dash for a dot.
pub fn version_numbers(version: &str) -> Option<Vec<u64>> {
    version.split(['.', '-']).map(|it| it.parse().ok()).collect()
}

pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let distances = known.map(|one| (strsim::osa_distance(&name, &one.to_lowercase()), one));
    distances.min().filter(|&(edits, _)| edits <= name.len() / 2).map(|(_, one)| one)
}

/// " (did you mean types?)", or nothing.
pub fn did_you_mean<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    nearest(name, known).map(|it| format!(" (did you mean {it}?)")).unwrap_or_default()
}
