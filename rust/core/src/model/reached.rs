//! What the passed units of a record have reached, and what that says of each package's exports.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::{Attempt, BatchRecord, Record, Status, UnitRecord, rows};

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    #[default]
    NotReached,
    /// A unit that passed has reached it.
    Run,
    /// So has a case in such a unit, whose assertions passed.
    Checked,
}

rows! {
    pub struct ExportRow<'a> {
        pub package: &'a str,
        pub function: &'a str,
        pub evidence: Evidence,
    }
}

/// The table `reached`, by column. It can have millions of rows, so they point into other tables.
#[derive(Debug, Default)]
pub struct Reached<'a> {
    pub names: Vec<&'a str>,
    /// Places in `names`, in the table of details and in that of cases.
    pub name: Vec<usize>,
    pub detail: Vec<usize>,
    pub case: Vec<Option<usize>>,
    pub direct: Vec<bool>,
}

impl UnitRecord<'_> {
    /// A unit that did not pass reaches nothing.
    fn passed(&self) -> Option<&Attempt> {
        self.shown.filter(|_| self.verdict.status() == Status::Pass)
    }
}

impl<'a> Reached<'a> {
    pub fn of(record: &'a Record) -> Self {
        let (mut table, mut places, mut earlier_cases) = (Self::default(), HashMap::new(), 0);
        let units = record.batches.iter().flat_map(|batch| record.units(batch));
        for (detail, unit) in units.enumerate() {
            if let Some(Attempt { reach, .. }) = unit.passed().and(unit.shown) {
                let place = |name: &'a String| {
                    *places.entry(name.as_str()).or_insert_with(|| {
                        table.names.push(name);
                        table.names.len() - 1
                    })
                };
                let names = Vec::from_iter(reach.names.iter().map(place));
                for part in &reach.parts {
                    for (name, is_direct) in part.uses() {
                        table.name.push(names[name]);
                        table.detail.push(detail);
                        table
                            .case
                            .push(part.case.checked_sub(1).map(|at| earlier_cases + at as usize));
                        table.direct.push(is_direct);
                    }
                }
            }
            earlier_cases += unit.shown.map_or(0, |attempt| attempt.cases.len());
        }
        table
    }
}

impl<'a> ExportRow<'a> {
    pub fn all(record: &'a Record) -> Vec<Self> {
        let batches = record.batches.chunks(record.request.types.len().max(1));
        let of_package = |(package, batches): (&'a super::Package, &'a [BatchRecord])| {
            let row = |(function, evidence)| Self { package: &package.name, function, evidence };
            evidence_for_exports(record, batches).into_iter().map(row)
        };
        record.request.packages.iter().zip(batches).flat_map(of_package).collect()
    }
}

fn evidence_for_exports<'a>(
    record: &'a Record,
    batches: &'a [BatchRecord],
) -> BTreeMap<&'a str, Evidence> {
    let exports = batches.iter().flat_map(|batch| &batch.contents).flat_map(|it| &it.exports);
    let mut found = BTreeMap::from_iter(exports.map(|name| (name.as_str(), Evidence::NotReached)));
    for unit in batches.iter().flat_map(|batch| record.units(batch)) {
        let Some(Attempt { reach, cases, .. }) = unit.passed() else { continue };
        let mut best = vec![Evidence::NotReached; reach.names.len()];
        for part in &reach.parts {
            let case = part.case.checked_sub(1).map(|at| &cases[at as usize]);
            let is_checked = case.is_some_and(|case| case.verdict.status() == Status::Pass);
            let evidence = if is_checked { Evidence::Checked } else { Evidence::Run };
            part.uses().for_each(|(name, _)| best[name] = best[name].max(evidence));
        }
        for (name, evidence) in reach.names.iter().zip(best) {
            // A class is reached through its methods, such as `Person$greet`.
            let owner = name.split('$').next().filter(|_| !found.contains_key(name.as_str()));
            if let Some(known) = found.get_mut(owner.unwrap_or(name)) {
                *known = evidence.max(*known);
            }
        }
    }
    found
}

/// One package's exports, by their evidence.
#[derive(Debug, Serialize)]
pub struct ExportsOfPackage<'a> {
    pub package: &'a str,
    pub checked: Vec<&'a str>,
    pub run: Vec<&'a str>,
    pub not_reached: Vec<&'a str>,
}

impl<'a> ExportsOfPackage<'a> {
    pub fn all(rows: &[ExportRow<'a>]) -> Vec<Self> {
        let of = |rows: &[ExportRow<'a>]| {
            let with = |evidence| {
                rows.iter().filter(|row| row.evidence == evidence).map(|row| row.function).collect()
            };
            Self {
                package: rows[0].package,
                checked: with(Evidence::Checked),
                run: with(Evidence::Run),
                not_reached: with(Evidence::NotReached),
            }
        };
        rows.chunk_by(|one, other| one.package == other.package).map(of).collect()
    }
}
