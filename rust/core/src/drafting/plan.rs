//! A plan as text, with comments.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{on_one_line, write_new};
use crate::error::{Error, Result};
use crate::library::installation::read_lockfile;
use crate::model::{Kind, Plan, PlannedPackage};

/// So many places are named for each function.
const PLACES_SHOWN: usize = 5;

#[derive(Debug, Default, Deserialize)]
pub struct Draft {
    title: String,
    r: String,
    /// Its versions and sources come before those that are installed.
    lockfile: Option<PathBuf>,
    packages: Vec<DraftPackage>,
    functions: Vec<DraftFunction>,
    unresolved: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct DraftPackage {
    name: String,
    is_installed: bool,
    /// R's own packages have that of R.
    version: Option<String>,
    types: Vec<Kind>,
}

#[derive(Debug, Deserialize)]
struct DraftFunction {
    package: String,
    name: String,
    title: Option<String>,
    places: Vec<String>,
    has_reference: bool,
}

const SETTINGS: &str = "
# Any of these can be set. Paths start at this file.
# sources: sources              # tarballs, for packages without installed tests
# expectations: expectations    # your own files of E(), in a folder for each package
# baseline: ../oq-last-quarter  # a bundle whose numbers must not have changed
# min_share: 90%                # of each package's units with code, so many must run
# timeout: 600
# network: false
# document: {number: VAL-001, organisation: Our company, must_sign: [reviewed, approved]}
";

impl Draft {
    pub fn write(&self, path: &Path) -> Result<()> {
        let locked = self.lockfile.as_deref().map(read_lockfile).transpose()?.unwrap_or_default();
        match write_new(path, &self.text(&locked))? {
            true => Ok(()),
            false => Err(Error::Argument(format!("'{}' exists already", path.display()))),
        }
    }

    fn text(&self, locked: &Plan) -> String {
        let (title, r) = (scalar(&self.title), scalar(locked.r.as_ref().unwrap_or(&self.r)));
        let mut text = format!(
            "# A draft from oq_plan(). Review it, and run it with oq_record(plan = ).\n\
             title: {title}\nr: {r}\n{SETTINGS}\npackages:\n"
        );
        for DraftPackage { name, is_installed, version, types } in &self.packages {
            let installed = PlannedPackage {
                name: name.clone(),
                version: version.clone(),
                ..Default::default()
            };
            let note = if *is_installed { "" } else { "  # not installed" };
            let _ = writeln!(
                text,
                "{}{note}",
                package_line(locked.package(name).unwrap_or(&installed), types)
            );
        }
        if !self.functions.is_empty() {
            text += "\n# `ran` needs a passed unit that reached the function, and `checked` a passed assertion\n\
                     # or expectation that called it.\nrequirements:\n";
        }
        for (function, number) in self.functions.iter().zip(1..) {
            text += &function.requirement(number);
        }
        if !self.unresolved.is_empty() {
            text += "\n# Not resolved, and so in no requirement:\n";
        }
        text.extend(self.unresolved.iter().map(|it| format!("#   {}\n", on_one_line(it))));
        text
    }
}

impl DraftFunction {
    fn requirement(&self, number: usize) -> String {
        let Self { package, name, title, places, has_reference } = self;
        let more = places.len().saturating_sub(PLACES_SHOWN);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        let places = on_one_line(&places[..places.len().min(PLACES_SHOWN)].join(", "));
        let text = title
            .as_ref()
            .map_or_else(|| name.clone(), |it| format!("{name}: {}", on_one_line(it)));
        format!(
            "  - id: REQ-{number}  # used in {places}{more}\n    text: {}\n    functions: [{}]\n    evidence: {}\n",
            scalar(&text),
            scalar(&format!("{package}::{name}")),
            if *has_reference { "checked" } else { "ran" }
        )
    }
}

/// The plan that asks for just what the lockfile has.
pub fn plan_of_lockfile(lockfile: &Path) -> Result<String> {
    let Plan { r, packages, .. } = read_lockfile(lockfile)?;
    let lines = String::from_iter(packages.iter().map(|it| package_line(it, &[]) + "\n"));
    Ok(format!("r: {}\npackages:\n{lines}", r.as_deref().map(scalar).unwrap_or_default()))
}

fn package_line(package: &PlannedPackage, types: &[Kind]) -> String {
    let list = |key, items: Vec<String>| match &items[..] {
        [] => None,
        [only] if key == "source" => Some(format!("{key}: {only}")),
        _ => Some(format!("{key}: [{}]", items.join(", "))),
    };
    let fields = [
        package.version.as_deref().map(|it| format!("version: {}", scalar(it))),
        list("source", package.sources.iter().map(|it| scalar(it)).collect()),
        package.commit.as_deref().map(|it| format!("commit: {}", scalar(it))),
        list("types", types.iter().map(ToString::to_string).collect()),
    ];
    format!(
        "  {}: {{{}}}",
        scalar(&package.name),
        Vec::from_iter(fields.into_iter().flatten()).join(", ")
    )
}

/// YAML reads JSON's strings.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
}
