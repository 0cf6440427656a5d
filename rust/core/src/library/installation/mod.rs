//! Holds what is installed against what a plan names, or against what a bundle qualified.
//! `docs/installation.md` lists the checks.

mod files;
mod lockfile;
mod managers;
mod origin;
mod qualified;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use lockfile::read_lockfile;
pub use qualified::against_record;

use self::managers::Managers;
use super::description::Description;
use crate::model::{Check, Dependency, PlannedPackage, Request, closure, version_numbers};
use crate::parallel;

const ABSENT: &str = "none";

pub struct Findings {
    /// Those of a package stand together.
    pub checks: Vec<Check>,
    /// The planned packages that are there. Whether they load is yet to be seen.
    pub present: Vec<(String, PathBuf)>,
}

/// Checks the packages and all that they need. `r` is the version that the plan asks of R.
pub fn against_plan(r: Option<&str>, planned: &[&PlannedPackage], request: &Request) -> Findings {
    let library = Library::new(request);
    let roots = planned.iter().map(|it| Dependency::Package(it.name.clone()));
    let requires = |it: &Dependency| {
        library.find(&it.to_string()).map(|it| it.identity().requires).unwrap_or_default()
    };
    let mut others = BTreeSet::from_iter(closure(roots, requires).iter().map(ToString::to_string));
    others.retain(|name| planned.iter().all(|it| it.name != *name));
    let own = planned.iter().map(|&it| (&it.name, Some(it)));
    let all = Vec::from_iter(own.chain(others.iter().map(|name| (name, None))));

    let managers = Managers::read(&request.libraries);
    let check = |&(name, planned): &(&String, Option<&PlannedPackage>)| {
        let found = library.find(name);
        let mut checks =
            planned.map(|it| library.as_planned(it, found.as_ref())).unwrap_or_default();
        if let Some(found) = &found {
            let recorded = managers.record_of(&found.path);
            checks.extend(library.dependencies(name, found));
            checks.push(library.build(name, found, recorded.is_some_and(|it| it.is_of_dpkg)));
            checks.extend(recorded.map(|it| it.check(name, &found.path)));
        }
        checks
    };
    let of_packages = parallel::map(&all, parallel::cores(), check).into_iter().flatten();
    let present = |it: &&PlannedPackage| Some((it.name.clone(), library.find(&it.name)?.path));
    Findings {
        checks: r.map(|r| library.r_version(r)).into_iter().chain(of_packages).collect(),
        present: planned.iter().filter_map(present).collect(),
    }
}

struct Library<'a> {
    request: &'a Request,
    r: String,
}

impl<'a> Library<'a> {
    fn new(request: &'a Request) -> Self {
        let base = Description::find("base", &request.libraries).last();
        Self { request, r: base.map(|it| it.version().into()).unwrap_or_default() }
    }

    fn find(&self, package: &str) -> Option<Description> {
        Description::find(package, &self.request.libraries).next()
    }

    /// 4.5 stands for any of its patches.
    fn r_version(&self, expected: &str) -> Check {
        let numbers = version_numbers(&self.r).zip(version_numbers(expected));
        let holds = numbers.is_some_and(|(found, expected)| found.starts_with(&expected));
        Check::new("R", "version", [expected, &self.r], holds)
    }

    fn as_planned(&self, planned: &PlannedPackage, found: Option<&Description>) -> Vec<Check> {
        let (name, expected) = (&planned.name, planned.version.as_deref());
        let has_version = |it: &Description| {
            expected
                .is_none_or(|expected| version_numbers(expected) == version_numbers(it.version()))
        };
        let versions = [expected.unwrap_or("any"), found.map_or(ABSENT, Description::version)];
        let mut checks =
            vec![Check::new(name, "version", versions, found.is_some_and(has_version))];
        let Some(found) = found else { return checks };
        checks.extend(origin::checks(planned, found));
        checks.extend(self.hiding(name, |it| {
            has_version(it) && origin::checks(planned, it).all(|it| it.holds())
        }));
        checks
    }

    /// Where there is more than one copy, and one of them is right.
    fn hiding(&self, package: &str, is_right: impl Fn(&Description) -> bool) -> Option<Check> {
        let copies = Vec::from_iter(Description::find(package, &self.request.libraries));
        let right = copies.iter().filter(|_| copies.len() > 1).position(is_right)?;
        let [expected, found] = [right, 0].map(|at| copies[at].path.display().to_string());
        Some(Check::new(package, "first on the path", [&expected, &found], right == 0))
    }

    fn dependencies(&self, name: &str, package: &Description) -> Option<Check> {
        let (mut all, mut unmet) = (Vec::new(), Vec::new());
        for need in package.needs() {
            let version = match need.package {
                "R" => Some(self.r.clone()),
                other => self.find(other).map(|it| it.version().into()),
            };
            let holds = version.as_ref().is_some_and(|it| need.is_met_by(it));
            let found = version.map_or_else(
                || format!("no {}", need.package),
                |it| format!("{} {it}", need.package),
            );
            if holds { &mut all } else { &mut unmet }.push((need.to_string(), found));
        }
        let holds = unmet.is_empty();
        let (expected, found): (Vec<_>, Vec<_>) =
            if holds { all } else { unmet }.into_iter().unzip();
        let texts = [expected.join(", "), found.join(", ")];
        (!expected.is_empty())
            .then(|| Check::new(name, "dependencies", [&texts[0], &texts[1]], holds))
    }

    /// Debian keeps a build for as long as R's interface allows, and dpkg sees to that.
    fn build(&self, name: &str, package: &Description, is_of_dpkg: bool) -> Check {
        let mut parts = package.field("Built").unwrap_or("no record of a build").split(';');
        let [r, platform] = [(); 2].map(|()| parts.next().unwrap_or_default().trim());
        let series = |version: &str| version_numbers(version)?.first_chunk::<2>().copied();
        let is_for_r =
            series(r.trim_start_matches("R ")).zip(series(&self.r)).is_some_and(|(built, own)| {
                built == own || is_of_dpkg && built[0] == own[0] && built < own
            });
        // The vendor, as in x86_64-pc-linux-gnu, makes no difference.
        let system =
            |platform: &str| {
                let parts = platform.split('-').enumerate().filter(|&(at, _)| at == 0 || at == 2);
                Vec::from_iter(parts.map(|it| {
                    it.1.trim_end_matches(|it: char| "0123456789.".contains(it)).to_owned()
                }))
            };
        let own = &self.request.session.machine.platform;
        let holds = is_for_r && (platform.is_empty() || system(platform) == system(own));
        let [expected, found] = match platform {
            "" => [format!("R {}", self.r), r.into()],
            _ => [format!("R {} on {own}", self.r), format!("{r} on {platform}")],
        };
        Check::new(name, "built", [&expected, &found], holds)
    }
}
