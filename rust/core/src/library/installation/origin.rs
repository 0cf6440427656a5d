//! Where an installed package came from, by the fields that R's installers leave in DESCRIPTION.

use super::Description;
use crate::model::{Check, PlannedPackage};

/// The hosts of git repositories that `remotes` and `renv` know by name.
pub const FORGES: [&str; 3] = ["github", "gitlab", "bitbucket"];

pub fn checks(planned: &PlannedPackage, found: &Description) -> impl Iterator<Item = Check> {
    let (name, sources) = (&planned.name, sources_of(found));
    let source = (!planned.sources.is_empty()).then(|| {
        let is_found = |one: &String| sources.iter().any(|it| canonical(it) == canonical(one));
        let texts =
            [&*planned.sources[0], sources.first().map_or("no record of one", String::as_str)];
        Check::new(name, "source", texts, planned.sources.iter().any(is_found))
    });
    let commit = planned.commit.as_ref().map(|expected| {
        let own =
            ["RemoteSha", "GithubSHA1", "git_last_commit"].iter().find_map(|it| found.field(it));
        // Either may be cut short, as git does.
        let is_same = |own: &str| {
            own.len().min(expected.len()) >= 7
                && own
                    .bytes()
                    .zip(expected.bytes())
                    .all(|(one, other)| one.eq_ignore_ascii_case(&other))
        };
        Check::new(
            name,
            "commit",
            [expected, own.unwrap_or("no record of one")],
            own.is_some_and(is_same),
        )
    });
    source.into_iter().chain(commit)
}

/// The names that its one source goes by.
fn sources_of(package: &Description) -> Vec<String> {
    let field = |name| package.field(name).filter(|it| !it.is_empty());
    let first = |names: [&'static str; 2]| names.into_iter().find_map(field);
    let kind = field("RemoteType").or(field("GithubRepo").and(Some("github"))).unwrap_or_default();
    if FORGES.contains(&kind) {
        let [user, repository] =
            [["RemoteUsername", "GithubUsername"], ["RemoteRepo", "GithubRepo"]]
                .map(|names| first(names).unwrap_or_default());
        return vec![format!("{kind}::{user}/{repository}")];
    } else if kind.contains("git") && !kind.contains("bioc") {
        return vec![format!("git::{}", field("RemoteUrl").unwrap_or_default())];
    } else if ["local", "url"].contains(&kind) {
        return vec![kind.into()];
    }
    // A package on CRAN can have biocViews too.
    let is_of_bioconductor = field("biocViews").is_some()
        && field("Repository").is_none_or(|it| it.to_lowercase().contains("bioc"));
    let names = ["Repository", "RemoteRepos", "RemoteReposName"].into_iter().filter_map(field);
    is_of_bioconductor
        .then_some("Bioconductor")
        .into_iter()
        .chain(names)
        .map(String::from)
        .collect()
}

/// Posit's package manager serves CRAN's packages under names of its own.
pub fn canonical(source: &str) -> String {
    let source = source.trim_end_matches('/').to_lowercase();
    let is_cran = ["cran", "rspm", "ppm", "p3m"].contains(&&*source)
        || source.contains("://")
            && source.split(['/', '.']).any(|it| ["cran", "r-project"].contains(&it));
    if is_cran && !source.starts_with("git::") { "cran".into() } else { source }
}
