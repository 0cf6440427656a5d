//! R code as the probe needs it: the names in it, and a call as text.

use std::collections::BTreeSet;
use std::fmt::Write;

use valpack_outline::{Content, MOST_TEXT};

use crate::object::Object;
use crate::{r, vector};

/// The symbols in some code.
#[derive(Default)]
pub struct Names {
    pub read: BTreeSet<Object>,
    /// Those of them that are outside the conditions of `if`, and so may be behind a result.
    pub used: BTreeSet<Object>,
    /// `x[1] <- 2` may change `x` in place, which no look at the variables would show.
    pub assigned: BTreeSet<Object>,
    pub has_block: bool,
}

#[derive(Clone, Copy, Default)]
struct Within {
    function: bool,
    condition: bool,
}

impl Names {
    pub fn of(code: Object) -> Self {
        let (mut names, mut todo) = (Self::default(), vec![(code, Within::default())]);
        while let Some((code, mut within)) = todo.pop() {
            if code.kind() == r::SYMBOL {
                names.read.insert(code);
                names.used.extend((!within.condition).then_some(code));
            } else if code.kind() == r::CALL {
                let head = code.first().name().unwrap_or_default();
                let is_assignment = matches!(&*head, "<-" | "=" | "<<-" | "for");
                if is_assignment && !within.function {
                    let inner = |it: &Object| (it.kind() == r::CALL).then(|| it.rest().first());
                    names.assigned.extend(std::iter::successors(Some(code), inner).last());
                }
                names.has_block |= head == "{";
                within.function |= head == "function";
                for (at, (_, part)) in code.cells().enumerate() {
                    let condition = within.condition || at == 1 && head == "if";
                    let is_only_written = at == 1 && is_assignment && part.kind() == r::SYMBOL;
                    todo.extend(
                        (!is_only_written).then_some((part, Within { condition, ..within })),
                    );
                }
            }
        }
        names
    }

    pub fn uses_any(&self, functions: &[String]) -> bool {
        self.used
            .iter()
            .filter_map(|it| it.name())
            .any(|name| functions.iter().any(|it| *it == name))
    }
}

/// `deparse()` would write out the data that a call can hold, and differs between versions of R.
pub fn as_text(code: Object) -> String {
    let mut text = String::new();
    write_code(code, &mut text, 0);
    text
}

fn write_code(code: Object, text: &mut String, depth: usize) {
    if text.len() > MOST_TEXT || depth > 100 {
        return;
    }
    match code.kind() {
        r::SYMBOL => text.extend(code.name()),
        r::CALL => write_call(code, text, depth + 1),
        r::NULL => text.push_str("NULL"),
        r::LOGICALS | r::INTEGERS | r::DOUBLES | r::STRINGS if code.length() == 1 => {
            let _ = match vector::content(code) {
                Content::Texts(texts) => write!(text, "{:?}", texts[0].as_deref().unwrap_or("NA")),
                other => other.numbers().map_or(Ok(()), |numbers| write!(text, "{}", numbers[0])),
            };
        }
        _ => text.push_str("<value>"),
    }
}

fn write_call(call: Object, text: &mut String, depth: usize) {
    let (head, arguments) = (call.first().name(), Vec::from_iter(call.rest().cells()));
    let is_operator = |name: &&str| name.starts_with(|c| "~+-*/^:<>=!&|%$@".contains(c));
    if let (Some(operator), [(_, left), (_, right)]) =
        (head.as_deref().filter(is_operator), &arguments[..])
    {
        write_code(*left, text, depth);
        text.extend([" ", operator, " "]);
        return write_code(*right, text, depth);
    }
    write_code(call.first(), text, depth);
    text.push('(');
    // The last part of a function's definition says where its source was.
    let count = if head.as_deref() == Some("function") { 2 } else { arguments.len() };
    for (at, (name, argument)) in arguments.iter().take(count).enumerate() {
        text.push_str(if at > 0 { ", " } else { "" });
        text.extend(name.iter().flat_map(|name| [name, " = "]));
        write_code(*argument, text, depth);
    }
    text.push(')');
}
