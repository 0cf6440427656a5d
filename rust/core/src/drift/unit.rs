//! Pairs the expressions of a unit by their code, and follows each change through its variables.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffTag, capture_diff_slices_by_key};
use valpack_outline::{Expression, Influence, Results};

use super::cause::cause_of;
use super::comparer::Rules;
use super::expression::{Outcome, compare_expression, excerpts, holds_now};
use super::noise::Noise;
use crate::model::{ChangeKind, EDITED, Excuse, Extent, Finding, SetAside, UnitDrift, UnitId};

/// What became of a variable when it was last assigned.
#[derive(Clone, PartialEq)]
enum Fate {
    /// It differs as a whole, and was bound to.
    Volatile(Excuse),
    /// Some times in it differ.
    Timed,
    Changed {
        kind: ChangeKind,
        cause: String,
    },
}

/// The places of the expressions, with `None` on the side that lacks one.
pub fn aligned(old: &[Expression], new: &[Expression]) -> Vec<[Option<usize>; 2]> {
    let mut pairs = Vec::new();
    for step in capture_diff_slices_by_key(Algorithm::Myers, old, new, |it| it.key) {
        match step.as_tag_tuple() {
            (DiffTag::Equal, old, new) => {
                pairs.extend(old.zip(new).map(|(a, b)| [Some(a), Some(b)]))
            }
            (_, old, new) => {
                pairs.extend(old.map(|at| [Some(at), None]).chain(new.map(|at| [None, Some(at)])))
            }
        }
    }
    pairs
}

/// The places, in the second results, of the expressions that give a finding.
pub fn differing_expressions(pair: [&Results; 2], tolerance: f64) -> HashSet<usize> {
    compare_placed(("", &HashSet::new()), &UnitId::Nothing, pair, tolerance).2
}

/// Marks the expressions that gave something else each of three times. Two would not do, since the
/// repeats go without the unit's predecessors, and a result may depend on those.
pub fn mark_random(results: &mut Results, [one, other]: [&Results; 2], tolerance: f64) {
    let [from_one, from_other] =
        [one, other].map(|repeat| differing_expressions([repeat, results], tolerance));
    let between = differing_expressions([one, other], tolerance);
    for places in aligned(&results.expressions, &other.expressions) {
        if let [Some(at), Some(again)] = places
            && from_one.contains(&at)
            && from_other.contains(&at)
            && between.contains(&again)
        {
            results.expressions[at].influence = Influence::Chance;
        }
    }
}

pub fn compare_unit(
    package: (&str, &HashSet<&str>),
    unit: &UnitId,
    pair: [&Results; 2],
    tolerance: f64,
) -> (UnitDrift, Extent) {
    let (drift, extent, _) = compare_placed(package, unit, pair, tolerance);
    (drift, extent)
}

fn compare_placed(
    (package, exports): (&str, &HashSet<&str>),
    unit: &UnitId,
    [old, new]: [&Results; 2],
    tolerance: f64,
) -> (UnitDrift, Extent, HashSet<usize>) {
    let mut places = HashSet::new();
    let noise = Noise::new([&old.circumstances, &new.circumstances]);
    let mut drift = UnitDrift { unit: unit.clone(), findings: Vec::new(), set_aside: Vec::new() };
    let (mut extent, mut fates) = (Extent { units: 1, ..Extent::default() }, HashMap::new());
    for [was, is] in aligned(&old.expressions, &new.expressions) {
        let pair = match [was.map(|at| &old.expressions[at]), is.map(|at| &new.expressions[at])] {
            [Some(was), Some(is)] => [was, is],
            [was, is] => {
                *if is.is_some() { &mut extent.only_new } else { &mut extent.only_old } += 1;
                let edited = Fate::Changed { kind: ChangeKind::Numbers, cause: EDITED.into() };
                fates.extend(
                    was.or(is)
                        .into_iter()
                        .flat_map(|it| it.assigned())
                        .map(|it| (it, edited.clone())),
                );
                continue;
            }
        };
        extent.paired += 1;
        let inherited =
            Vec::from_iter(pair[1].reads.iter().filter_map(|it| fates.get(it.as_str()).cloned()));
        let influence = pair[0].influence.max(pair[1].influence);
        let has_read_clock = influence >= Influence::Clock
            || holds_now(pair, &noise)
            || inherited.contains(&Fate::Timed);
        let rules = Rules { tolerance, noise: &noise, has_read_clock, minds_layout: true };
        let (mut found, variables) = compare_expression(pair, rules);
        let excuse = match influence {
            Influence::Machine => Some(Excuse::Machine),
            Influence::Chance => Some(Excuse::Random),
            _ => inherited
                .iter()
                .find_map(|fate| if let Fate::Volatile(why) = fate { Some(*why) } else { None }),
        };
        if let Some(excuse) = excuse {
            found.excuse_all(excuse);
        }

        let expression = pair[1].code.clone();
        let finding = found.gravest.map(|difference| {
            let earlier = inherited.iter().find_map(|fate| match fate {
                Fate::Changed { kind, cause } if *kind <= difference.kind => Some(cause.clone()),
                _ => None,
            });
            Finding {
                follows: earlier.is_some(),
                cause: earlier
                    .unwrap_or_else(|| cause_of(&difference, &expression, package, exports)),
                output: (pair[0].printed != pair[1].printed).then(|| excerpts(pair)),
                expression: expression.clone(),
                difference,
            }
        });
        pair[1].assigned().for_each(|name| drop(fates.remove(name)));
        for (name, outcome) in variables {
            let fate = match outcome {
                _ if excuse.is_some() => excuse.map(Fate::Volatile),
                Outcome::Changed => finding
                    .as_ref()
                    .map(|it| Fate::Changed { kind: it.difference.kind, cause: it.cause.clone() }),
                Outcome::IsAnotherTime => Some(Fate::Volatile(Excuse::Clock)),
                Outcome::HasOtherTimes => Some(Fate::Timed),
                Outcome::Negligible => None,
            };
            fates.extend(Some(name).zip(fate));
        }
        places.extend(is.filter(|_| finding.is_some()));
        drift.findings.extend(finding);
        drift.set_aside.extend(found.set_aside.map(|(why, difference)| SetAside {
            expression,
            why,
            difference,
        }));
    }
    (drift, extent, places)
}
