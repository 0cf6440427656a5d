//! The record as flat rows, from which R makes its tibbles.

use std::path::Path;

use super::{
    Attempt, Case, Counts, Dependency, ExportRow, Kind, Origin, Reason, Record, Role, Status,
    Suite, Time, UnitId, rows,
};

#[derive(Debug, Default)]
pub struct Tables<'a> {
    pub details: Vec<Detail<'a>>,
    pub summary: Vec<Summary<'a>>,
    pub attempts: Vec<AttemptRow<'a>>,
    pub cases: Vec<CaseRow<'a>>,
    pub suites: Vec<SuiteRow<'a>>,
    pub packages: Vec<PackageRow<'a>>,
    pub exports: Vec<ExportRow<'a>>,
}

// These are also the columns of a bundle's files, so a change here is a change of its format.
rows! {
    pub struct Detail<'a> {
        pub package: &'a str,
        pub r#type: Kind,
        pub unit: &'a UnitId,
        pub status: Status,
        pub message: String,
        pub elapsed: f64,
        pub reason: Reason,
        pub version: &'a str,
        pub path: &'a Path,
        pub started: Option<Time>,
        pub warnings: Option<u32>,
        pub log: Option<&'a str>,
        pub reused: bool,
        pub host: Option<&'a str>,
    }

    pub struct Summary<'a> {
        pub package: &'a str,
        pub r#type: Kind,
        pub pass: u32,
        pub fail: u32,
        pub skip: u32,
        pub harness: u32,
        pub elapsed: f64,
    }

    pub struct AttemptRow<'a> {
        pub package: &'a str,
        pub r#type: Kind,
        pub unit: &'a UnitId,
        pub attempt: u32,
        pub role: Role,
        pub status: Status,
        pub reason: Reason,
        pub message: &'a str,
        pub started: Time,
        pub elapsed: f64,
        pub warnings: u32,
        pub log: &'a str,
        pub host: &'a str,
    }

    pub struct CaseRow<'a> {
        pub package: &'a str,
        pub r#type: Kind,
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

    pub struct SuiteRow<'a> {
        pub package: &'a str,
        pub origin: Origin,
        pub path: &'a Path,
        pub sha256: &'a str,
    }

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
}

impl<'a> Tables<'a> {
    pub fn of(record: &'a Record) -> Self {
        let mut tables = Self {
            packages: PackageRow::all(record),
            exports: ExportRow::all(record),
            ..Self::default()
        };
        let batches = record.batches.iter().enumerate();
        for (id, batch) in batches.filter(|(id, _)| record.request.is_asked_for(*id)) {
            let (package, kind) = record.request.batch(id);
            let name = package.name.as_str();
            let (mut counts, mut total) = (Counts::default(), 0.0);
            for unit in record.units(batch) {
                let elapsed = unit.shown.map_or(0.0, |attempt| attempt.elapsed);
                counts.add(unit.verdict.status());
                total += elapsed;
                tables
                    .attempts
                    .extend(unit.attempts.iter().map(|one| AttemptRow::of(name, kind, one)));
                let cases = unit.shown.iter().flat_map(|attempt| &attempt.cases);
                tables.cases.extend(cases.map(|case| CaseRow::of(name, kind, unit.name, case)));
                tables.details.push(Detail {
                    package: name,
                    r#type: kind,
                    unit: unit.name,
                    status: unit.verdict.status(),
                    reason: unit.verdict.reason,
                    message: unit.verdict.message,
                    elapsed,
                    version: &package.version,
                    path: &package.path,
                    started: unit.shown.map(|attempt| Time(attempt.started)),
                    warnings: unit.shown.map(|attempt| attempt.warnings),
                    log: unit.shown.map(|attempt| attempt.log.as_str()),
                    reused: batch.reused_from.is_some(),
                    host: unit.host,
                });
            }
            if let Some(Suite { origin, path, sha256 }) =
                batch.contents.as_ref().and_then(|it| it.suite.as_ref())
            {
                // Tests and vignettes may come from one source.
                let row = SuiteRow { package: name, origin: *origin, path, sha256 };
                let mut own = tables.suites.iter().rev().take_while(|it| it.package == name);
                if !own.any(|it| it.origin == row.origin) {
                    tables.suites.push(row);
                }
            }
            let (Counts { pass, fail, skip, harness }, elapsed) =
                (counts, (total * 1e3).round() / 1e3);
            tables.summary.push(Summary {
                package: name,
                r#type: kind,
                pass,
                fail,
                skip,
                harness,
                elapsed,
            });
        }
        tables
    }
}

impl<'a> AttemptRow<'a> {
    fn of(package: &'a str, r#type: Kind, attempt: &'a Attempt) -> Self {
        Self {
            package,
            r#type,
            unit: &attempt.unit,
            attempt: attempt.number,
            role: attempt.role,
            status: attempt.verdict.status(),
            reason: attempt.verdict.reason,
            message: &attempt.verdict.message,
            started: Time(attempt.started),
            elapsed: attempt.elapsed,
            warnings: attempt.warnings,
            log: &attempt.log,
            host: &attempt.host,
        }
    }
}

impl<'a> CaseRow<'a> {
    fn of(package: &'a str, r#type: Kind, unit: &'a UnitId, case: &'a Case) -> Self {
        let expectation = case.expectation.as_ref();
        Self {
            package,
            r#type,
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
