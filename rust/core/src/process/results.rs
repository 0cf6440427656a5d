//! Puts a unit's results together, from what the probe saved and what R printed.

use std::collections::HashSet;
use std::fs;

use valpack_outline::{
    Capture, Circumstances, Content, Expression, Omission, Results, Step, digest, start_of,
};

use super::output::without_markers;
use super::{Answer, Child, Secrets};
use crate::host;
use crate::store::limits;

/// Further output is kept as a digest. These count lines, since the length of a path or a time must
/// not move the cut.
const LINES_OF_EXPRESSION: usize = 1000;
const LINES_OF_UNIT: usize = 10_000;
const LONGEST_LINE: usize = 2000;

/// `None` if the worker has saved none.
pub fn collect_results(
    child: &Child,
    answer: &mut Answer,
    users: &[String],
    secrets: &Secrets,
) -> Option<Results> {
    let file = child.home.path.join("results");
    let bytes = limits::RESULTS.read(&file).ok()?;
    fs::remove_file(file).ok()?;
    let Capture { mut results, script, greetings } = postcard::from_bytes(&bytes).ok()?;
    let Circumstances { names, started, elapsed, .. } = &mut results.circumstances;
    (*started, *elapsed) = (answer.started, host::seconds(answer.elapsed));
    names.extend(users.iter().map(|user| ("user".into(), user.clone())));
    names.push(("host".into(), host::name()));
    names.iter_mut().for_each(|(_, name)| secrets.mask(name));

    if let Some(script) = script.as_deref().map(without_markers) {
        let (code, mut pieces) = (HashSet::from_iter(script.lines()), answer.pieces.drain(..));
        for one in &mut results.expressions {
            match pieces.next().flatten() {
                Some(piece) => one.printed = without_echo(&piece, &code).into(),
                None => one.omission = one.omission.or(Some(Omission::Output)),
            }
        }
    }
    let (mut lines_left, greetings) =
        (LINES_OF_UNIT, Vec::from_iter(greetings.iter().filter(|it| !it.trim().is_empty())));
    withhold_secret_values(&mut results.expressions);
    for one in &mut results.expressions {
        for greeting in &greetings {
            if let Some(at) = one.printed.find(*greeting) {
                one.printed.replace_range(at..at + greeting.len(), "");
            }
        }
        texts_in(one).for_each(|text| secrets.mask(text));
        one.printed = shortened(&one.printed, &mut lines_left);
    }
    Some(results)
}

/// R echoes each line as it reads it, so all of an expression's come before its output.
fn without_echo<'a>(piece: &'a str, code: &HashSet<&str>) -> &'a str {
    let is_echo = |line: &&str| {
        let prompt = line.find(['>', '+']).filter(|&at| at < 4);
        let rest = prompt.and_then(|at| line[at + 1..].trim_end_matches('\n').strip_prefix(' '));
        rest.is_some_and(|rest| rest.is_empty() || code.contains(rest))
    };
    &piece[piece.split_inclusive('\n').take_while(is_echo).map(str::len).sum()..]
}

/// A value can hold a secret in a form that no mask would match, such as Base64.
fn withhold_secret_values(expressions: &mut [Expression]) {
    let mut secret = HashSet::new();
    for one in expressions {
        if one.omission == Some(Omission::Secret) || one.reads.iter().any(|it| secret.contains(it))
        {
            secret.extend(one.assigned().map(String::from));
            (one.parts, one.omission) = (Vec::new(), Some(Omission::Secret));
        }
    }
}

fn texts_in(expression: &mut Expression) -> impl Iterator<Item = &mut String> {
    let Expression { code, printed, warnings, parts, reads, .. } = expression;
    let in_parts = parts.iter_mut().flat_map(|part| {
        let name = match &mut part.step {
            Step::Variable(name) | Step::Named(name) | Step::Attribute(name) => Some(name),
            Step::Visible | Step::Rest | Step::Element => None,
        };
        let (texts, start) = match &mut part.content {
            Content::Texts(texts) => (&mut texts[..], None),
            Content::LongText { start, .. } => (&mut [][..], Some(start)),
            _ => (&mut [][..], None),
        };
        texts.iter_mut().flatten().chain(start).chain(name)
    });
    [code, printed].into_iter().chain(warnings).chain(reads).chain(in_parts)
}

fn shortened(printed: &str, lines_left: &mut usize) -> String {
    let with_digest = |start: &str, text: &str| {
        format!("{start}[and more, with the digest x{:x}]\n", digest(text.as_bytes()))
    };
    let (mut kept, mut done) = (String::new(), 0);
    for line in printed.split_inclusive('\n').take(LINES_OF_EXPRESSION.min(*lines_left)) {
        match line.len() {
            ..=LONGEST_LINE => kept.push_str(line),
            _ => kept += &with_digest(&start_of(line, LONGEST_LINE), line),
        }
        (done, *lines_left) = (done + line.len(), *lines_left - 1);
    }
    if done < printed.len() { with_digest(&kept, &printed[done..]) } else { kept }
}
