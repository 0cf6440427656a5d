//! The figures of a record that no deviation log changes.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Changes;
use super::wording::{agreeing, counted, if_any};
use crate::model::{Reason, Record, Status, Tables, rows};

/// The one label that has a meaning: wrong, and tolerated for now.
pub const BAD: &str = "bad";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// "0 failures" says nothing about these packages.
    pub unexecuted: Vec<String>,
    pub skips: Vec<SkipCount>,
    pub labels: Vec<LabelCount>,
    pub partial: usize,
    pub output_differs: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkipCount {
    pub reason: Reason,
    pub count: usize,
}

rows! {
    #[derive(Clone, PartialEq, Deserialize)]
    pub struct LabelCount {
        pub label: String,
        pub count: usize,
    }
}

impl Tally {
    pub fn of(tables: &Tables) -> Self {
        let reasons = || tables.details.iter().map(|row| row.reason);
        let packages = tables.details.chunk_by(|a, b| a.package == b.package);
        let unexecuted = packages.filter(|rows| !rows.iter().any(|row| row.reason.was_executed()));
        let skips = most_frequent(reasons().filter(|reason| reason.status() == Status::Skip));
        let labels = most_frequent(tables.cases.iter().filter_map(|case| case.label));
        Self {
            unexecuted: unexecuted.map(|rows| rows[0].package.into()).collect(),
            skips: skips.map(|(reason, count)| SkipCount { reason, count }).collect(),
            labels: labels
                .map(|(label, count)| LabelCount { label: label.into(), count })
                .collect(),
            partial: reasons().filter(|&reason| reason == Reason::Partial).count(),
            output_differs: reasons().filter(|&reason| reason == Reason::OutputDiffers).count(),
        }
    }
}

/// Each distinct item with its count. Ties stay in the order in which they first came.
pub fn most_frequent<T: Eq + std::hash::Hash>(
    items: impl Iterator<Item = T>,
) -> impl Iterator<Item = (T, usize)> {
    let mut seen = HashMap::new();
    for (place, item) in items.enumerate() {
        seen.entry(item).or_insert((0, place)).0 += 1;
    }
    let mut seen = Vec::from_iter(seen);
    seen.sort_by_key(|&(_, (count, first))| (Reverse(count), first));
    seen.into_iter().map(|(item, (count, _))| (item, count))
}

/// What happened, in sentences.
pub fn findings(record: &Record, tables: &Tables, tally: &Tally) -> Vec<String> {
    let units = |status| tables.details.iter().filter(|row| row.status == status).count();
    let expectations = || tables.cases.iter().filter(|case| case.label.is_some());
    let (stated, met) =
        (expectations().count(), expectations().filter(|it| it.status == Status::Pass).count());
    let bad = expectations().filter(|case| case.label == Some(BAD)).count();
    let (packages, session) = (record.request.packages.len(), &record.request.session);
    let is_reused = |&package: &usize| {
        record.batches[record.request.batches_of(package)].iter().any(|it| it.reused_from.is_some())
    };
    let changed = changed_during(record);
    let topics = session.max_topics.unwrap_or_default() as usize;
    let within = match tables.cases.iter().filter(|case| case.status == Status::Fail).count() {
        0 => String::new(),
        cases => format!(", with {}", counted(cases, "failed test")),
    };
    let skipped = units(Status::Skip);
    let why = match tables.details.iter().filter(|row| row.reason == Reason::NoCode).count() {
        0 => String::new(),
        empty if empty == skipped => " for having no code to run".into(),
        empty => format!(", {empty} of them for having no code to run"),
    };
    let sentences = [
        Some(format!(
            "{} of {} in {} passed.",
            units(Status::Pass),
            counted(tables.details.len(), "unit"),
            counted(packages, "package")
        )),
        if_any(
            stated,
            &format!("{met} of"),
            "expectation",
            agreeing(stated, "was met", "were met"),
        ),
        if_any(units(Status::Fail), "", "unit", &format!("failed{within}")),
        if_any(skipped, "", "unit", &format!("{} skipped{why}", agreeing(skipped, "was", "were"))),
        if_any(units(Status::Harness), "", "unit", "could not be judged"),
        if_any(tally.unexecuted.len(), "Nothing was executed in", "package", ""),
        if_any(topics, "Only the first", "help topic", "of each package counted"),
        session.shard.map(|[share, shares]| {
            let all = session.shard_of.as_deref().unwrap_or_default().len();
            format!(
                "This is only share {share} of {shares}, with {packages} of the {all} packages. \
                 oq_merge() joins the shares."
            )
        }),
        (!record.is_finished()).then(|| "The run did not finish.".into()),
        (!changed.is_empty()).then(|| format!("Changed during the run: {}.", changed.join(", "))),
        if_any(bad, "", "expectation", "passed with an outcome that is labelled bad"),
        if_any(
            (0..packages).filter(is_reused).count(),
            "The rows of",
            "package",
            "are reused from an earlier run",
        ),
    ];
    let from_baseline =
        Changes::recorded(record).map(|it| format!("Against the baseline: {}", it.notes.join(" ")));
    sentences.into_iter().flatten().chain(from_baseline).collect()
}

pub fn changed_during(record: &Record) -> Vec<String> {
    let paths = record.altered.iter().map(|path| path.display().to_string());
    record.changed.iter().cloned().chain(paths).collect()
}
