//! The record as flat rows, from which R makes its tibbles.

use std::path::Path;

use serde::Serialize;

use super::{Attempt, Case, Counts, Dependency, Kind, Reason, Record, Role, Status, Suite, UnitId};

#[derive(Debug, Default, Serialize)]
pub struct Tables<'a> {
    pub details: Vec<Detail<'a>>,
    pub summary: Vec<Summary<'a>>,
    pub attempts: Vec<AttemptRow<'a>>,
    pub cases: Vec<CaseRow<'a>>,
    pub suites: Vec<SuiteRow<'a>>,
    pub packages: Vec<PackageRow<'a>>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Place<'a> {
    pub package: &'a str,
    #[serde(rename = "type")]
    pub kind: Kind,
}

#[derive(Debug, Serialize)]
pub struct Detail<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub unit: &'a UnitId,
    pub status: Status,
    pub message: String,
    pub elapsed: f64,
    pub reason: Reason,
    pub version: &'a str,
    pub path: &'a Path,
    pub started: Option<f64>,
    pub warnings: Option<u32>,
    pub log: Option<&'a str>,
    pub reused: bool,
    pub host: Option<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    #[serde(flatten)]
    pub counts: Counts,
    pub elapsed: f64,
}

#[derive(Debug, Serialize)]
pub struct AttemptRow<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub unit: &'a UnitId,
    pub attempt: u32,
    pub role: Role,
    pub status: Status,
    pub reason: Reason,
    pub message: &'a str,
    pub started: f64,
    pub elapsed: f64,
    pub warnings: u32,
    pub log: &'a str,
    pub host: &'a str,
}

#[derive(Debug, Serialize)]
pub struct CaseRow<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub unit: &'a UnitId,
    pub case: &'a str,
    pub status: Status,
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    pub message: &'a str,
    pub line: Option<u32>,
    pub elapsed: Option<f64>,
    pub label: Option<&'a str>,
    pub description: Option<&'a str>,
    pub expected: Option<&'a str>,
    pub observed: Option<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct SuiteRow<'a> {
    pub package: &'a str,
    #[serde(flatten)]
    pub suite: &'a Suite,
}

#[derive(Debug, Serialize)]
pub struct PackageRow<'a> {
    pub package: &'a str,
    pub version: Option<&'a str>,
    pub path: &'a Path,
    pub origin: Option<&'a str>,
    pub built: Option<&'a str>,
    pub sha256: &'a str,
    /// It was asked for, and is not just a dependency.
    pub requested: bool,
    pub changed: bool,
}

impl<'a> Tables<'a> {
    pub fn of(record: &'a Record) -> Self {
        let mut tables = Self { packages: PackageRow::all(record), ..Self::default() };
        for (id, batch) in record.batches.iter().enumerate() {
            let (package, kind) = record.request.batch(id);
            let place = Place { package: &package.name, kind };
            let (mut counts, mut total) = (Counts::default(), 0.0);
            for unit in record.units(batch) {
                let elapsed = unit.shown.map_or(0.0, |attempt| attempt.elapsed);
                counts.add(unit.verdict.status());
                total += elapsed;
                tables.attempts.extend(unit.attempts.iter().map(|one| AttemptRow::of(place, one)));
                let cases = unit.shown.iter().flat_map(|attempt| &attempt.cases);
                tables.cases.extend(cases.map(|case| CaseRow::of(place, unit.name, case)));
                tables.details.push(Detail {
                    place,
                    unit: unit.name,
                    status: unit.verdict.status(),
                    reason: unit.verdict.reason,
                    message: unit.verdict.message,
                    elapsed,
                    version: &package.version,
                    path: &package.path,
                    started: unit.shown.map(|attempt| attempt.started),
                    warnings: unit.shown.map(|attempt| attempt.warnings),
                    log: unit.shown.map(|attempt| attempt.log.as_str()),
                    reused: batch.reused_from.is_some(),
                    host: unit.host,
                });
            }
            tables.suites.extend(
                batch
                    .contents
                    .iter()
                    .flat_map(|it| &it.suite)
                    .map(|suite| SuiteRow { package: &package.name, suite }),
            );
            tables.summary.push(Summary { place, counts, elapsed: (total * 1e3).round() / 1e3 });
        }
        tables
    }
}

impl<'a> AttemptRow<'a> {
    fn of(place: Place<'a>, attempt: &'a Attempt) -> Self {
        Self {
            place,
            unit: &attempt.unit,
            attempt: attempt.number,
            role: attempt.role,
            status: attempt.verdict.status(),
            reason: attempt.verdict.reason,
            message: &attempt.verdict.message,
            started: attempt.started,
            elapsed: attempt.elapsed,
            warnings: attempt.warnings,
            log: &attempt.log,
            host: &attempt.host,
        }
    }
}

impl<'a> CaseRow<'a> {
    fn of(place: Place<'a>, unit: &'a UnitId, case: &'a Case) -> Self {
        let expectation = case.expectation.as_ref();
        Self {
            place,
            unit,
            case: &case.name,
            status: case.verdict.status(),
            passed: case.passed,
            failed: case.failed,
            skipped: case.skipped,
            message: &case.verdict.message,
            line: case.line,
            elapsed: case.elapsed,
            label: expectation.map(|it| it.label.as_str()),
            description: expectation.and_then(|it| it.description.as_deref()),
            expected: expectation.map(|it| it.expected.as_str()),
            observed: expectation.map(|it| it.observed.as_str()),
        }
    }
}

impl<'a> PackageRow<'a> {
    /// Those that were asked for, in that order, and then their dependencies by name.
    fn all(record: &'a Record) -> Vec<Self> {
        let rank = |name: &str| record.request.packages.iter().position(|one| one.name == name);
        let mut rows = Vec::new();
        for (dependency, identity) in &record.identities {
            if let (Dependency::Package(package), Some(identity)) = (dependency, identity) {
                rows.push(Self {
                    package,
                    version: identity.version.as_deref(),
                    path: &identity.path,
                    origin: identity.origin.as_deref(),
                    built: identity.built.as_deref(),
                    sha256: &identity.sha256,
                    requested: rank(package).is_some(),
                    changed: record.changed.contains(package),
                });
            }
        }
        rows.sort_by_cached_key(|row| rank(row.package).unwrap_or(usize::MAX));
        rows
    }
}
