//! Page one, which has to stand alone.

use super::{Seal, Subject, code, headed, joined, sentences, word};
use crate::document::{Block, Style, Text, Verdict};
use crate::model::{Meaning, SignatureRow, utc};
use crate::qualify::{Conclusion, counted, plain};

/// A page has room for so many.
const PACKAGES_NAMED: usize = 12;
const REMEDIES_SHOWN: usize = 5;

pub fn page(subject: &Subject) -> Vec<Block> {
    let Subject { record, conclusion, seal, cover, .. } = subject;
    let (packages, machine) = (&record.request.packages, &record.request.session.machine);
    let names =
        packages.iter().take(PACKAGES_NAMED).map(|it| format!("{} {}", it.name, it.version));
    let more = (packages.len() > PACKAGES_NAMED)
        .then(|| format!("and {} more, which the results name", packages.len() - PACKAGES_NAMED));
    let hosts = match &machine.host[..] {
        many @ [_, _, _, _, ..] => counted(many.len(), "host"),
        few => joined(few),
    };
    let digest = match seal {
        Seal::Digest(digest) => code(digest),
        Seal::Inside => Text::with_code("That of the file `SHA256SUMS` beside this page"),
        Seal::Draft => Text::styled(Style::Alarm, "None. This is a draft, and no bundle seals it."),
    };
    let facts = Block::facts([
        ("Document", cover.number.clone().unwrap_or_default().into()),
        ("Packages", joined(names.chain(more)).into()),
        ("System", format!("{}, {}, on {hosts}", machine.r_version, machine.platform).into()),
        ("Evidence", joined(&record.request.types).into()),
        ("Run", format!("{}, started {}", record.id(), utc(record.started)).into()),
        ("Digest of the bundle", digest),
    ]);
    let mut page = headed("What was qualified", [facts]);
    page.push(verdict(conclusion));
    page.extend(what_is_open(conclusion));
    page.extend(headed("Approvals", approvals(subject)));
    page
}

pub fn verdict(conclusion: &Conclusion) -> Block {
    let (title, reasons) = (plain(&conclusion.title), plain(&conclusion.findings.join(" ")));
    Block::Verdict(Verdict { outcome: conclusion.outcome, title, reasons })
}

pub fn what_is_open(conclusion: &Conclusion) -> Vec<Block> {
    let (gaps, all) =
        (conclusion.open().filter(|it| it.gap().is_some()).count(), conclusion.open().count());
    let count = match all {
        0 => "No failure and no gap is open.".into(),
        _ => format!(
            "{} and {}. To close them:",
            counted(all - gaps, "failure"),
            counted(gaps, "gap")
        ),
    };
    let (shown, rest) = conclusion.remedies.split_at(conclusion.remedies.len().min(REMEDIES_SHOWN));
    let more = (!rest.is_empty())
        .then(|| Block::note(format!("The section on deviations has {} more.", rest.len())));
    headed(
        "What is open",
        [Block::Paragraph(count.into())].into_iter().chain(sentences(shown)).chain(more),
    )
}

/// A role that nobody has signed for gets an empty line, for a pen.
fn approvals(Subject { signatures, cover, seal, .. }: &Subject) -> Vec<Block> {
    let own = Vec::from_iter(signatures.iter().filter(|it| it.of == "bundle"));
    let usual = if own.is_empty() { &Meaning::ROLES[..] } else { &[] };
    let is_open =
        |role: &&Meaning| !own.iter().any(|it| it.meaning == Some(**role) && it.state.is_sound());
    let open = cover.must_sign.as_deref().unwrap_or(usual).iter().filter(is_open);
    let state = if *seal == Seal::Inside { "\n\u{a0}" } else { "not signed\n\u{a0}" };
    let open =
        open.map(|it| [word(it).into(), "".into(), "".into(), Text::styled(Style::Muted, state)]);
    let note = (*seal == Seal::Inside).then(|| {
        Block::Paragraph(Text::with_code(
            "This page is sealed, so it cannot show what `signatures/` holds.",
        ))
    });
    signature_table(own.iter().map(|it| signature(it)).chain(open))
        .into_iter()
        .chain(note)
        .collect()
}

pub fn signature_table(rows: impl Iterator<Item = [Text; 4]>) -> Option<Block> {
    Block::table([("Meaning", 13), ("Name", 34), ("Time", 21), ("Signature", 32)], rows)
}

pub fn signature(row: &SignatureRow) -> [Text; 4] {
    let style = |is_fine| if is_fine { Style::Plain } else { Style::Alarm };
    let when = row.before_run.map(|it| if it { "before the run" } else { "after the run began" });
    let time = Text::from(row.time.map(|it| utc(it.0)).unwrap_or_default());
    let name = Text::from(row.name.as_deref().unwrap_or_default());
    let state = Text::styled(style(row.state.is_sound()), word(row.state));
    [
        Text::styled(style(row.meaning != Some(Meaning::Rejected)), word(row.meaning)),
        name.below(Style::Muted, row.comment.as_deref().unwrap_or_default()),
        time.below(style(row.before_run != Some(false)), when.unwrap_or_default()),
        state
            .and(
                Style::Plain,
                row.principal.as_ref().map(|it| format!(", key of {it}")).unwrap_or_default(),
            )
            .below(Style::Muted, row.key.as_deref().unwrap_or_default()),
    ]
}
