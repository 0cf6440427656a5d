//! Judges code that ran to its end: by whether it used its package, and by what it left unrun.

use super::{among, cause};
use crate::model::{Account, Code, Motive, Observation, Reason, Verdict};

pub fn reached_end(code: &Code, absent: &[String], seen: &Observation) -> Verdict {
    let account = &seen.account;
    let Guarding { mut unrun, asked_for, has_let_through } = guarding(code, account);
    let is_guarded = !unrun.is_empty();
    let lacking = among(&asked_for, absent).filter(|_| is_guarded);
    let withheld_chunks =
        account.chunks.filter(|it| it.withheld > 0).map(|_| "chunks with eval = FALSE");
    let withheld = code.withheld.as_deref().or(withheld_chunks);
    unrun.extend(withheld.map(|place| format!("there is code inside {place}")));
    let why = unrun.join("; ");

    let has_passed_assertion = account.cases.iter().flatten().any(|case| case.passed > 0);
    let has_used_package = match &account.reach {
        // `if (has_feature())` uses the package only to learn that the real use cannot happen.
        Some(reach) => {
            let of_file = seen.file_read.iter().map(|&(motive, _)| motive == Motive::Asking);
            let mut uses = reach.hits.iter().map(|hit| hit.is_asking).chain(of_file);
            uses.any(|is_asking| !is_asking || !is_guarded)
        }
        // Nothing was watched, so any work counts.
        None => code.has_unguarded_code || has_let_through || unrun.is_empty(),
    };
    let has_chunks = account.chunks.is_none_or(|it| it.ran > 0);
    if has_passed_assertion || has_used_package && has_chunks {
        return match lacking {
            _ if unrun.is_empty() => Verdict::new(Reason::Completed, "Ran to its end."),
            None => Verdict::new(Reason::Partial, format!("Part of it did not run: {why}.")),
            Some(packages) => {
                let note = cause::missing(&packages, "").message;
                Verdict::new(Reason::Partial, format!("Part of it did not run: {why}. {note}"))
                    .for_lack_of(packages)
            }
        };
    }

    let unused = "It ran to its end, and used nothing of the package.";
    let message = if unrun.is_empty() {
        unused.into()
    } else {
        format!("Nothing ran that uses the package: {why}.")
    };
    match lacking {
        Some(packages) => cause::missing(&packages, &message),
        None if is_guarded => Verdict::new(Reason::Guard, message),
        None if withheld.is_some() => Verdict::new(Reason::Dontrun, message),
        None if !has_chunks => Verdict::new(Reason::NoCode, "The vignette has no R code."),
        None => Verdict::new(Reason::PackageUnused, message),
    }
}

/// What a unit's guards did.
struct Guarding {
    /// Why parts of it did not run.
    unrun: Vec<String>,
    /// The packages that it looked for in vain, or that such a guard names.
    asked_for: Vec<String>,
    has_let_through: bool,
}

fn guarding(code: &Code, account: &Account) -> Guarding {
    let (mut missed, mut has_let_through) = (Vec::new(), false);
    for guard in &code.guards {
        let was_true = account.true_guards.contains(&guard.id);
        let was_false = account.false_guards.contains(&guard.id);
        let misses = if was_true { guard.misses_when_true } else { guard.misses_when_false };
        if was_true != was_false && misses {
            missed.push((&guard.condition, was_true, &guard.packages));
        } else {
            has_let_through |= was_true || was_false;
        }
    }
    missed.extend(
        account.unwatched_guards.iter().map(|it| (&it.condition, it.outcome, &it.packages)),
    );

    let mut unrun = Vec::new();
    let mut asked_for = account.not_found.clone();
    for (condition, outcome, packages) in missed {
        let why = format!("`{condition}` was {outcome}");
        if !unrun.contains(&why) {
            unrun.push(why);
        }
        asked_for.extend_from_slice(packages);
    }
    if let Some(error) = &account.handled_error {
        unrun.push(format!("its own error option passed over \"{}\"", cause::error_text(error)));
    }
    Guarding { unrun, asked_for, has_let_through }
}
