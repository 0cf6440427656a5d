//! Pairs the expressions of a unit by their code, and follows each change through its variables.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices_by_key};
use valpack_outline::{Content, Expression, Influence, Omission, Results, Step, Type, start_of};

use super::comparer::{Comparer, Rules, difference};
use super::noise::Noise;
use super::text::differing_stretch;
use super::tree::{Node, siblings};
use super::values::is_time;
use crate::model::{
    ChangeKind, Difference, EDITED, Excuse, Extent, Finding, NOT_KEPT, SetAside, UnitDrift, UnitId,
    paired,
};

const LINES_SHOWN: usize = 14;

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

/// How a variable differs.
enum Outcome {
    Changed,
    IsAnotherTime,
    HasOtherTimes,
    Negligible,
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

/// Marks the expressions that gave something else when the unit ran `again`.
pub fn mark_random(results: &mut Results, again: &Results, tolerance: f64) {
    let (drift, _) =
        compare_unit(("", &HashSet::new()), &UnitId::Nothing, [results, again], tolerance);
    let random = HashSet::<_>::from_iter(drift.findings.iter().map(|it| &it.expression));
    for one in results.expressions.iter_mut().filter(|it| random.contains(&it.code)) {
        one.influence = Influence::Chance;
    }
}

pub fn compare_unit(
    (package, exports): (&str, &HashSet<&str>),
    unit: &UnitId,
    [old, new]: [&Results; 2],
    tolerance: f64,
) -> (UnitDrift, Extent) {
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
        drift.findings.extend(finding);
        drift.set_aside.extend(found.set_aside.map(|(why, difference)| SetAside {
            expression,
            why,
            difference,
        }));
    }
    (drift, extent)
}

/// Also returns the variables that are not exactly the same.
fn compare_expression<'a>(
    pair: [&'a Expression; 2],
    rules: Rules<'a>,
) -> (Comparer<'a>, Vec<(&'a str, Outcome)>) {
    let (mut all, mut variables) = (Comparer::new(rules), Vec::new());
    let lacks = |omission| pair.iter().any(|it| it.omission == Some(omission));
    let roots =
        pair.map(|it| Vec::from_iter(siblings(&it.parts).filter(|_| !lacks(Omission::Secret))));
    let is_cut = roots.iter().flatten().any(|it| it.part().step == Step::Rest);
    for root in paired(&roots[0], &roots[1], |it| &it.part().step) {
        let (mut own, latest) = (Comparer::new(rules), *root.latest);
        own.values(
            [root.old, root.new].map(|it| it.copied()),
            name_of(latest, &pair[1].code),
            latest.scale(),
        );
        if is_cut && root.old.and(root.new).is_none() {
            own.excuse_all(Excuse::NotKept);
        }
        if let Step::Variable(name) = &latest.part().step
            && root.old != root.new
        {
            let is_whole =
                is_time(latest) || !matches!(latest.part().r#type, Type::List | Type::S4);
            variables.push((
                name.as_str(),
                match (&own.gravest, &own.set_aside) {
                    (Some(_), _) => Outcome::Changed,
                    (_, Some((Excuse::Clock, _))) if is_whole => Outcome::IsAnotherTime,
                    (_, Some((Excuse::Clock, _))) => Outcome::HasOtherTimes,
                    _ => Outcome::Negligible,
                },
            ));
        }
        all.take_in(own);
    }
    for found in all.gravest.iter_mut().chain(all.set_aside.iter_mut().map(|it| &mut it.1)) {
        let is_bare = found.place.is_empty() || found.place.starts_with([',', ' ']);
        found.place.insert_str(0, if is_bare { "value" } else { "" });
    }

    let mut of_text = Comparer::new(rules);
    if !lacks(Omission::Output) {
        of_text.texts(pair.map(|it| it.printed.as_str()), &|line| {
            format!("output, line {}", line + 1)
        });
    }
    of_text.texts(pair.map(|it| it.warnings.join("\n")).each_ref().map(String::as_str), &|_| {
        "warnings".into()
    });
    // A value has all the digits, and says where.
    of_text.gravest.take_if(|it| all.gravest.as_ref().is_some_and(|own| own.kind <= it.kind));
    all.take_in(of_text);
    if pair.iter().any(|it| it.omission.is_some()) {
        all.note(
            Some(Excuse::NotKept),
            difference(ChangeKind::Text, "value".into(), [NOT_KEPT; 2]),
        );
    }
    (all, variables)
}

/// Compiled code reads the clock unseen, but a value with the moment of its run gives it away.
fn holds_now(pair: [&Expression; 2], noise: &Noise) -> bool {
    [0, 1].into_iter().all(|side| {
        pair[side].parts.iter().any(|part| {
            matches!(&part.content, Content::Doubles(numbers) if numbers.iter().any(|&it| noise.is_during(side, it)))
        })
    })
}

/// Nothing, where the code makes it plain.
fn name_of<'a>(root: Node<'a>, code: &str) -> &'a str {
    let is_target = |name: &str| {
        code.strip_prefix(name).is_some_and(|rest| rest.starts_with([' ', '[', '$', '@']))
    };
    match &root.part().step {
        Step::Variable(name) if !is_target(name) => name,
        _ => "",
    }
}

fn excerpts(pair: [&Expression; 2]) -> [String; 2] {
    let (start, _) = differing_stretch(pair.map(|it| it.printed.as_str()));
    pair.map(|it| {
        let lines = it.printed.lines().skip(start.saturating_sub(2)).take(LINES_SHOWN);
        Vec::from_iter(lines.map(|line| start_of(line, 160))).join("\n")
    })
}

/// What a change has in common with others that are likely to have the same origin.
fn cause_of(found: &Difference, code: &str, package: &str, exports: &HashSet<&str>) -> String {
    static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w.]+\(").expect("it is valid"));
    static STEP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([$@][\w.]+|attr\(,"[^"]*"\))$"#).expect("it is valid"));
    let last_step = STEP.find(&found.place).map(|it| it.as_str());
    match (found.kind, last_step) {
        (ChangeKind::Structure, Some(step)) if found.old == "absent" => format!("{step} is new"),
        (ChangeKind::Structure, Some(step)) if found.new == "absent" => format!("{step} is gone"),
        (ChangeKind::Text, _) if found.place == "warnings" => format!("warnings in {package}"),
        (ChangeKind::Text, _) => format!("wording and layout in {package}"),
        _ => {
            let mut called = CALL.find_iter(code).map(|it| it.as_str().trim_end_matches('('));
            let own = called.find(|name| exports.contains(name));
            own.map_or_else(
                || format!("other code in {package}"),
                |name| format!("{package}::{name}()"),
            )
        }
    }
}
