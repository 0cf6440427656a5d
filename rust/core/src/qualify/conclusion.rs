//! What a record amounts to. Every interface takes it from here.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::acceptance::{Deviation, LogEntry, NOTHING_EXECUTED, Ruling, State, rule_on};
use super::tally::{self, Tally};
use super::wording::{agreeing, counted, if_any};
use crate::model::{Record, Status, Tables};

/// All of a record that its conclusion rests on. It is small, so a record in R keeps it, and can
/// be concluded with any log after its folder has gone.
#[derive(Debug, Serialize, Deserialize)]
pub struct Assessment {
    deviations: Vec<Deviation>,
    versions: HashMap<String, String>,
    has_other_gaps: bool,
    shard: Option<[u32; 2]>,
    findings: Vec<String>,
    tally: Tally,
}

/// The best comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Qualified,
    Incomplete,
    Failures,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Conclusion {
    pub outcome: Outcome,
    pub title: String,
    pub findings: Vec<String>,
    #[serde(flatten)]
    pub tally: Tally,
    pub accepted: Vec<Ruling>,
}

impl Assessment {
    pub fn of(record: &Record, tables: &Tables) -> Self {
        let tally = Tally::of(tables);
        let failures = tables.details.iter().filter(|row| row.status == Status::Fail);
        let failures = failures.map(|row| (row.package, Some(row.r#type), row.unit.as_str()));
        let unexecuted = tally.unexecuted.iter().map(|name| (&**name, None, NOTHING_EXECUTED));
        let deviations = failures.chain(unexecuted).map(|(package, r#type, unit)| Deviation {
            package: package.into(),
            r#type,
            unit: unit.into(),
        });
        let packages = record.request.packages.iter();
        Self {
            deviations: deviations.collect(),
            versions: packages.map(|one| (one.name.clone(), one.version.clone())).collect(),
            has_other_gaps: tables.details.iter().any(|row| row.status == Status::Harness)
                || !tally::changed_during(record).is_empty()
                || !record.is_finished(),
            shard: record.request.session.shard,
            findings: tally::findings(record, tables, &tally),
            tally,
        }
    }

    pub fn conclude(&self, log: Vec<LogEntry>) -> Conclusion {
        let rule = |entry| rule_on(entry, &self.deviations, &self.versions);
        let accepted = Vec::from_iter(log.into_iter().map(rule));
        let entries = |state| accepted.iter().filter(move |it| it.state == state);
        let is_open = |one: &&Deviation| !entries(State::Used).any(|it| one.is_named_by(&it.entry));
        let (failures, gaps): (Vec<_>, Vec<_>) =
            self.deviations.iter().filter(is_open).partition(|one| one.r#type.is_some());
        let (outcome, mut title) = match entries(State::Used).count() {
            _ if !failures.is_empty() => (
                Outcome::Failures,
                format!("Not qualified: {}", counted(failures.len(), "failure")),
            ),
            _ if self.has_other_gaps || !gaps.is_empty() => {
                (Outcome::Incomplete, "Incomplete".into())
            }
            0 => (Outcome::Qualified, "Qualified".into()),
            used => (
                Outcome::Qualified,
                format!("Qualified, with {}", counted(used, "accepted exception")),
            ),
        };
        if let Some([share, shares]) = self.shard {
            title += &format!(" (only share {share} of {shares})");
        }
        let known = entries(State::Used).filter(|it| it.entry.unit != NOTHING_EXECUTED).count();
        let of_log = [
            if_any(
                known,
                "",
                "failure",
                &format!("{} known and accepted", agreeing(known, "is", "are")),
            ),
            if_any(entries(State::Lapsed).count(), "", "acceptance", "lapsed with a new version"),
        ];
        let findings = self.findings.iter().cloned().chain(of_log.into_iter().flatten()).collect();
        Conclusion { outcome, title, findings, tally: self.tally.clone(), accepted }
    }
}
