//! Each failure and gap, with its remedy or its justification.

use super::{Subject, headed, joined, sentences, word};
use crate::document::{Block, Style, Text};
use crate::model::Status;
use crate::qualify::{Conclusion, LogEntry, Place, State, plain};
use crate::store::logs::read_log;

/// So many failures are shown with the end of their log, and so much of that.
const LOGS_SHOWN: usize = 50;
const LINES_SHOWN: usize = 25;
const LONGEST_LINE: usize = 300;

pub fn section(subject: &Subject) -> Vec<Block> {
    let conclusion = subject.conclusion;
    let open = conclusion.open().map(|one| {
        let (entry, style) =
            (one.entry(), if one.gap().is_some() { Style::Strong } else { Style::Alarm });
        let kind = Text::styled(style, if one.gap().is_some() { "gap" } else { "failure" });
        [place(&one.place), kind, entry.problem.into(), Text::with_code(&entry.remedy)]
    });
    let accepted = conclusion.deviations.iter().filter_map(|(one, entry)| {
        Some([place(&one.place), one.text().into(), justification(conclusion, (*entry)?)])
    });
    let entries = conclusion.log.entries.iter().zip(&conclusion.rulings);
    let idle = entries.filter(|it| it.1.state != State::Used).map(|(entry, ruling)| {
        let state = Text::styled(Style::Strong, word(ruling.state));
        let state = state.below(Style::Plain, ruling.note.as_deref().unwrap_or_default());
        [
            place(&entry.place),
            state.below(Style::Muted, &entry.problem),
            justification(conclusion, entry),
        ]
    });
    let about = match conclusion.deviations.is_empty() {
        true => "There is no failure and no gap.",
        false => {
            "A deviation is a failure, or a gap: evidence that was asked for and is missing, or \
             that needs a person's look. Accepting one changes no status."
        }
    };
    let parts = [
        headed("What would close the open ones", sentences(&conclusion.remedies)),
        headed(
            "Open",
            Block::table([("Where", 23), ("Kind", 8), ("Problem", 44), ("Remedy", 25)], open),
        ),
        headed(
            "Accepted",
            Block::table([("Where", 23), ("Problem", 42), ("Justification", 35)], accepted),
        ),
        headed(
            "Entries of the log that accept nothing",
            Block::table([("Where", 23), ("State", 42), ("Justification", 35)], idle),
        ),
        headed(
            "The ends of the failures' logs",
            if subject.is_summary { Vec::new() } else { logs(subject) },
        ),
    ];
    [Block::Paragraph(about.into())].into_iter().chain(parts.into_iter().flatten()).collect()
}

fn place(Place { package, version, r#type, unit, case }: &Place) -> Text {
    let parts = [format!("{package} {version}").trim().into(), word(r#type), unit.clone()];
    Text::from(joined(parts.into_iter().filter(|it: &String| !it.is_empty())))
        .below(Style::Code, case)
}

fn justification(conclusion: &Conclusion, entry: &LogEntry) -> Text {
    let by = [&entry.by, &entry.date, &entry.id].into_iter().filter(|it| !it.is_empty());
    let further =
        conclusion.log.further_columns.iter().zip(&entry.further).filter(|it| !it.1.is_empty());
    let text = Text::from(&entry.justification).below(Style::Muted, joined(by));
    further.fold(text, |text, (name, cell)| text.below(Style::Muted, format!("{name}: {cell}")))
}

fn logs(Subject { record, tables, .. }: &Subject) -> Vec<Block> {
    let failures = tables.details.iter().filter(|it| it.status == Status::Fail);
    let failures = Vec::from_iter(failures.filter_map(|row| Some((row, row.log?))));
    let mut blocks = Vec::new();
    for (row, log) in failures.iter().take(LOGS_SHOWN) {
        let text = read_log(&record.dir.join(log)).unwrap_or_else(|error| error.to_string());
        let lines = Vec::from_iter(text.lines());
        let end = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter();
        let end = Vec::from_iter(end.map(|it| valpack_outline::start_of(it, LONGEST_LINE)));
        let name =
            Text::styled(Style::Strong, format!("{}/{}/{}", row.package, row.r#type, row.unit));
        blocks.push(Block::Paragraph(name.and(Style::Muted, format!(" The whole log is {log}."))));
        blocks.push(Block::Code(plain(&end.join("\n"))));
    }
    let more = failures.len().checked_sub(LOGS_SHOWN).filter(|&it| it > 0);
    blocks.extend(
        more.map(|it| Block::note(format!("The logs of the other {it} are in the folder logs."))),
    );
    blocks
}
