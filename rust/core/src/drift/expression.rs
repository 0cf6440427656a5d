//! Compares all the results of one expression: its values, its output and its warnings.

use valpack_outline::{Content, Expression, Omission, Step, Type, start_of};

use super::comparer::{Comparer, Rules, difference};
use super::noise::Noise;
use super::text::differing_stretch;
use super::tree::{Node, siblings};
use super::values::is_time;
use crate::model::{ChangeKind, Excuse, NOT_KEPT, paired};

const LINES_SHOWN: usize = 14;

/// How a variable differs.
pub enum Outcome {
    Changed,
    IsAnotherTime,
    HasOtherTimes,
    Negligible,
}

/// Also returns the variables that are not exactly the same.
pub fn compare_expression<'a>(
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
pub fn holds_now(pair: [&Expression; 2], noise: &Noise) -> bool {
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

pub fn excerpts(pair: [&Expression; 2]) -> [String; 2] {
    let (start, _) = differing_stretch(pair.map(|it| it.printed.as_str()));
    pair.map(|it| {
        let lines = it.printed.lines().skip(start.saturating_sub(2)).take(LINES_SHOWN);
        Vec::from_iter(lines.map(|line| start_of(line, 160))).join("\n")
    })
}
