//! What a document is made of. No text in here is markup.

use serde::{Serialize, Serializer};

use crate::model::Counts;
use crate::qualify::{Outcome, plain};

#[derive(Debug, Default, Serialize)]
pub struct Document {
    pub title: String,
    /// Beside the title on every page: the run's id, and any number and mark of a draft.
    pub running_head: String,
    pub organisation: Option<String>,
    #[serde(skip)]
    pub logo: Vec<u8>,
    /// Page one.
    pub front: Vec<Block>,
    pub sections: Vec<Section>,
}

#[derive(Debug, Serialize)]
pub struct Section {
    pub id: &'static str,
    /// With its number.
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Block {
    Heading(String),
    Paragraph(Text),
    Verdict(Verdict),
    List(Vec<Text>),
    /// Names beside their values.
    Facts(Table),
    Table(Table),
    Code(String),
    /// A picture of the statuses.
    Bars(Vec<Bar>),
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub outcome: Outcome,
    pub title: String,
    pub reasons: String,
}

#[derive(Debug, Serialize)]
pub struct Bar {
    pub name: String,
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub struct Table {
    /// Each with its share of the width, in percent.
    pub columns: Vec<(&'static str, u32)>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Row {
    pub cells: Vec<Text>,
    /// For the row of a unit: its place among all units.
    #[serde(skip)]
    pub unit: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Text(pub Vec<Span>);

#[derive(Debug)]
pub struct Span {
    pub text: String,
    pub style: Style,
    pub link: Option<Link>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Strong,
    Alarm,
    Muted,
    Code,
}

#[derive(Debug)]
pub enum Link {
    /// By its place among all units.
    Unit(usize),
    /// By its path within the bundle.
    File(String),
}

/// For the statuses in the order of [`Bar::parts`].
pub const COLOURS: [&str; 4] = ["2E7D5B", "B3261E", "C9CED4", "E0A030"];

impl Bar {
    pub fn parts(&self) -> [(&'static str, u32); 4] {
        let Counts { pass, fail, skip, harness } = self.counts;
        [("pass", pass), ("fail", fail), ("skip", skip), ("harness", harness)]
    }

    /// Each part's share of so many steps. No part that has a unit goes unseen.
    pub fn lengths(&self, steps: u32) -> [u32; 4] {
        let total = self.parts().iter().map(|it| u64::from(it.1)).sum::<u64>().max(1);
        let mut lengths = self.parts().map(|it| (u64::from(it.1 * steps)).div_ceil(total) as u32);
        let excess = lengths.iter().sum::<u32>().saturating_sub(steps);
        lengths.iter_mut().max().into_iter().for_each(|longest| *longest -= excess);
        lengths
    }

    pub fn figures(&self) -> String {
        self.parts().map(|it| it.1.to_string()).join(" / ")
    }
}

impl Row {
    /// It is sure to fit on a page, and so need not be split over two.
    pub fn is_short(&self) -> bool {
        let size = |span: &Span| span.text.len() + 30 * span.text.matches('\n').count();
        self.cells.iter().all(|cell| cell.0.iter().map(size).sum::<usize>() < 600)
    }
}

impl Verdict {
    pub fn colour(&self) -> &'static str {
        match self.outcome {
            Outcome::Qualified => COLOURS[0],
            Outcome::Failures => COLOURS[1],
            Outcome::Incomplete => COLOURS[3],
        }
    }
}

impl Text {
    pub fn styled(style: Style, text: impl AsRef<str>) -> Self {
        Self::default().and(style, text)
    }

    pub fn and(mut self, style: Style, text: impl AsRef<str>) -> Self {
        let text = Some(plain(text.as_ref())).filter(|it| !it.is_empty());
        self.0.extend(text.map(|text| Span { text, style, link: None }));
        self
    }

    /// Adds it below what is there, unless it is empty.
    pub fn below(self, style: Style, text: impl AsRef<str>) -> Self {
        let has_both = !self.0.is_empty() && !text.as_ref().is_empty();
        self.and(Style::Plain, if has_both { "\n" } else { "" }).and(style, text)
    }

    /// Makes the last piece a link, where the format has them.
    pub fn linked(mut self, link: Option<Link>) -> Self {
        self.0.last_mut().into_iter().zip([link]).for_each(|(span, link)| span.link = link);
        self
    }

    /// For valpack's own sentences, which have code between backticks.
    pub fn with_code(sentence: &str) -> Self {
        let parts = sentence.split('`').zip([Style::Plain, Style::Code].into_iter().cycle());
        parts.fold(Self::default(), |text, (part, style)| text.and(style, part))
    }
}

impl<T: AsRef<str>> From<T> for Text {
    fn from(text: T) -> Self {
        Self::styled(Style::Plain, text)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&String::from_iter(self.0.iter().map(|it| &*it.text)))
    }
}

impl Block {
    pub fn note(text: impl AsRef<str>) -> Self {
        Self::Paragraph(Text::styled(Style::Muted, text))
    }

    /// `None` without rows.
    pub fn table<const N: usize>(
        columns: [(&'static str, u32); N],
        rows: impl IntoIterator<Item = [Text; N]>,
    ) -> Option<Self> {
        let rows = Vec::from_iter(rows.into_iter().map(|it| Row { cells: it.into(), unit: None }));
        (!rows.is_empty()).then(|| Self::Table(Table { columns: columns.into(), rows }))
    }

    /// Those without a value are left out.
    pub fn facts(facts: impl IntoIterator<Item = (impl AsRef<str>, Text)>) -> Self {
        let row = |(name, value)| Row {
            cells: vec![Text::styled(Style::Muted, name), value],
            unit: None,
        };
        let rows = facts.into_iter().filter(|it| !it.1.0.is_empty()).map(row).collect();
        Self::Facts(Table { columns: vec![("", 26), ("", 74)], rows })
    }
}

/// A logo is one or the other.
pub fn image_kind(logo: &[u8]) -> &'static str {
    if matches!(imagesize::image_type(logo), Ok(imagesize::ImageType::Png)) {
        "png"
    } else {
        "jpeg"
    }
}
