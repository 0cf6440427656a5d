//! Drafts a log with a row for each deviation, and carries over what an earlier log says of it.

use std::collections::HashMap;

use super::acceptance::{Acceptance, State};
use super::deviation::{Deviation, gist};
use super::log::{ANY_PACKAGE, Log, LogEntry, PREVIOUSLY, TextTable};

const CARRIED_OVER: &str = "accepted";

pub fn draft(deviations: &[Deviation], log: &Log, acceptance: &Acceptance) -> TextTable {
    let ruled = || log.entries.iter().zip(&acceptance.rulings);
    let (mut by_problem, mut by_place) = (HashMap::new(), HashMap::new());
    for it @ (entry, ruling) in ruled().rev() {
        if matches!(ruling.state, State::Lapsed | State::Unsigned) {
            by_problem.insert((entry.place.key(), gist(&entry.problem)), it);
        }
        if ruling.state == State::Lapsed {
            by_place.insert(entry.place.key(), it);
        }
    }

    // The gaps that such an entry accepts get no rows of their own.
    let for_all = ruled().filter(|(entry, ruling)| {
        entry.place.package == ANY_PACKAGE && ruling.state == State::Used
    });
    let mut rows = Vec::from_iter(for_all.map(|(entry, _)| (entry.clone(), CARRIED_OVER.into())));
    for (deviation, accepted_by) in deviations.iter().zip(&acceptance.accepted_by) {
        let (new, place) = (deviation.entry(), &deviation.place);
        let earlier = || {
            let same = by_problem.get(&(place.key(), gist(&new.problem)));
            same.or_else(|| by_place.get(&place.key())).or_else(|| by_place.get(&place.unit_key()))
        };
        rows.push(match accepted_by.map(|at| &log.entries[at]) {
            Some(old) if old.place.package == ANY_PACKAGE => continue,
            Some(old) => (filled_in(new, old), CARRIED_OVER.into()),
            None => match earlier() {
                None => (new, String::new()),
                Some((old, ruling)) if ruling.state == State::Unsigned => {
                    (filled_in(new, old), String::new())
                }
                Some((old, ruling)) => {
                    let (why, LogEntry { by, justification, .. }) = (ruling.note.as_deref(), old);
                    let mark =
                        format!("lapsed: {} {by} wrote: {justification}", why.unwrap_or_default());
                    (LogEntry { id: old.id.clone(), further: old.further.clone(), ..new }, mark)
                }
            },
        });
    }

    let mut table = log.table_of(rows.iter().map(|(entry, _)| entry));
    if !log.entries.is_empty() {
        let marks = rows.into_iter().map(|(_, mark)| mark);
        table.insert_column(table.columns.len(), PREVIOUSLY, marks);
    }
    table
}

fn filled_in(LogEntry { place, problem, remedy, .. }: LogEntry, old: &LogEntry) -> LogEntry {
    LogEntry { place, problem, remedy, ..old.clone() }
}
