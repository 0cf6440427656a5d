//! The changes in a record's results, in the order and the groups in which a reader should see them.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::causes::{CauseRow, group};
use super::wording::{agreeing, counted, if_any, listed};
use crate::model::{
    BatchDrift, ChangeKind, Difference, Excuse, Extent, Finding, Kind, Record, Request, UnitDrift,
    UnitId, rows,
};

const SUSPECTS_NAMED: usize = 6;

rows! {
    #[derive(Clone)]
    pub struct ResultRow<'a> {
        pub package: &'a str,
        pub r#type: Kind,
        pub unit: &'a UnitId,
        pub expression: &'a str,
        pub kind: ChangeKind,
        pub r#where: &'a str,
        pub old: &'a str,
        pub new: &'a str,
        pub change: Option<f64>,
        pub suspects: String,
        pub cause: String,
    }

    pub struct SetAsideRow<'a> {
        pub package: &'a str,
        pub r#type: Kind,
        pub unit: &'a UnitId,
        pub expression: &'a str,
        pub why: Excuse,
        pub r#where: &'a str,
        pub old: &'a str,
        pub new: &'a str,
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Changes<'a> {
    pub results: Vec<ResultRow<'a>>,
    /// For each of those rows.
    pub findings: Vec<&'a Finding>,
    pub causes: Vec<CauseRow>,
    pub set_aside: Vec<SetAsideRow<'a>>,
    /// How much was compared, and how much was not.
    pub notes: Vec<String>,
}

impl<'a> Changes<'a> {
    /// From the baseline, if the run had one and has been compared with it.
    pub fn recorded(record: &'a Record) -> Option<Self> {
        let drifts = record.batches.iter().map(|batch| batch.drift.as_ref());
        Some(Self::of(&record.request, drifts.collect::<Option<Vec<_>>>()?))
    }

    pub fn without_folders() -> Self {
        let note = "No results were compared, since the folder of a record is gone.";
        Self { notes: vec![note.into()], ..Self::default() }
    }

    /// There is one of `drifts` for each batch of the request.
    pub fn of(request: &'a Request, drifts: impl IntoIterator<Item = &'a BatchDrift>) -> Self {
        let (mut changes, mut extent, mut ranked) =
            (Self::default(), Extent::default(), Vec::new());
        for (id, drift) in drifts.into_iter().enumerate() {
            let (package, r#type) = request.batch(id);
            let (package, suspects) = (package.name.as_str(), named(&drift.suspects));
            extent += drift.extent;
            for UnitDrift { unit, findings, set_aside } in &drift.units {
                let largest = findings.iter().map(|it| it.difference.size()).fold(0.0, f64::max);
                ranked.extend(findings.iter().map(|finding| {
                    let Finding { expression, cause, difference, .. } = finding;
                    let Difference { kind, place, old, new, change } = difference;
                    let (kind, change, suspects) = (*kind, *change, suspects.clone());
                    let row = ResultRow {
                        package,
                        r#type,
                        unit,
                        expression,
                        kind,
                        r#where: place,
                        old,
                        new,
                        change,
                        suspects,
                        cause: cause.clone(),
                    };
                    (row, finding, if kind == ChangeKind::Numbers { largest } else { 0.0 })
                }));
                changes.set_aside.extend(set_aside.iter().map(|one| {
                    let Difference { place, old, new, .. } = &one.difference;
                    SetAsideRow {
                        package,
                        r#type,
                        unit,
                        expression: &one.expression,
                        why: one.why,
                        r#where: place,
                        old,
                        new,
                    }
                }));
            }
        }
        // The sort is stable, so a unit's expressions stay together and in their order.
        ranked.sort_by(|a, b| a.0.kind.cmp(&b.0.kind).then(b.2.total_cmp(&a.2)));
        (changes.results, changes.findings) =
            ranked.into_iter().map(|(row, finding, _)| (row, finding)).unzip();
        changes.causes = group(&mut changes.results, &changes.findings);
        changes.notes = changes.describe(extent);
        changes
    }

    pub fn are_grave(&self) -> bool {
        self.results.iter().any(|row| row.kind != ChangeKind::Text)
    }

    fn describe(&self, extent: Extent) -> Vec<String> {
        let units = |is_grave: bool| {
            let rows = self.results.iter().filter(|row| is_grave <= (row.kind != ChangeKind::Text));
            HashSet::<_>::from_iter(rows.map(ResultRow::key)).len()
        };
        let mut excuses = BTreeMap::<_, usize>::new();
        self.set_aside.iter().for_each(|row| *excuses.entry(row.why).or_default() += 1);
        let excuses = Vec::from_iter(excuses.into_iter().map(|(why, count)| {
            let what = match why {
                Excuse::Clock => "times",
                Excuse::Circumstance => "paths, names or addresses",
                Excuse::Machine => "the state of the machine",
                Excuse::Random => "results that are random by themselves",
                Excuse::Rounding => "rounding near zero",
                Excuse::NotKept => "parts that were not kept",
            };
            format!("{what} ({count})")
        }));
        let Extent { by_logs, one_sided, only_old, only_new, .. } = extent;
        let sentences = [
            Some(match (extent.units, units(true), units(false)) {
                (0, ..) => "No results could be compared.".into(),
                (compared, grave, all) => format!(
                    "Results of {} in {} were compared. Numbers or structure changed in {}, and only text in {}.",
                    counted(extent.paired, "expression"),
                    counted(compared, "unit"),
                    counted(grave, "unit"),
                    all - grave
                ),
            }),
            if_any(
                by_logs,
                "A record of format 1 has no values, so only the logs of",
                "unit",
                "were compared",
            ),
            (only_old + only_new > 0).then(|| {
                format!(
                    "Not paired, since the code differs or did not run: {only_old} old and {}.",
                    counted(only_new, "new expression")
                )
            }),
            if_any(
                one_sided,
                "",
                "unit",
                &format!(
                    "{} results in only one of the records",
                    agreeing(one_sided, "has", "have")
                ),
            ),
            if_any(
                self.set_aside.len(),
                "Set aside in",
                "expression",
                &format!("for {}", listed(&excuses)),
            ),
        ];
        sentences.into_iter().flatten().collect()
    }
}

impl<'a> ResultRow<'a> {
    pub(super) fn key(&self) -> (&'a str, Kind, &'a UnitId) {
        (self.package, self.r#type, self.unit)
    }
}

fn named(suspects: &[String]) -> String {
    match suspects.split_at(suspects.len().min(SUSPECTS_NAMED)) {
        ([], _) => "none".into(),
        (named, []) => named.join(", "),
        (named, more) => format!("{} and {} more", named.join(", "), more.len()),
    }
}
