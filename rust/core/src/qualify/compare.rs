//! What changed from one record to the next, and whether any of it is for the worse.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Changes;
use super::conclusion::Outcome;
use super::tally::BAD;
use crate::model::{
    Cell, ColumnType, Kind, Pair, Session, SessionChange, Status, UnitId, paired, rows,
};

/// The columns that a comparison reads. They come from R, since a record can outlive its folder.
#[derive(Debug, Default)]
pub struct Compared {
    pub units: Vec<Unit>,
    pub cases: Vec<Case>,
    pub packages: Vec<Package>,
    pub setting: Setting,
}

#[derive(Debug, Deserialize)]
pub struct Unit {
    pub package: String,
    pub r#type: Kind,
    pub unit: UnitId,
    pub status: Status,
    pub message: String,
}

/// A test, or with a label an expectation.
#[derive(Debug, Deserialize)]
pub struct Case {
    pub package: String,
    pub r#type: Kind,
    pub unit: UnitId,
    pub case: String,
    pub status: Status,
    pub description: Option<String>,
    pub line: Option<u32>,
    pub label: Option<String>,
    pub expected: Option<String>,
    pub observed: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Package {
    pub package: String,
    pub version: Option<String>,
    pub sha256: String,
}

/// `oq$session`.
#[derive(Debug, Default, Deserialize)]
pub struct Setting {
    #[serde(flatten)]
    pub session: Session,
    pub finished: bool,
}

/// In the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    #[serde(rename = "newly failing")]
    NewlyFailing,
    #[serde(rename = "no longer executed")]
    NoLongerExecuted,
    #[serde(rename = "no longer judged")]
    NoLongerJudged,
    #[serde(rename = "expectation changed")]
    ExpectationChanged,
    Fixed,
    #[serde(rename = "newly executed")]
    NewlyExecuted,
    Removed,
    Added,
    Label,
    Version,
    Files,
}

impl Cell for Change {
    const TYPE: ColumnType = ColumnType::Text;
}

rows! {
    pub struct UnitChange<'a> {
        pub package: &'a str,
        pub r#type: Kind,
        pub unit: &'a str,
        pub change: Change,
        pub old: Option<Status>,
        pub new: Option<Status>,
        pub message: &'a str,
    }

    pub struct CaseChange<'a> {
        pub package: &'a str,
        pub unit: &'a str,
        pub case: &'a str,
        pub change: Change,
        pub old: Option<Status>,
        pub new: Option<Status>,
    }

    pub struct LabelChange<'a> {
        pub package: &'a str,
        pub unit: &'a str,
        pub case: &'a str,
        pub change: Change,
        pub description: Option<&'a str>,
        pub line: Option<u32>,
        pub old: Option<&'a str>,
        pub new: Option<&'a str>,
    }

    pub struct PackageChange<'a> {
        pub package: &'a str,
        pub change: Change,
        pub old: Option<&'a str>,
        pub new: Option<&'a str>,
    }
}

#[derive(Debug, Serialize)]
pub struct Comparison<'a> {
    pub units: Vec<UnitChange<'a>>,
    pub cases: Vec<CaseChange<'a>>,
    pub labels: Vec<LabelChange<'a>>,
    pub packages: Vec<PackageChange<'a>>,
    pub environment: Vec<SessionChange>,
}

