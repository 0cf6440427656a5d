//! Reads a session as R echoes it, with each piece of code followed by its output.

use valpack_outline::{Expression, Influence, Results};

/// A log is all that a record of format 1 has, so here the code has to tell what was read.
const READERS: [&str; 7] =
    ["system.time(", "proc.time(", "Sys.time(", "Sys.Date(", "date(", "Sys.getenv(", "gc("];

pub fn results_in_log(log: &str) -> Results {
    let mut expressions = expressions_in(log.lines());
    for one in &mut expressions {
        let is_named = |reader: &&str| {
            let starts_name = |at: usize| {
                !one.code[..at].ends_with(|it: char| it.is_alphanumeric() || "._".contains(it))
            };
            one.code.match_indices(reader).any(|(at, _)| starts_name(at))
        };
        one.influence =
            if READERS.iter().any(is_named) { Influence::Machine } else { Influence::None };
    }
    Results { expressions, ..Results::default() }
}

/// What comes before the first prompt is R's banner.
pub fn expressions_in<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Expression> {
    let is_prompt = |line: &&str| line.starts_with("> ") || *line == ">";
    let (mut lines, mut expressions) =
        (lines.skip_while(|it| !is_prompt(it)).peekable(), Vec::new());
    while let Some(first) = lines.next() {
        let more = std::iter::from_fn(|| lines.next_if(|it| it.starts_with("+ ") || *it == "+"));
        let code = [first].into_iter().chain(more).map(|line| line[1..].trim());
        let code = code.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        let code = Vec::from_iter(code).join(" ");
        let printed = std::iter::from_fn(|| lines.next_if(|it| !is_prompt(it)));
        let printed = String::from_iter(printed.flat_map(|line| [line, "\n"]));
        if !code.is_empty() || !printed.trim().is_empty() {
            expressions.push(Expression { printed, ..Expression::of_code(&code) });
        }
    }
    expressions
}
