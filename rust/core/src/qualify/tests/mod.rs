//! The rules as tables, on records that are built from journal entries.

mod acceptance;
mod comparison;
mod gaps;

use std::path::Path;

use serde_json::json;

use super::Assessment;
use crate::model::Reason::{self, *};
use crate::model::{
    Attempt, Case, Contents, Entry, Expectation, Kind, Record, Request, Role, Row, Tables, Verdict,
};

#[derive(Clone)]
struct Unit(Verdict, Vec<Case>);

type Batches<'a> = &'a [(Kind, &'a [Unit])];

fn verdict(reason: Reason, message: &str) -> Verdict {
    Verdict::new(reason, message)
}

fn unit(reason: Reason) -> Unit {
    Unit(verdict(reason, "Why."), Vec::new())
}

fn lacking(package: &str) -> Verdict {
    verdict(MissingSuggests, "Absent.").for_lack_of([package])
}

fn case(name: &str, verdict: Verdict) -> Case {
    let (name, line, elapsed, expectation) = (name.into(), None, None, None);
    Case { name, verdict, passed: 0, failed: 0, skipped: 0, line, elapsed, expectation }
}

fn labelled(label: &str) -> Case {
    let (label, expected, observed) = (label.into(), "1".into(), "1".into());
    let expectation =
        Some(Expectation { label, description: None, expected, observed, digits: None });
    Case { expectation, ..case("f()", verdict(Completed, "")) }
}

/// A finished run of version 1.10 of each package. All have the types of the first. The units of
/// a batch are named u1, u2 and so on.
fn record(packages: &[(&str, Batches)]) -> Record {
    let described =
        packages.iter().map(|(name, _)| json!({ "name": name, "version": "1.10", "path": "" }));
    let request: Request = serde_json::from_value(json!({
        "packages": Vec::from_iter(described),
        "types": Vec::from_iter(packages[0].1.iter().map(|(kind, _)| kind)),
        "libraries": [],
        "limits": {},
        "session": crate::model::Session::default(),
    }))
    .unwrap();
    let mut entries = vec![Entry::Opened { format: 2, at: 0.0, request: request.into() }];
    for (batch, (_, units)) in packages.iter().flat_map(|(_, batches)| *batches).enumerate() {
        let names = Vec::from_iter((1..=units.len()).map(|number| format!("u{number}").into()));
        let contents = Contents { units: names.clone(), left_out: Some(0), ..Contents::default() };
        entries.push(Entry::Listed { batch, contents });
        for (unit, Unit(verdict, cases)) in names.into_iter().zip(units.to_vec()) {
            let row = Row { batch, unit: unit.clone(), verdict: verdict.clone(), attempt: Some(1) };
            let (host, log, role) = ("host".into(), "logs/a.log".into(), Role::InOrder);
            let (number, started, elapsed, warnings) = (1, 0.0, 0.0, 0);
            entries.push(Entry::Attempt(Attempt {
                calls: Default::default(),
                results: None,
                reach: Default::default(),
                has_leftovers: false,
                batch,
                unit,
                number,
                role,
                verdict,
                host,
                started,
                elapsed,
                warnings,
                log,
                cases,
            }));
            entries.push(Entry::Row { row, host: "host".into() });
        }
    }
    entries.push(Entry::Closed { at: 1.0, interrupted: false });
    Record::fold(Path::new(""), entries).unwrap()
}

/// The package `pkg`, with one passed example beside these units.
fn with(kind: Kind, units: &[Unit]) -> Record {
    record(&[("pkg", &[(Kind::Examples, &[unit(Completed)]), (kind, units)])])
}

fn assess(record: &Record) -> Assessment {
    Assessment::of(record, &Tables::of(record))
}