impl<'a> Comparison<'a> {
    pub fn of(old: &'a Compared, new: &'a Compared) -> Self {
        let units = paired(&old.units, &new.units, Unit::key);
        let in_both = units.iter().filter(|pair| pair.old.and(pair.new).is_some());
        let in_both = HashSet::<_>::from_iter(in_both.map(|pair| pair.latest.key()));
        let mut cases = paired(&old.cases, &new.cases, Case::key);
        cases.retain(|pair| in_both.contains(&pair.latest.file()));
        let edited = cases.iter().filter(|pair| was_edited_away(pair));
        let edited = HashSet::from_iter(edited.map(|pair| pair.latest.file()));
        let batches = HashSet::from_iter(new.units.iter().map(|it| (&*it.package, it.r#type)));
        let mut units =
            Vec::from_iter(units.iter().filter_map(|it| unit_change(it, &edited, &batches)));
        units.sort_by_key(|unit| unit.change);

        let (expectations, tests): (Vec<_>, Vec<_>) =
            cases.iter().partition(|pair| pair.latest.label.is_some());
        let mut cases = Vec::from_iter(tests.into_iter().filter_map(case_change));
        cases.sort_by_key(|case| case.change);
        let labels = expectations.into_iter().filter_map(label_change).collect();

        let packages = paired(&old.packages, &new.packages, |one| &one.package);
        let packages = Vec::from_iter(packages.iter().filter_map(package_change));
        let (was, is) = (&old.setting, &new.setting);
        let mut environment = was.session.all_changes(&is.session);
        environment.extend(SessionChange::of("finished", &was.finished, &is.finished));
        Self { units, cases, labels, packages, environment }
    }

    /// `Qualified` if nothing got worse, no evidence has gone, and the numbers are the same.
    pub fn outcome(&self, changes: &Changes) -> Outcome {
        if changes.are_grave() {
            return Outcome::Failures;
        }
        let units = self.units.iter().map(|it| outcome(it.change, it.old != Some(Status::Skip)));
        let cases = self.cases.iter().map(|it| outcome(it.change, it.old != Some(Status::Skip)));
        let labels = self.labels.iter().map(|it| match it.new {
            Some(BAD) => Outcome::Failures,
            _ => outcome(it.change, true),
        });
        units.chain(cases).chain(labels).max().unwrap_or(Outcome::Qualified)
    }
}

fn outcome(change: Change, was_evidence: bool) -> Outcome {
    use Change::*;
    match change {
        NewlyFailing => Outcome::Failures,
        NoLongerExecuted | NoLongerJudged | ExpectationChanged => Outcome::Incomplete,
        Removed if was_evidence => Outcome::Incomplete,
        _ => Outcome::Qualified,
    }
}

type UnitKey<'a> = (&'a str, Kind, &'a str);

impl Unit {
    fn key(&self) -> UnitKey<'_> {
        (&self.package, self.r#type, self.unit.as_str())
    }
}

impl Case {
    fn file(&self) -> UnitKey<'_> {
        (&self.package, self.r#type, self.unit.as_str())
    }

    /// The line is no part of it, since an edit further up moves that.
    fn key(&self) -> (UnitKey<'_>, &str, Option<&str>) {
        (self.file(), &self.case, self.description.as_deref())
    }
}

fn status_change(old: Option<Status>, new: Option<Status>) -> Option<Change> {
    use Status::{Fail, Harness, Pass, Skip};
    Some(match (old, new) {
        (Some(Fail), Some(Fail)) => return None,
        (_, Some(Fail)) => Change::NewlyFailing,
        (Some(Pass | Fail), Some(Skip | Harness)) => Change::NoLongerExecuted,
        (Some(Skip), Some(Harness)) => Change::NoLongerJudged,
        (Some(Fail), Some(Pass)) => Change::Fixed,
        (Some(Skip | Harness), Some(Pass)) => Change::NewlyExecuted,
        (_, None) => Change::Removed,
        (None, _) => Change::Added,
        _ => return None,
    })
}

/// An unmet expectation that has gone, or is met because it asks for something else.
fn was_edited_away(pair: &Pair<Case>) -> bool {
    let was_unmet = |old: &&Case| old.label.is_some() && old.status == Status::Fail;
    pair.old.filter(was_unmet).is_some_and(|old| {
        pair.new.is_none_or(|new| {
            // Long values are cut, so an edit may show only in that the outcome is as it was.
            let is_edited = old.expected != new.expected || old.observed == new.observed;
            new.status == Status::Pass && is_edited
        })
    })
}

/// `batches` are those of the new record.
fn unit_change<'a>(
    pair: &Pair<'a, Unit>,
    edited: &HashSet<UnitKey>,
    batches: &HashSet<(&str, Kind)>,
) -> Option<UnitChange<'a>> {
    let [old, new] = [pair.old, pair.new].map(|side| side.map(|it| it.status));
    let key @ (package, r#type, unit) = pair.latest.key();
    let change = match status_change(old, new)? {
        Change::Fixed if edited.contains(&key) => Change::ExpectationChanged,
        // Such a row exists only while there is trouble.
        Change::Removed if pair.latest.unit.is_extra() && batches.contains(&(package, r#type)) => {
            Change::Fixed
        }
        change => change,
    };
    Some(UnitChange { package, r#type, unit, change, old, new, message: &pair.latest.message })
}

fn case_change<'a>(pair: &Pair<'a, Case>) -> Option<CaseChange<'a>> {
    let [old, new] = [pair.old, pair.new].map(|side| side.map(|it| it.status));
    let ((package, _, unit), case, _) = pair.latest.key();
    Some(CaseChange { package, unit, case, change: status_change(old, new)?, old, new })
}

fn label_change<'a>(pair: &Pair<'a, Case>) -> Option<LabelChange<'a>> {
    let [old, new] = [pair.old, pair.new].map(|side| side?.label.as_deref());
    let ((package, _, unit), case, description) = pair.latest.key();
    let change = match case_change(pair).map(|it| it.change) {
        Some(Change::Fixed) if was_edited_away(pair) => Change::ExpectationChanged,
        Some(change) => change,
        None => (old != new).then_some(Change::Label)?,
    };
    Some(LabelChange { package, unit, case, change, description, line: pair.latest.line, old, new })
}

fn package_change<'a>(pair: &Pair<'a, Package>) -> Option<PackageChange<'a>> {
    let change = match (pair.old, pair.new) {
        (_, None) => Change::Removed,
        (None, _) => Change::Added,
        (Some(old), Some(new)) if old.version != new.version => Change::Version,
        (Some(old), Some(new)) if old.sha256 != new.sha256 => Change::Files,
        _ => return None,
    };
    let [old, new] = [pair.old, pair.new].map(|side| side?.version.as_deref());
    Some(PackageChange { package: &pair.latest.package, change, old, new })
}
