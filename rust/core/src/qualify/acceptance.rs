//! Which entry of a log accepts which deviation.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::deviation::{Deviation, Place, PlaceKey, Problem, gist};
use super::gap::Gap;
use super::log::{ANY_PACKAGE, Log, LogEntry};
use crate::model::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Used,
    /// It was for another version, or for another problem in the same place.
    Lapsed,
    Unused,
    /// It lacks `justification` or `by`.
    Unsigned,
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Used => "used",
            Self::Lapsed => "lapsed",
            Self::Unused => "unused",
            Self::Unsigned => "unsigned",
        }
    }
}

/// What became of an entry, and why.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub state: State,
    pub note: Option<String>,
}

pub struct Acceptance {
    /// For each entry.
    pub rulings: Vec<Ruling>,
    /// For each deviation, the place in the log of the entry that accepts it.
    pub accepted_by: Vec<Option<usize>>,
}

pub type Versions = BTreeMap<String, String>;

impl Acceptance {
    pub fn of(log: &Log, deviations: &[Deviation], versions: &Versions) -> Self {
        let mut accepted_by = vec![None; deviations.len()];
        let mut rulings = vec![Ruling { state: State::Unsigned, note: None }; log.entries.len()];
        let mut signed =
            Vec::from_iter(log.entries.iter().enumerate().filter(|it| it.1.is_signed()));
        if signed.is_empty() {
            return Self { rulings, accepted_by };
        }
        // An entry for one package says more than one for all.
        signed.sort_by_key(|(_, entry)| entry.place.package == ANY_PACKAGE);

        let mut index = Index::of(deviations, versions);
        for (at, entry) in signed {
            rulings[at] = match index.named_by(entry) {
                Err(ruling) => ruling,
                Ok(mut named) => {
                    named.retain(|&one| accepted_by[one].is_none());
                    named.iter().for_each(|&one| accepted_by[one] = Some(at));
                    match named[..] {
                        [] => unused("Another entry accepts this."),
                        _ => Ruling { state: State::Used, note: None },
                    }
                }
            };
        }
        Self { rulings, accepted_by }
    }
}

fn unused(note: &str) -> Ruling {
    Ruling { state: State::Unused, note: Some(note.into()) }
}

fn lapsed(note: &str) -> Ruling {
    Ruling { state: State::Lapsed, note: Some(note.into()) }
}

/// Places in the list of deviations, or else why an entry accepts nothing.
type Named = Result<Vec<usize>, Ruling>;

struct Index<'a> {
    deviations: &'a [Deviation],
    versions: &'a Versions,
    by_problem: HashMap<(PlaceKey<'a>, String), usize>,
    by_place: HashMap<PlaceKey<'a>, Vec<usize>>,
    by_gap: HashMap<(String, Option<Kind>), Vec<usize>>,
    failed_with_cases: HashSet<PlaceKey<'a>>,
}

impl<'a> Index<'a> {
    fn of(deviations: &'a [Deviation], versions: &'a Versions) -> Self {
        let (by_problem, by_place, by_gap, failed_with_cases) = Default::default();
        let mut index =
            Self { deviations, versions, by_problem, by_place, by_gap, failed_with_cases };
        for (at, one @ Deviation { place, problem }) in deviations.iter().enumerate() {
            index.by_problem.insert((place.key(), gist(&one.text())), at);
            index.by_place.entry(place.key()).or_default().push(at);
            match problem {
                Problem::Failure { unit_has_cases: true, .. } => {
                    index.failed_with_cases.insert(place.unit_key());
                }
                Problem::Gap(gap) if gap.is_acceptable() => {
                    for kind in [None].into_iter().chain(place.r#type.map(Some)) {
                        index.by_gap.entry((gap.name().into(), kind)).or_default().push(at);
                    }
                }
                _ => {}
            }
        }
        index
    }

    fn named_by(&mut self, entry: &'a LogEntry) -> Named {
        let place = &entry.place;
        if place.package == ANY_PACKAGE {
            return self.of_one_kind(entry);
        }
        self.check_version(place)?;
        let at = if entry.problem.is_empty() {
            self.by_place_alone(place)?
        } else {
            let same = self.by_problem.get(&(place.key(), gist(&entry.problem)));
            *same.ok_or_else(|| self.why_not_found(place))?
        };
        match self.deviations[at].gap().is_none_or(Gap::is_acceptable) {
            true => Ok(vec![at]),
            false => Err(unused("No entry can accept this.")),
        }
    }

    fn check_version(&self, Place { package, version, .. }: &Place) -> Result<(), Ruling> {
        match self.versions.get(package) {
            Some(installed) if installed.replace('-', ".") != version.replace('-', ".") => {
                let is_rounded = installed.trim_end_matches('0') == version;
                let hint = if is_rounded { " Did a spreadsheet drop its last zero?" } else { "" };
                Err(lapsed(&format!("The installed version is {installed}.{hint}")))
            }
            _ => Ok(()),
        }
    }

    /// An entry need not state the problem where the place leaves no doubt.
    fn by_place_alone(&self, place: &'a Place) -> Result<usize, Ruling> {
        if place.case.is_empty() && self.failed_with_cases.contains(&place.key()) {
            return Err(lapsed(
                "The unit has cases, and the entry names none. Draft the log again.",
            ));
        }
        let is_plain = |at: usize| {
            self.deviations[at].gap().is_none_or(|gap| place.unit == format!("({})", gap.name()))
        };
        match self.by_place.get(&place.key()).map(Vec::as_slice) {
            Some(&[only]) if is_plain(only) => Ok(only),
            Some(_) => Err(lapsed("The entry does not state the problem. Draft the log again.")),
            None => Err(self.why_not_found(place)),
        }
    }

    fn why_not_found(&self, place: &'a Place) -> Ruling {
        if self.by_place.contains_key(&place.key()) {
            lapsed("The problem is another one now.")
        } else if self.versions.contains_key(&place.package) {
            unused("The record has no such failure or gap.")
        } else {
            unused("The record has no such package.")
        }
    }

    /// The kind of gap is in `unit`, in brackets, or else at the start of `problem`.
    fn of_one_kind(&mut self, LogEntry { place, problem, .. }: &LogEntry) -> Named {
        let name = match place.unit.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            Some(name) => name,
            None if ["", "*"].contains(&&*place.unit) => {
                problem.split(':').next().unwrap_or_default()
            }
            None => return Err(unused("`*` accepts no single unit, and never a failure.")),
        };
        // Emptying the list keeps many such entries from each going through it.
        let gaps = self.by_gap.get_mut(&(name.trim().to_lowercase(), place.r#type));
        gaps.map(std::mem::take)
            .ok_or_else(|| unused("The record has no gap of this kind that an entry can accept."))
    }
}
