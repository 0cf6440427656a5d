//! What was asked for, and how the installation and the requirements stand to that.

use std::collections::{HashMap, HashSet};

use super::front::{signature, signature_table};
use super::{Subject, code, headed, joined, number, status, word};
use crate::document::{Block, Link, Style, Text};
use crate::model::{Check, Kind, Status, UnitId};
use crate::qualify::{self, Fulfilment, Matrix, Shown, counted, most_frequent};

/// For each function of a requirement.
const UNITS_SHOWN: usize = 2;

pub fn scope(Subject { record, signatures, is_summary, .. }: &Subject) -> Vec<Block> {
    let session = &record.request.session;
    let seconds =
        |limit: Option<f64>| limit.map_or("no limit".into(), |it| format!("{it} s")).into();
    let run_if = |flag| if flag { "run" } else { "not run" }.into();
    let path =
        |path: &Option<std::path::PathBuf>| joined(path.iter().map(|it| it.display())).into();
    let topics =
        session.max_topics.map(|it| Text::styled(Style::Strong, format!("the first {it} only")));
    let writable =
        session.writable.iter().flat_map(|it| &it.0).map(|it| format!("except {}", it.display()));
    let protection = session.protection.iter().flat_map(|it| &it.0).map(word).chain(writable);
    let network = session.network.map(|it| if it { "allowed" } else { "loopback only" });
    let mut blocks = vec![
        Block::Paragraph(
            "valpack ran the code of the installed packages, and recorded what happened. A pass \
             shows that the code used its package and ran to its end, and that any assertions in \
             it held. It does not show that other results are right. A unit that was skipped, or \
             could not be judged (harness), is no evidence either way."
                .into(),
        ),
        Block::facts([
            ("Plan", if session.plan.is_some() { path(&session.plan) } else { "none".into() }),
            ("Digest of the plan", code(session.plan_sha256.as_deref().unwrap_or_default())),
            ("Packages", number(record.request.packages.len())),
            ("Evidence", joined(&record.request.types).into()),
            ("Baseline", path(&session.baseline)),
            ("Time for a package and type", seconds(session.timeout)),
            ("Time for a unit", seconds(session.unit_timeout)),
            ("Help topics of a package", topics.unwrap_or("all".into())),
            ("Code in \\donttest", run_if(session.donttest)),
            ("Tests that skip on CRAN", run_if(session.not_cran)),
            ("Network", network.unwrap_or_default().into()),
            ("Protection of other files", joined(protection).into()),
        ]),
    ];
    blocks.extend(is_summary.then(|| {
        Block::note(
            "This is a summary. It leaves out the appendices, which list every unit, expectation, \
             installation check and export. A bundle has them in its CSV files.",
        )
    }));
    if record.plan.is_some() {
        let signed = signature_table(signatures.iter().filter(|it| it.of == "plan").map(signature));
        let none = || Block::Paragraph("The plan came with no signature.".into());
        blocks.extend(headed("Signatures of the plan", [signed.unwrap_or_else(none)]));
    }
    blocks
}

pub fn installation(subject: &Subject) -> Vec<Block> {
    let Some(checks) = &subject.record.installation else { return Vec::new() };
    let counts = most_frequent(checks.iter().map(|it| &it.check)).map(|(name, all)| {
        let with =
            |status| checks.iter().filter(|it| it.check == *name && it.status == status).count();
        [
            name.into(),
            number(all),
            number(with(Status::Pass)),
            alarming(with(Status::Fail)),
            number(with(Status::Harness)),
        ]
    });
    let columns = [("Check", 40), ("Made", 15), ("Held", 15), ("Failed", 15), ("Not judged", 15)];
    let note = Block::note(
        "Before the run, R, the packages and all that they need were held against the plan.",
    );
    let open =
        headed("Checks that did not hold", check_table(checks.iter().filter(|it| !it.holds())));
    [note].into_iter().chain(Block::table(columns, counts)).chain(open).collect()
}

