//! The pages of a bundle: the report for people, and JUnit XML for CI systems.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Value, context};
use serde::Serialize;
use serde_json::json;

use super::exports;
use super::{TraceTables, internal};
use crate::error::Result;
use crate::model::{CaseRow, Counts, Detail, ExportsOfPackage, Record, Status, Tables};
use crate::qualify::{BAD, Changes, Conclusion, Deviation, LogEntry, plain};

pub const REPORT: &str = "report.html";

/// So many failures of each reason are shown with their log, and so many lines of that.
const FAILURES_SHOWN: usize = 200;
const LOG_LINES_SHOWN: usize = 25;
const EXPECTATIONS_SHOWN: usize = 2000;
const GAPS_SHOWN: usize = 500;

#[derive(Default, Serialize)]
struct Failures<'a> {
    count: usize,
    shown: Vec<Failure<'a>>,
}

#[derive(Serialize)]
struct Failure<'a> {
    row: &'a Detail<'a>,
    log_end: String,
    /// For each deviation in the unit: its case, and the entry that accepts it.
    problems: Vec<(&'a str, Option<&'a LogEntry>)>,
}

#[derive(Serialize)]
struct PackageBar<'a> {
    package: &'a str,
    counts: Counts,
    total: usize,
    reused: bool,
}

pub fn junit(tables: &Tables) -> Result<String> {
    let batches = tables.details.chunk_by(|a, b| (a.package, a.r#type) == (b.package, b.r#type));
    let batches = Vec::from_iter(tables.summary.iter().zip(batches));
    render(include_str!("templates/junit.xml"), context! { batches => Serde(batches) })
}

/// The part of the page that states the conclusion.
pub fn heading(conclusion: &Conclusion) -> Result<String> {
    render(include_str!("templates/conclusion.html"), context! { conclusion => Serde(conclusion) })
}

pub fn page(
    record: &Record,
    tables: &Tables,
    conclusion: &Conclusion,
    trace: Option<&TraceTables>,
) -> Result<String> {
    let gaps = Vec::from_iter(conclusion.open().filter(|one| one.gap().is_some()));
    let values = context! {
        conclusion => Serde(conclusion),
        heading => heading(conclusion)?,
        gap_count => gaps.len(),
        gaps => Serde(Vec::from_iter(gaps.into_iter().take(GAPS_SHOWN).map(Deviation::entry))),
        log => Serde(Vec::from_iter(conclusion.log.entries.iter().zip(&conclusion.rulings))),
        further_columns => Serde(&conclusion.log.further_columns),
        session => Serde(exports::session(record)),
        hosts => Serde(BTreeSet::from_iter(tables.details.iter().filter_map(|row| row.host))),
        counts => Serde(count(&tables.details)),
        bars => Serde(bars(&tables.details)),
        failures => Serde(failures(record, &tables.details, conclusion)),
        expectations => Serde(expectations(&tables.cases)),
        exports => Serde(ExportsOfPackage::all(&tables.exports)),
        changes => Serde(Changes::recorded(record).map(|it| (it.notes, it.causes))),
        trace => Serde(trace.map(TraceTables::for_report)),
        packages => Serde(&tables.packages),
        suites => Serde(&tables.suites),
        rows => rows_for_script(&tables.details)?,
        style => include_str!("templates/report.css"),
        script => include_str!("templates/report.js"),
    };
    render(include_str!("templates/report.html"), values)
}

pub fn render(template: &str, values: Value) -> Result<String> {
    let mut templates = Environment::new();
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.add_filter("plain", plain);
    templates.add_filter("short", |change: Option<f64>| match change {
        Some(change) if (0.01..1000.0).contains(&change) => format!("{change:.2}"),
        other => other.map(|change| format!("{change:.1e}")).unwrap_or_default(),
    });
    templates.render_str(template, values).map_err(internal)
}

fn count(rows: &[Detail]) -> Counts {
    let mut counts = Counts::default();
    rows.iter().for_each(|row| counts.add(row.status));
    counts
}

fn bars<'a>(rows: &'a [Detail]) -> Vec<PackageBar<'a>> {
    let bar = |rows: &'a [Detail]| PackageBar {
        package: rows[0].package,
        counts: count(rows),
        total: rows.len(),
        reused: rows.iter().any(|row| row.reused),
    };
    rows.chunk_by(|a, b| a.package == b.package).map(bar).collect()
}

fn failures<'a>(
    record: &Record,
    rows: &'a [Detail],
    conclusion: &'a Conclusion,
) -> BTreeMap<String, Failures<'a>> {
    let mut problems = HashMap::<_, Vec<_>>::new();
    for &(Deviation { place, .. }, entry) in
        conclusion.deviations.iter().filter(|it| it.0.gap().is_none())
    {
        let unit = (&*place.package, place.r#type, &*place.unit);
        problems.entry(unit).or_default().push((&*place.case, entry));
    }
    let mut by_reason = BTreeMap::<String, Failures>::new();
    for row in rows.iter().filter(|row| row.status == Status::Fail) {
        let group =
            by_reason.entry(json!(row.reason).as_str().unwrap_or_default().into()).or_default();
        group.count += 1;
        if group.shown.len() < FAILURES_SHOWN {
            let unit = (row.package, Some(row.r#type), row.unit.as_str());
            let problems = problems.remove(&unit).unwrap_or_default();
            let log =
                row.log.and_then(|log| fs::read(record.dir.join(log)).ok()).unwrap_or_default();
            let log_end = last_lines(&String::from_utf8_lossy(&log));
            group.shown.push(Failure { row, log_end, problems });
        }
    }
    by_reason
}

/// Those that a reviewer must see come first, so that the limit never cuts them for a plain pass.
fn expectations<'a>(cases: &'a [CaseRow<'a>]) -> Vec<&'a CaseRow<'a>> {
    let mut rows = Vec::from_iter(cases.iter().filter(|case| case.label.is_some()));
    rows.sort_by_key(|row| {
        (row.status != Status::Fail, row.label != Some(BAD), row.status == Status::Pass)
    });
    rows.truncate(EXPECTATIONS_SHOWN);
    rows
}

fn last_lines(log: &str) -> String {
    let shorten = |line: &str| line.chars().take(300).collect::<String>();
    let mut lines = Vec::from_iter(log.lines().rev().take(LOG_LINES_SHOWN).map(shorten));
    lines.reverse();
    lines.join("\n")
}

/// JSON without a `<`, which is what could end the element that holds it.
fn rows_for_script(rows: &[Detail]) -> Result<String> {
    let compact = rows.iter().map(|row| {
        let started = row.started.map(|time| exports::utc(time.0));
        let Detail {
            package,
            r#type,
            unit,
            status,
            reason,
            message,
            elapsed,
            log,
            reused,
            host,
            ..
        } = row;
        (package, r#type, unit, status, reason, plain(message), elapsed, log, started, reused, host)
    });
    Ok(serde_json::to_string(&Vec::from_iter(compact)).map_err(internal)?.replace('<', "\\u003c"))
}
