//! Turns what was observed into a verdict. Everything here is a pure function.

mod cause;
#[cfg(test)]
mod tests;

use nix::sys::signal::Signal;

use crate::listing::{Code, Content, Guard};
use crate::observation::{Account, Ending, Observation};
use crate::verdict::{Reason, Status, Verdict};

/// The verdict of one attempt at a unit. `absent` holds the absent suggested packages.
pub fn attempt(code: &Code, absent: &[String], seen: &Observation) -> Verdict {
    let account = &seen.account;
    if !seen.started {
        return never_started(&seen.ending);
    }
    // R halts with status 1. After any other ending, an unseen error was one that the code caught.
    let halted_on = account.last_error.as_ref().filter(|_| seen.ending == Ending::Exited(1));
    match (&seen.ending, account.error.as_ref().or(halted_on)) {
        (Ending::Reported | Ending::Exited(_), Some(error)) => {
            cause::of_error(error, &code.requires, absent, account)
        }
        (Ending::Reported, None) => reached_end(code, absent, account),
        (Ending::Exited(0), None) if account.final_quit => reached_end(code, absent, account),
        (Ending::Exited(0), None) => match among(&account.just_not_found, absent) {
            Some(packages) => cause::missing(&packages, "The code ended R."),
            None => cut_short(&seen.ending),
        },
        (ending, _) => cut_short(ending),
    }
}

/// The verdict on a process that did not get the package attached.
pub fn failed_attach(seen: &Observation) -> Verdict {
    if !seen.started {
        return never_started(&seen.ending);
    }
    let verdict = match (&seen.ending, &seen.account.error) {
        (Ending::Reported, Some(error)) => Verdict::new(Reason::Error, cause::error_text(error)),
        (ending, _) => cut_short(ending),
    };
    if verdict.reason == Reason::Quit {
        Verdict::new(Reason::LoadError, "Attaching the package ended R with status 0.")
    } else if verdict.status() == Status::Fail {
        Verdict::new(Reason::LoadError, verdict.message)
    } else {
        verdict
    }
}

/// The verdict of a unit that has no code to run.
pub fn without_running(content: &Content) -> Option<Verdict> {
    let (reason, note) = match content {
        Content::Code(_) => return None,
        Content::Empty { note } => (Reason::NoCode, note),
        Content::Withheld { note } => (Reason::Dontrun, note),
        Content::Broken { note } => (Reason::Error, note),
    };
    Some(Verdict::new(reason, note))
}

/// The process ended in valpack's own code, so whatever happened says nothing of the package.
pub fn never_started(ending: &Ending) -> Verdict {
    let verdict = cut_short(ending);
    match ending {
        Ending::TimedOut(_) | Ending::Trouble(_) => verdict,
        _ if verdict.reason == Reason::Killed => verdict,
        _ => Verdict::new(
            Reason::Internal,
            format!("valpack's worker stopped before it ran the code. {}", verdict.message),
        ),
    }
}

fn cut_short(ending: &Ending) -> Verdict {
    match ending {
        Ending::Exited(0) => {
            Verdict::new(Reason::Quit, "R ended with status 0 before the last expression.")
        }
        Ending::Exited(status) => {
            Verdict::new(Reason::ExitStatus, format!("R ended with status {status}."))
        }
        Ending::Signalled(number) => signalled(*number),
        Ending::TimedOut(limit) => {
            Verdict::new(Reason::Timeout, format!("Timed out: still running when {limit} ran out."))
        }
        Ending::Trouble(what) => {
            Verdict::new(Reason::Internal, format!("valpack itself failed: {what}"))
        }
        Ending::Reported => Verdict::new(Reason::Internal, "The worker reported out of turn."),
    }
}

fn signalled(number: i32) -> Verdict {
    use Signal::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    let signal = Signal::try_from(number).ok();
    let name = signal.map_or_else(|| format!("signal {number}"), |signal| signal.to_string());
    if matches!(signal, Some(SIGSEGV | SIGABRT | SIGBUS | SIGILL | SIGFPE)) {
        Verdict::new(Reason::Crash, format!("R crashed with {name}."))
    } else {
        Verdict::new(Reason::Killed, format!("R was ended by {name}, which valpack did not send."))
    }
}

/// The code ran to its end. That is a pass only if the guards let some work through.
fn reached_end(code: &Code, absent: &[String], account: &Account) -> Verdict {
    let mut worked = code.works;
    let mut unrun = Vec::new();
    for guard in &code.guards {
        let was_true = account.true_guards.contains(&guard.id);
        let was_false = account.false_guards.contains(&guard.id);
        worked |= was_true && guard.when_true.works || was_false && guard.when_false.works;
        if was_false && !was_true && guard.when_true.missed {
            unrun.push(format!("`{}` was false", guard.condition));
        } else if was_true && !was_false && guard.when_false.missed {
            unrun.push(format!("`{}` was true", guard.condition));
        }
    }
    let holds_work = |guard: &Guard| guard.when_true.works || guard.when_false.works;
    if !worked && unrun.is_empty() && code.guards.iter().any(holds_work) {
        unrun.push("no guard let any code through".into());
    }
    unrun.dedup();
    let guarded = !unrun.is_empty();
    let missing = among(&account.not_found, absent).filter(|_| guarded);
    unrun.extend(code.withheld.iter().map(|place| format!("there is code inside {place}")));
    if unrun.is_empty() {
        return Verdict::new(Reason::Completed, "Ran to its end.");
    }

    let why = unrun.join("; ");
    match (worked, missing) {
        (true, None) => Verdict::new(Reason::Partial, format!("Part of it did not run: {why}.")),
        (true, Some(packages)) => {
            let note = cause::missing(&packages, "").message;
            Verdict::new(Reason::Partial, format!("Part of it did not run: {why}. {note}"))
        }
        (false, Some(packages)) => cause::missing(&packages, &format!("Nothing ran: {why}.")),
        (false, None) => {
            let reason = if guarded { Reason::Guard } else { Reason::Dontrun };
            Verdict::new(reason, format!("Nothing ran: {why}."))
        }
    }
}

/// The `candidates` that are absent suggested packages, if there are any.
fn among<'a>(candidates: &[String], absent: &'a [String]) -> Option<Vec<&'a str>> {
    let shared = absent.iter().filter(|name| candidates.contains(name));
    Some(shared.map(String::as_str).collect::<Vec<_>>()).filter(|names| !names.is_empty())
}
