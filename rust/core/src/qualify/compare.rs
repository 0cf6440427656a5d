//! What changed from one record to the next, and whether any of it is for the worse.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::conclusion::Outcome;
use super::tally::BAD;
use crate::model::{Cell, ColumnType, Kind, Session, SessionChange, Status, rows};

/// The columns that a comparison reads. They come from R, since a record can outlive its folder.
#[derive(Debug, Default)]
pub struct Compared {
    pub units: Vec<Unit>,
    pub expectations: Vec<Expectation>,
    pub packages: Vec<Package>,
    pub setting: Setting,
}

#[derive(Debug, Deserialize)]
pub struct Unit {
    pub package: String,
    pub r#type: Kind,
    pub unit: String,
    pub status: Status,
    pub message: String,
}

#[derive(Debug, Deserialize)]
pub struct Expectation {
    pub package: String,
    pub r#type: Kind,
    pub unit: String,
    pub case: String,
    pub description: Option<String>,
    pub line: Option<u32>,
    pub label: String,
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
    Fixed,
    #[serde(rename = "newly executed")]
    NewlyExecuted,
    Removed,
    Added,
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

    pub struct LabelChange<'a> {
        pub package: &'a str,
        pub unit: &'a str,
        pub case: &'a str,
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

#[derive(Debug)]
pub struct Comparison<'a> {
    pub units: Vec<UnitChange<'a>>,
    pub labels: Vec<LabelChange<'a>>,
    pub packages: Vec<PackageChange<'a>>,
    pub environment: Vec<SessionChange>,
}

impl<'a> Comparison<'a> {
    pub fn of(old: &'a Compared, new: &'a Compared) -> Self {
        let units = paired(&old.units, &new.units, Unit::key);
        let in_both = units.iter().filter(|pair| pair.old.and(pair.new).is_some());
        let in_both = HashSet::<_>::from_iter(in_both.map(|pair| pair.latest.key()));
        let mut expectations = paired(&old.expectations, &new.expectations, Expectation::key);
        expectations.retain(|pair| in_both.contains(&pair.latest.file()));
        let packages = paired(&old.packages, &new.packages, |one| &one.package);
        let packages = Vec::from_iter(packages.iter().filter_map(package_change));

        let mut units = Vec::from_iter(units.iter().filter_map(unit_change));
        units.sort_by_key(|unit| unit.change);
        let (was, is) = (&old.setting, &new.setting);
        let mut environment = was.session.all_changes(&is.session);
        environment.extend(SessionChange::of("finished", &was.finished, &is.finished));
        let labels = expectations.iter().filter_map(label_change).collect();
        Self { units, labels, packages, environment }
    }

    /// `Qualified` if nothing got worse.
    pub fn outcome(&self) -> Outcome {
        let of_unit = |unit: &UnitChange| match unit.change {
            Change::NewlyFailing => Outcome::Failures,
            Change::NoLongerExecuted | Change::NoLongerJudged => Outcome::Incomplete,
            _ => Outcome::Qualified,
        };
        let of_label = |label: &LabelChange| match label.new {
            Some("fail" | BAD) => Outcome::Failures,
            _ => Outcome::Qualified,
        };
        let outcomes = self.units.iter().map(of_unit).chain(self.labels.iter().map(of_label));
        outcomes.max().unwrap_or(Outcome::Qualified)
    }
}

type UnitKey<'a> = (&'a str, Kind, &'a str);

impl Unit {
    fn key(&self) -> UnitKey<'_> {
        (&self.package, self.r#type, &self.unit)
    }
}

impl Expectation {
    fn file(&self) -> UnitKey<'_> {
        (&self.package, self.r#type, &self.unit)
    }

    /// The line is no part of it, since an edit further up moves that.
    fn key(&self) -> (UnitKey<'_>, &str, Option<&str>) {
        (self.file(), &self.case, self.description.as_deref())
    }
}

struct Pair<'a, T> {
    old: Option<&'a T>,
    new: Option<&'a T>,
    latest: &'a T,
}

/// The new rows, and then those that have gone. Rows with one key are paired in their order.
fn paired<'a, T, K: Eq + Hash>(
    old: &'a [T],
    new: &'a [T],
    key: fn(&'a T) -> K,
) -> Vec<Pair<'a, T>> {
    let mut places = HashMap::<K, Vec<usize>>::new();
    for (place, row) in old.iter().enumerate().rev() {
        places.entry(key(row)).or_default().push(place);
    }
    let mut unpaired = Vec::from_iter(old.iter().map(Some));
    let mut pairs = Vec::from_iter(new.iter().map(|row| {
        let place = places.get_mut(&key(row)).and_then(Vec::pop);
        Pair { old: place.and_then(|place| unpaired[place].take()), new: Some(row), latest: row }
    }));
    pairs.extend(unpaired.into_iter().flatten().map(|row| Pair {
        old: Some(row),
        new: None,
        latest: row,
    }));
    pairs
}

fn unit_change<'a>(pair: &Pair<'a, Unit>) -> Option<UnitChange<'a>> {
    use Status::{Fail, Harness, Pass, Skip};
    let (old, new) = (pair.old.map(|it| it.status), pair.new.map(|it| it.status));
    let change = match (old, new) {
        (Some(Fail), Some(Fail)) => return None,
        (_, Some(Fail)) => Change::NewlyFailing,
        (Some(Pass | Fail), Some(Skip | Harness)) => Change::NoLongerExecuted,
        (Some(Skip), Some(Harness)) => Change::NoLongerJudged,
        (Some(Fail), Some(Pass)) => Change::Fixed,
        (Some(Skip | Harness), Some(Pass)) => Change::NewlyExecuted,
        (_, None) => Change::Removed,
        (None, _) => Change::Added,
        _ => return None,
    };
    let (package, r#type, unit) = pair.latest.key();
    Some(UnitChange { package, r#type, unit, change, old, new, message: &pair.latest.message })
}

fn label_change<'a>(pair: &Pair<'a, Expectation>) -> Option<LabelChange<'a>> {
    let [old, new] = [pair.old, pair.new].map(|side| side.map(|it| &*it.label));
    let ((package, _, unit), case, description) = pair.latest.key();
    let line = pair.latest.line;
    (old != new).then_some(LabelChange { package, unit, case, description, line, old, new })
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
