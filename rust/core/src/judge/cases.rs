//! Judges the tests inside a file by their framework's results, and the file by its tests.

use super::{among, cause};
use crate::model::{Case, Expectation, Problem, ProblemKind, Reason, SeenCase, Status, Verdict};

/// A file's message quotes this many of its problems.
const QUOTED: usize = 3;

const QUOTES_ERROR: [&str; 3] =
    ["there is no package called", "threw an error", "unexpected error"];

/// The verdicts of the tests, and that of their file.
pub fn judge(seen: &[SeenCase], absent: &[String], at_load: &[String]) -> (Vec<Case>, Verdict) {
    let (mut cases, mut in_file) = (Vec::new(), Vec::new());
    for SeenCase { name, line, elapsed, passed, problems, not_found, expectation } in seen {
        let looked_up = [not_found, at_load].concat();
        let problems: Vec<_> =
            problems.iter().map(|one| problem(one, absent, &looked_up)).collect();
        let count = |status| problems.iter().filter(|one| one.status() == status).count() as u32;
        let place = line.map(|line| format!(" (line {line})")).unwrap_or_default();
        let placed = |one: &Verdict| Verdict {
            message: format!("'{name}'{place}: {}", one.message),
            ..one.clone()
        };
        in_file.extend(problems.iter().map(placed));
        let (failed, skipped) = (count(Status::Fail), count(Status::Skip));
        let mut verdict = combine(*passed, problems);
        if let Some(digits) = expectation.as_ref().and_then(|it| it.digits) {
            verdict.message += &format!(" Digits that agree: {digits}.");
        }
        cases.push(Case {
            name: name.clone(),
            line: *line,
            elapsed: *elapsed,
            passed: *passed,
            failed,
            skipped,
            expectation: expectation.clone().map(|seen| labelled(seen, verdict.status())),
            verdict,
        });
    }
    (cases, combine(seen.iter().map(|case| case.passed).sum(), in_file))
}

/// An expectation that could not be checked counts neither under its label nor as a failure.
fn labelled(seen: Expectation, status: Status) -> Expectation {
    if status == Status::Skip { Expectation { label: "skip".into(), ..seen } } else { seen }
}

fn problem(problem: &Problem, absent: &[String], looked_up: &[String]) -> Verdict {
    let Problem { kind, error } = problem;
    let text = error.message.as_str();
    // A failed assertion is excused only if it quotes an error, as expect_error() does.
    let may_lack =
        *kind == ProblemKind::Error || QUOTES_ERROR.iter().any(|words| text.contains(words));
    let lacking = match kind {
        ProblemKind::Skip => among(&cause::named_in(text, looked_up), absent),
        _ if may_lack => cause::lacking(error, looked_up, absent),
        _ => None,
    };
    match (lacking, kind) {
        (Some(packages), _) => cause::missing(&packages, text),
        (None, ProblemKind::Skip) => Verdict::new(Reason::Guard, text),
        (None, ProblemKind::Unchecked) => Verdict::new(Reason::NoAssertions, text),
        (None, ProblemKind::Error) if cause::is_network(error) => {
            Verdict::new(Reason::Network, text)
        }
        (None, ProblemKind::Error | ProblemKind::Failure) => Verdict::new(Reason::Assertion, text),
    }
}

/// Any failure fails the whole. Otherwise it takes one passed assertion to make a pass.
fn combine(passed: u32, parts: Vec<Verdict>) -> Verdict {
    let (failures, mut skips): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| part.status() == Status::Fail);
    // Those that name an absent package come first, since installing it is the remedy.
    skips
        .sort_by_key(|skip| (skip.reason != Reason::MissingSuggests, skip.reason != Reason::Guard));
    let count = format!("{passed} assertion{} passed.", if passed == 1 { "" } else { "s" });

    if !failures.is_empty() {
        let only_network = failures.iter().all(|failure| failure.reason == Reason::Network);
        Verdict::new(
            if only_network { Reason::Network } else { Reason::Assertion },
            quoted(&failures),
        )
    } else if let Some(first) = skips.first() {
        let verdict = match passed {
            0 => Verdict::new(first.reason, quoted(&skips)),
            _ => Verdict::new(Reason::Partial, format!("{count} Skipped: {}", quoted(&skips))),
        };
        verdict.for_lack_of(skips.iter().flat_map(|skip| &skip.absent))
    } else if passed > 0 {
        Verdict::new(Reason::Completed, count)
    } else {
        Verdict::new(Reason::NoAssertions, "The framework counted no assertion.")
    }
}

fn quoted(parts: &[Verdict]) -> String {
    let mut lines: Vec<_> = parts.iter().take(QUOTED).map(|part| part.message.clone()).collect();
    lines.dedup();
    if parts.len() > QUOTED {
        lines.push(format!("... and {} more.", parts.len() - QUOTED));
    }
    lines.join("\n")
}