pub fn alarming(count: usize) -> Text {
    Text::styled(if count > 0 { Style::Alarm } else { Style::Plain }, count.to_string())
}

pub fn check_table<'a>(checks: impl Iterator<Item = &'a Check>) -> Option<Block> {
    let row = |it: &Check| {
        [
            (&it.package).into(),
            (&it.check).into(),
            (&it.expected).into(),
            (&it.found).into(),
            status(it.status),
        ]
    };
    let columns = [("Package", 15), ("Check", 15), ("Expected", 31), ("Found", 31), ("Status", 8)];
    Block::table(columns, checks.map(row))
}

type Places<'a> = HashMap<(&'a str, Kind, &'a UnitId), usize>;

pub fn requirements(Subject { record, tables, is_summary, .. }: &Subject) -> Vec<Block> {
    let Some(matrix) = Matrix::of(record).filter(|it| !it.rows.is_empty()) else {
        return Vec::new();
    };
    let units = tables.details.iter().filter(|_| !is_summary);
    let places = Places::from_iter(units.map(|it| (it.package, it.r#type, it.unit)).zip(0..));
    let links = HashMap::<_, _>::from_iter(
        matrix.links.chunk_by(|a, b| a.id == b.id).map(|it| (it[0].id, it)),
    );
    let rows = matrix.rows.iter().zip(&matrix.requirements).map(|(row, requirement)| {
        let style = if row.outcome == Fulfilment::Met { Style::Plain } else { Style::Alarm };
        let own = links.get(row.id).copied().unwrap_or_default();
        let functions = own.chunk_by(|a, b| {
            a.function.is_some() && (a.package, a.function) == (b.package, b.function)
        });
        let is_alone = requirement.functions.len() == 1;
        let shown =
            functions.fold(Text::default(), |text, links| evidence(text, links, is_alone, &places));
        [
            row.id.into(),
            Text::from(row.text).below(Style::Code, joined(&requirement.functions)),
            row.needs.into(),
            Text::styled(style, word(row.outcome)),
            shown.below(
                Style::Plain,
                if row.outcome == Fulfilment::Met { "" } else { &row.message },
            ),
        ]
    });
    let note = Block::note(
        "Each requirement is linked to the units that were seen to reach its functions. \"Ran\" \
         needs a passed unit that did. \"Checked\" needs a passed assertion or expectation that \
         called the function itself. The strongest links are shown, and requirement-links.csv has \
         all. The package base cannot be watched, so its links are \"in code\": they rest on the \
         calls in a unit's own code.",
    );
    let columns =
        [("Id", 10), ("Requirement", 32), ("Needs", 9), ("Outcome", 11), ("Evidence", 38)];
    [note].into_iter().chain(Block::table(columns, rows)).collect()
}

/// `links` are those of one function, with the strongest first.
fn evidence(mut text: Text, links: &[qualify::Link], is_alone: bool, places: &Places) -> Text {
    let mut seen = HashSet::new();
    let units = Vec::from_iter(links.iter().filter(|it| seen.insert((it.r#type, it.unit))));
    text = text.below(Style::Code, links[0].function.filter(|_| !is_alone).unwrap_or_default());
    for link in units.iter().take(UNITS_SHOWN) {
        let place = places.get(&(link.package, link.r#type, link.unit));
        let how = [word(link.evidence)]
            .into_iter()
            .chain(link.call.filter(|it| *it != "direct").map(String::from));
        let style = if link.evidence == Shown::Failed { Style::Alarm } else { Style::Muted };
        text = text.below(Style::Plain, format!("{}/{}/{}", link.package, link.r#type, link.unit));
        text =
            text.linked(place.map(|&it| Link::Unit(it))).and(style, format!(" ({})", joined(how)));
    }
    let more = units.len().checked_sub(UNITS_SHOWN).filter(|&it| it > 0);
    text.below(
        Style::Muted,
        more.map(|it| format!("and {}", counted(it, "more unit"))).unwrap_or_default(),
    )
}
