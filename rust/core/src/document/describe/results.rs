//! What the units gave: statuses, expected and observed values, and changes from the baseline.

use super::planned::alarming;
use super::{Seal, Subject, code, headed, joined, number, sentences, word};
use crate::document::{Bar, Block, Link, Style, Text};
use crate::model::{CaseRow, Counts, Detail, ExportsOfPackage, Status};
use crate::qualify::{BAD, Changes};

pub fn by_package(Subject { tables, conclusion, .. }: &Subject) -> Vec<Block> {
    let bar = |name: String, rows: &[Detail]| {
        let mut counts = Counts::default();
        rows.iter().for_each(|row| counts.add(row.status));
        Bar { name, counts }
    };
    let packages = tables.details.chunk_by(|a, b| a.package == b.package).map(|rows| {
        let reused = if rows.iter().any(|it| it.reused) { " (reused)" } else { "" };
        bar(format!("{} {}{reused}", rows[0].package, rows[0].version), rows)
    });
    let all = bar("All packages".into(), &tables.details);
    let (skipped, not_judged, tally) = (all.counts.skip, all.counts.harness, conclusion.tally);
    let reasons = joined(tally.skips.iter().map(|it| format!("{} {}", word(it.reason), it.count)));
    let not_qualified = Block::facts([
        ("Nothing was executed in", joined(&tally.unexecuted).into()),
        ("Units not judged", number(not_judged)),
        (
            "Units skipped",
            Text::from(format!("{skipped} of {}", tables.details.len()))
                .below(Style::Muted, reasons),
        ),
        ("Passes with a part unrun", number(tally.partial)),
        ("Passes unlike saved output", number(tally.output_differs)),
    ]);
    let exports = ExportsOfPackage::all(&tables.exports).into_iter().map(|it| {
        [
            it.package.into(),
            number(it.checked.len()),
            number(it.run.len()),
            number(it.not_reached.len()),
        ]
    });
    let exports =
        Block::table([("Package", 40), ("Checked", 20), ("Run", 20), ("Not reached", 20)], exports);
    let about_exports = exports.is_some().then(|| {
        Block::note(
            "An export is checked if a test whose assertions passed has reached it, and run if \
             only other code of a passed unit has.",
        )
    });
    let mut blocks = vec![Block::Bars([all].into_iter().chain(packages).collect())];
    blocks.extend(headed("What was not qualified", [not_qualified]));
    blocks.extend(headed("More could run", sentences(&conclusion.hints)));
    blocks.extend(headed("Exports", about_exports.into_iter().chain(exports)));
    blocks
}

pub fn expectations(Subject { tables, conclusion, is_summary, .. }: &Subject) -> Vec<Block> {
    let labels = conclusion.tally.labels.iter().map(|it| {
        let count = if ["fail", BAD].contains(&&*it.label) { alarming } else { number };
        [(&it.label).into(), count(it.count)]
    });
    let Some(labels) = Block::table([("Label", 40), ("Expectations", 60)], labels) else {
        return Vec::new();
    };
    let mut notable =
        Vec::from_iter(tables.cases.iter().filter(|it| it.label.is_some() && !is_plainly_met(it)));
    notable.sort_by_key(|it| it.status != Status::Fail);
    let note = Block::note(format!(
        "An expectation is met if one of its accepted outcomes was observed, and gets the label \
         of that. \"bad\" marks an outcome that is wrong, and tolerated for now. Any that is \
         unmet, bad or unchecked is shown here, and {} has the others.",
        if *is_summary { "cases.csv" } else { "an appendix" }
    ));
    [note, labels].into_iter().chain(expectation_table(notable.into_iter())).collect()
}

pub fn is_plainly_met(case: &CaseRow) -> bool {
    case.status == Status::Pass && case.label.is_some_and(|it| it != BAD)
}

pub fn expectation_table<'a>(cases: impl Iterator<Item = &'a CaseRow<'a>>) -> Option<Block> {
    let rows = cases.map(|it| {
        let line = it.line.map(|line| format!(", line {line}")).unwrap_or_default();
        let style = if is_plainly_met(it) { Style::Plain } else { Style::Alarm };
        let remark = it.message.trim_start_matches("1 assertion passed.").trim();
        [
            Text::from(it.description.unwrap_or_default())
                .below(Style::Code, it.case)
                .below(Style::Muted, format!("{}/{}/{}{line}", it.package, it.r#type, it.unit)),
            Text::styled(style, it.label.unwrap_or_default()),
            code(it.expected.unwrap_or_default()),
            code(it.observed.unwrap_or_default()).below(Style::Muted, remark),
        ]
    });
    Block::table([("Expectation", 42), ("Label", 8), ("Expected", 25), ("Observed", 25)], rows)
}

pub fn changes(Subject { record, seal, .. }: &Subject) -> Vec<Block> {
    let Some(changes) = Changes::recorded(record) else { return Vec::new() };
    let rows = changes.causes.iter().map(|cause| {
        let shown = &changes.results[cause.row - 1];
        let size = cause.change.map(|it| format!("by up to {it:.1e}")).unwrap_or_default();
        [
            Text::from(&cause.cause).below(Style::Muted, format!("suspects: {}", shown.suspects)),
            Text::from(word(cause.kind)).below(Style::Muted, size),
            number(cause.units),
            Text::from(format!("{}/{}/{}", shown.package, shown.r#type, shown.unit))
                .below(Style::Code, shown.r#where),
            code(shown.old),
            code(shown.new),
        ]
    });
    let page = (*seal != Seal::Draft).then(|| {
        let name = Text::from("changes.html").linked(Some(Link::File("changes.html".into())));
        Block::Paragraph(name.and(Style::Plain, " in the bundle has old and new side by side."))
    });
    let columns = [
        ("Finding", 25),
        ("Kind", 12),
        ("Units", 7),
        ("For instance", 24),
        ("Old", 16),
        ("New", 16),
    ];
    let notes = Block::Paragraph(changes.notes.join(" ").into());
    [notes].into_iter().chain(Block::table(columns, rows)).chain(page).collect()
}
