//! Turns what was observed into a verdict. Everything here is a pure function.

mod cases;
mod cause;
mod hindrance;
mod ran_to_end;
#[cfg(test)]
mod tests;

use nix::sys::signal::Signal;

pub use self::hindrance::Hindrance;
use self::ran_to_end::reached_end;
use crate::model::{
    Case, Code, Content, Ending, Observation, Reason, SavedComparison, Status, Verdict,
};

/// The verdict of one attempt at a unit, and those of the tests in it. `absent` holds the absent
/// suggested packages.
pub fn attempt(code: &Code, absent: &[String], seen: &Observation) -> (Verdict, Vec<Case>) {
    if !seen.started {
        return (never_started(&seen.ending), Vec::new());
    }
    let own = of_code(code, absent, seen);
    let Some(cases) = &seen.account.cases else {
        return (without_framework(code, own), Vec::new());
    };
    let (cases, of_tests) = cases::judge(cases, absent, &seen.account.not_found_at_load);
    (with_framework(code, own, of_tests), cases)
}

fn of_code(code: &Code, absent: &[String], seen: &Observation) -> Verdict {
    let account = &seen.account;
    // R halts with status 1. After any other ending, an unseen error was one that the code caught.
    let halted_on = account.last_error.as_ref().filter(|_| seen.ending == Ending::Exited(1));
    // Code that demonstrates errors puts the option back, or has their text in its saved output.
    let is_demonstration = !account.handler_left_on || code.output_file.is_some();
    let is_excused =
        is_demonstration && matches!(seen.ending, Ending::Reported | Ending::Exited(0));
    let unexcused = account.handled_error.as_ref().filter(|_| !is_excused);
    match (&seen.ending, account.error.as_ref().or(unexcused).or(halted_on)) {
        (Ending::Reported | Ending::Exited(_), Some(error)) => {
            cause::of_error(error, absent, account)
        }
        (Ending::Reported, None) => reached_end(code, absent, seen),
        (Ending::Exited(0), None) if account.final_quit => reached_end(code, absent, seen),
        (Ending::Exited(0), None) => match among(&account.just_not_found, absent) {
            Some(packages) => cause::missing(&packages, "The code ended R."),
            None => cut_short(&seen.ending),
        },
        (ending, _) => cut_short(ending),
    }
}

fn without_framework(code: &Code, own: Verdict) -> Verdict {
    match own.status() == Status::Pass || own.reason == Reason::PackageUnused {
        true if code.driven => Verdict::new(Reason::Guard, "The driver leaves this file out."),
        true if code.only_defines => Verdict::new(
            Reason::NoAssertions,
            "The code only defines things, and nothing ran them.",
        ),
        _ => own,
    }
}

/// A recorded failure stands whatever else happened. Passed tests count if the code got to its end.
fn with_framework(code: &Code, own: Verdict, of_tests: Verdict) -> Verdict {
    let both = |reason| {
        Verdict::new(reason, format!("{}\n{}", of_tests.message, own.message))
            .for_lack_of(of_tests.absent.iter().chain(&own.absent))
    };
    let has_nothing_to_add = matches!(own.reason, Reason::Completed | Reason::PackageUnused);
    let besides = || (!has_nothing_to_add).then(|| Box::new(own.clone()));
    match (of_tests.status(), own.status()) {
        (Status::Fail, Status::Fail) if own.reason != Reason::Crash => {
            Verdict { besides: besides(), ..both(of_tests.reason) }
        }
        (Status::Fail, _) => Verdict { besides: besides(), ..of_tests },
        (_, Status::Fail | Status::Harness) => own,
        (_, _) if has_nothing_to_add => of_tests,
        // The guards of a driver that ran the file say nothing of the file.
        (_, _) if code.driven && own.reason != Reason::MissingSuggests => of_tests,
        (Status::Pass, _) => both(Reason::Partial),
        (_, Status::Skip) => own,
        (_, _) => of_tests,
    }
}

/// The verdict of a script whose process was then told to end. Some frameworks report only there.
pub fn with_exit(verdict: Verdict, exit: &Observation) -> Verdict {
    if exit.ending == Ending::Exited(0) {
        return verdict;
    }
    let end = if exit.started { cut_short(&exit.ending) } else { never_started(&exit.ending) };
    let error = exit.account.error.iter().map(|error| format!(" {}", cause::error_text(error)));
    let error = String::from_iter(error);
    let end =
        Verdict::new(end.reason, format!("After the last expression: {}{error}", end.message));
    match verdict.status() {
        Status::Pass | Status::Skip => end,
        // An exit status may only report the failure, but a crash is a problem of its own.
        Status::Fail if end.reason == Reason::Crash && verdict.besides.is_none() => {
            Verdict { besides: Some(Box::new(end)), ..verdict }
        }
        Status::Fail | Status::Harness => verdict,
    }
}

/// The verdict of a pass whose output was then compared with the package's saved output.
pub fn compared(pass: Verdict, found: &SavedComparison) -> Verdict {
    let SavedComparison { compared, unsaved, lines } = found;
    if lines.is_empty() {
        let note = match (compared, unsaved) {
            (0, _) => "The saved output has none of this code.".into(),
            (_, 0) => "The output matches the saved output.".into(),
            _ => format!(
                "The saved output has {compared} of its {} expressions, and their output matches.",
                compared + unsaved
            ),
        };
        return Verdict { message: format!("{} {note}", pass.message), ..pass };
    }
    let note = "The output (<) differs from the saved output (>):";
    let difference = valpack_outline::start_of(&lines.join("\n"), 4000);
    Verdict::new(Reason::OutputDiffers, format!("{} {note}\n{difference}", pass.message))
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
        Content::NoSuite { note } => (Reason::NoSuite, note),
        Content::NoFramework { framework, note } => {
            return Some(Verdict::new(Reason::MissingSuggests, note).for_lack_of([framework]));
        }
        Content::Broken { note } => (Reason::Error, note),
        Content::Killed { note } => (Reason::Killed, note),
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
            Verdict::new(Reason::Quit, "R ended with status 0 before the end of the code.")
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

/// The `candidates` that are absent suggested packages, if there are any.
fn among<'a>(candidates: &[String], absent: &'a [String]) -> Option<Vec<&'a str>> {
    let shared = absent.iter().filter(|name| candidates.contains(name));
    Some(shared.map(String::as_str).collect::<Vec<_>>()).filter(|names| !names.is_empty())
}
