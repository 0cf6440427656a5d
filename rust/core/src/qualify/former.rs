//! The conclusion in a bundle of format 1. Its rules knew fewer gaps.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::acceptance::{Ruling, State};
use super::conclusion::Outcome;
use super::deviation::{NOTHING_EXECUTED, Place};
use super::log::Log;
use super::tally::Tally;
use crate::model::{Record, Status, Tables};

#[derive(Debug, Serialize, Deserialize)]
pub struct FormerConclusion {
    pub outcome: Outcome,
    pub title: String,
    pub findings: Vec<String>,
    /// For each entry of the log.
    pub accepted: Vec<Ruling>,
}

impl FormerConclusion {
    /// By the rules of format 1.
    pub fn follows_from(&self, record: &Record, tables: &Tables, log: &Log) -> bool {
        let used = log.entries.iter().zip(&self.accepted).filter(|(_, it)| it.state == State::Used);
        let used = HashSet::<_>::from_iter(used.map(|(entry, _)| entry.place.key()));
        let is_open = |package: &str, r#type, unit: &str| {
            let (package, unit) = (package.into(), unit.into());
            !used.contains(&Place { package, r#type, unit, ..Place::default() }.key())
        };
        let rows = |status| tables.details.iter().filter(move |row| row.status == status);
        let has_failures =
            rows(Status::Fail).any(|row| is_open(row.package, Some(row.r#type), row.unit.as_str()));
        let has_gaps = rows(Status::Harness).next().is_some()
            || !record.is_finished()
            || !record.changed.is_empty()
            || Tally::of(tables).unexecuted.iter().any(|it| is_open(it, None, NOTHING_EXECUTED));
        let outcome = match (has_failures, has_gaps) {
            (true, _) => Outcome::Failures,
            (false, true) => Outcome::Incomplete,
            (false, false) => Outcome::Qualified,
        };
        record.format == 1 && self.outcome == outcome && self.title.starts_with(outcome.word())
    }
}
