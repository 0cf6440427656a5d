//! What the report says, and in what order.

mod appendices;
mod deviations;
mod environment;
mod front;
mod planned;
mod results;
mod trace;
mod verification;

use serde::Serialize;

pub use self::front::verdict;
pub use self::trace::TraceSummary;
use super::{Block, Document, Section, Style, Text};
use crate::model::{Cover, Record, SignatureRow, Status, Tables};
use crate::qualify::{Conclusion, plain};

const TITLE: &str = "Operational qualification";

/// What a document is about.
pub struct Subject<'a> {
    pub record: &'a Record,
    pub tables: &'a Tables<'a>,
    pub conclusion: &'a Conclusion<'a>,
    pub trace: Option<TraceSummary>,
    pub seal: Seal,
    pub signatures: Vec<SignatureRow>,
    /// What it lacks is taken from the plan.
    pub cover: Cover,
    pub logo: Option<Vec<u8>>,
    /// Without the appendices.
    pub is_summary: bool,
}

#[derive(PartialEq)]
pub enum Seal {
    /// There is no bundle, or the conclusion is not the one that it was filed with.
    Draft,
    /// The document is a file of the bundle, and so cannot hold its digest.
    Inside,
    Digest(String),
}

impl Subject<'_> {
    pub fn describe(mut self) -> Document {
        let plan = self.record.plan.as_ref();
        let (own, planned) = (self.cover, plan.map(|it| it.cover.clone()).unwrap_or_default());
        self.cover = Cover {
            title: own.title.or(planned.title).or(plan.and_then(|it| it.title.clone())),
            number: own.number.or(planned.number),
            organisation: own.organisation.or(planned.organisation),
            must_sign: own.must_sign.or(planned.must_sign),
            logo: None,
        };
        let draft = (self.seal == Seal::Draft).then(|| "DRAFT".into());
        let head = [draft, self.cover.number.clone(), Some(format!("Run {}", self.record.id()))];
        let planned_logo = || self.record.request.plan.as_ref().map(|it| it.logo.clone());
        Document {
            title: plain(self.cover.title.as_deref().unwrap_or(TITLE)),
            running_head: plain(&Vec::from_iter(head.into_iter().flatten()).join(" · ")),
            organisation: self.cover.organisation.as_deref().map(plain),
            logo: self.logo.clone().or_else(planned_logo).unwrap_or_default(),
            front: front::page(&self),
            sections: self.sections(),
        }
    }

    fn sections(&self) -> Vec<Section> {
        let body = [
            ("scope", "Scope and plan", planned::scope(self)),
            ("installation", "Installation", planned::installation(self)),
            ("requirements", "Requirements", planned::requirements(self)),
            ("results", "Results by package", results::by_package(self)),
            ("expectations", "Expectations", results::expectations(self)),
            ("changes", "Changes from the baseline", results::changes(self)),
            ("trace", "Which units reached which exports", trace::section(self)),
            ("deviations", "Deviations", deviations::section(self)),
            ("environment", "Environment", environment::section(self)),
            ("verification", "How to verify this", verification::section(self)),
        ];
        let appendices = (!self.is_summary).then(|| {
            [
                ("units", "All units", appendices::units(self)),
                ("met", "Expectations that were met", appendices::expectations(self)),
                ("checks", "All installation checks", appendices::checks(self)),
                ("exports", "Evidence for each export", appendices::exports(self)),
            ]
        });
        let has_content = |it: &(_, _, Vec<Block>)| !it.2.is_empty();
        let body = body.into_iter().filter(has_content).zip((1..).map(|it| format!("{it}.")));
        let letters = ('A'..).map(|it| format!("Appendix {it}."));
        let all = body.chain(appendices.into_iter().flatten().filter(has_content).zip(letters));
        all.map(|((id, title, blocks), number)| Section {
            id,
            title: format!("{number} {title}"),
            blocks,
        })
        .collect()
    }
}

/// For a record whose folder is gone.
pub fn conclusion_alone(conclusion: &Conclusion) -> Document {
    let note = Block::note("The run's folder is gone, so the rest of the report cannot be shown.");
    let front =
        [verdict(conclusion)].into_iter().chain(front::what_is_open(conclusion)).chain([note]);
    Document { title: TITLE.into(), front: front.collect(), ..Document::default() }
}

/// The word that the record has for it.
fn word(value: impl Serialize) -> String {
    match serde_json::to_value(value).unwrap_or_default() {
        serde_json::Value::String(word) => word,
        serde_json::Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn status(status: Status) -> Text {
    let style = match status {
        Status::Pass => Style::Plain,
        Status::Fail => Style::Alarm,
        Status::Skip => Style::Muted,
        Status::Harness => Style::Strong,
    };
    Text::styled(style, word(status))
}

fn code(text: impl AsRef<str>) -> Text {
    Text::styled(Style::Code, text)
}

fn number(count: impl ToString) -> Text {
    count.to_string().into()
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|it| it.to_string())).join(", ")
}

/// Nothing, if there is nothing to put under it.
fn headed(heading: &str, blocks: impl IntoIterator<Item = Block>) -> Vec<Block> {
    let mut blocks = Vec::from_iter(blocks);
    if !blocks.is_empty() {
        blocks.insert(0, Block::Heading(plain(heading)));
    }
    blocks
}

fn sentences(all: &[String]) -> Option<Block> {
    (!all.is_empty()).then(|| Block::List(all.iter().map(|it| Text::with_code(it)).collect()))
}
