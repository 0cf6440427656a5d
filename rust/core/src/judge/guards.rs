//! Judges code that ran to its end by what its guards let through.

use super::{among, cause};
use crate::model::{Account, Code, Guard, Reason, Verdict};

pub fn reached_end(code: &Code, absent: &[String], account: &Account) -> Verdict {
    let mut worked = code.works;
    let (mut unrun, mut asked_for) = (Vec::new(), account.not_found.clone());
    for guard in &code.guards {
        let was_true = account.true_guards.contains(&guard.id);
        let was_false = account.false_guards.contains(&guard.id);
        worked |= was_true && guard.when_true.works || was_false && guard.when_false.works;
        let missed = if was_true { guard.when_false.missed } else { guard.when_true.missed };
        if was_true != was_false && missed {
            unrun.push(format!("`{}` was {was_true}", guard.condition));
            asked_for.extend_from_slice(&guard.packages);
        }
    }
    if let Some(error) = &account.handled_error {
        unrun.push(format!("its own error option passed over \"{}\"", cause::error_text(error)));
    }
    let holds_work = |guard: &Guard| guard.when_true.works || guard.when_false.works;
    if !worked && unrun.is_empty() && code.guards.iter().any(holds_work) {
        unrun.push("no guard let any code through".into());
    }
    unrun.dedup();
    let guarded = !unrun.is_empty();
    let missing = among(&asked_for, absent).filter(|_| guarded);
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
                .for_lack_of(packages)
        }
        (false, Some(packages)) => cause::missing(&packages, &format!("Nothing ran: {why}.")),
        (false, None) => {
            let reason = if guarded { Reason::Guard } else { Reason::Dontrun };
            Verdict::new(reason, format!("Nothing ran: {why}."))
        }
    }
}
