//! The variables that children get. Any other of the caller's may hold a secret.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::ffi::OsString;

use crate::error::{Error, Result};
use crate::model::{MASK, Variables};

/// Whole names only, since `R_XFUN_TINIFY_KEY` and `CONDA_TOKEN` have harmless neighbours.
const INHERITED: &str = include_str!("inherited.txt");

/// These are passed on, and masked, since they often hold a password.
const MASKED: [&str; 12] = [
    "http_proxy",
    "https_proxy",
    "ftp_proxy",
    "all_proxy",
    "no_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "FTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "JAVA_TOOL_OPTIONS",
    "_JAVA_OPTIONS",
];

/// The record would be untrue, or the child lost, if these were changed.
const RESERVED: [&str; 6] =
    ["R_HOME", "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE", "TMPDIR", "R_DEFAULT_PACKAGES"];

/// What the record says of the children's variables: the caller's that are allowed, those that the
/// user has `set`, and those `passed` by name.
pub fn choose_variables(set: Variables, passed: &[String]) -> Result<Variables> {
    let refuse = |name: &str, why: &str| Error::Argument(format!("`env` names {name}, {why}"));
    let value = |name: &str| env::var_os(name).map(|it| it.to_string_lossy().into_owned());
    let names =
        INHERITED.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let mut chosen: Variables =
        names.filter_map(|name| Some((name.into(), without_repeats(name, value(name)?)))).collect();
    chosen
        .extend(MASKED.iter().filter(|it| value(it).is_some()).map(|&it| (it.into(), MASK.into())));

    let mut named = HashSet::new();
    for name in set.keys().chain(passed) {
        if let Some((name, _)) = name.split_once('=') {
            return Err(refuse(
                name,
                "followed by '='. To set a variable, write c(NAME = \"value\")",
            ));
        } else if RESERVED.contains(&name.as_str()) || name.starts_with("VALPACK_") {
            return Err(refuse(name, "which valpack has to set itself"));
        } else if !named.insert(name) {
            return Err(refuse(name, "more than once"));
        }
    }
    for name in passed {
        let own = value(name).ok_or_else(|| refuse(name, "which is not set"))?;
        // What is passed in any case is no secret, and nor is the home that so many paths are in.
        chosen.entry(name.clone()).or_insert(if name == "HOME" { own } else { MASK.into() });
    }
    chosen.extend(set);
    Ok(chosen)
}

/// Each start of R lengthens `LD_LIBRARY_PATH`, which must not count as a change.
fn without_repeats(name: &str, value: String) -> String {
    if !name.ends_with("PATH") {
        return value;
    }
    let mut seen = HashSet::new();
    Vec::from_iter(value.split(':').filter(|&folder| seen.insert(folder))).join(":")
}

/// The recorded variables, with this process's values in place of the masks.
pub fn unmasked(recorded: &Variables) -> Result<BTreeMap<String, OsString>> {
    let mut variables = BTreeMap::new();
    // They name whoever runs it, which the record does too, but may differ from host to host.
    variables
        .extend(["USER", "LOGNAME"].into_iter().flat_map(|it| Some((it.into(), env::var_os(it)?))));
    for (name, value) in recorded {
        match if value == MASK { env::var_os(name) } else { Some(value.into()) } {
            Some(value) => drop(variables.insert(name.clone(), value)),
            None if is_masked_by_default(name) => {}
            None => {
                let change = format!("the variable {name} was passed by name, and is not set here");
                return Err(Error::Changed(vec![change]));
            }
        }
    }
    Ok(variables)
}

pub fn is_masked_by_default(name: &str) -> bool {
    MASKED.contains(&name)
}
