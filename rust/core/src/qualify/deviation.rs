//! One failure or one gap, and when two of them are the same.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::gap::Gap;
use super::log::LogEntry;
use super::remedy::{Advice, Noun, Remedy, Step};
use super::wording::plain;
use crate::model::Kind;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Deviation {
    #[serde(flatten)]
    pub place: Place,
    pub problem: Problem,
}

/// What does not apply is empty. A gap that is not of one unit has its name as the unit, in
/// brackets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub package: String,
    pub version: String,
    pub r#type: Option<Kind>,
    pub unit: String,
    pub case: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Problem {
    Failure {
        message: String,
        is_of_network: bool,
        unit_has_cases: bool,
    },
    /// A failure that is of no unit: the plan is not kept.
    Breach {
        message: String,
        remedy: Remedy,
    },
    Gap(Gap),
}

/// A place in any version of its package.
pub type PlaceKey<'a> = (&'a str, Option<Kind>, String, String);

pub const NOTHING_EXECUTED: &str = "(nothing executed)";

impl Place {
    pub fn key(&self) -> PlaceKey<'_> {
        let unit = as_typed(&self.unit);
        // That gap has no type, but logs of six columns had to give one.
        let kind = self.r#type.filter(|_| unit != NOTHING_EXECUTED);
        (&self.package, kind, unit, as_typed(&self.case))
    }

    /// The key of the unit that the place is in.
    pub fn unit_key(&self) -> PlaceKey<'_> {
        let (package, kind, unit, _) = self.key();
        (package, kind, unit, String::new())
    }
}

impl Deviation {
    pub fn gap(&self) -> Option<&Gap> {
        match &self.problem {
            Problem::Gap(gap) => Some(gap),
            Problem::Failure { .. } | Problem::Breach { .. } => None,
        }
    }

    pub fn text(&self) -> String {
        plain(&match &self.problem {
            Problem::Failure { message, .. } | Problem::Breach { message, .. } => message.clone(),
            Problem::Gap(gap) => format!("{}: {}", gap.name(), gap.detail()),
        })
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        match &self.problem {
            Problem::Failure { is_of_network: true, .. } => Remedy::Connect.for_one(Noun::Failure),
            Problem::Failure { .. } => Remedy::MendFailure.for_one(Noun::Failure),
            Problem::Breach { remedy: Remedy::MeetRequirement, .. } => {
                Remedy::MeetRequirement.for_one(Noun::Requirement)
            }
            Problem::Breach { remedy, .. } => remedy.clone().for_package(),
            Problem::Gap(gap) => gap.steps(),
        }
    }

    /// The row of a log that would accept it, once somebody has signed that.
    pub fn entry(&self) -> LogEntry {
        let mut advice = Advice::default();
        advice.add(&self.place.package, self.steps());
        LogEntry {
            place: Place {
                unit: plain(&self.place.unit),
                case: plain(&self.place.case),
                ..self.place.clone()
            },
            problem: self.text(),
            remedy: advice.sentences().join(" "),
            ..LogEntry::default()
        }
    }
}

/// Without what a spreadsheet or a locale changes: line ends, spacing, and the shape of quotes,
/// dashes and accents.
fn as_typed(text: &str) -> String {
    let straight = |mark| match mark {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '–' | '—' => '-',
        other => other,
    };
    let text = String::from_iter(plain(text).nfc().map(straight)).replace('…', "...");
    Vec::from_iter(text.trim_start_matches('\'').split_whitespace()).join(" ")
}

/// A problem's text without what differs from one run to the next.
pub fn gist(problem: &str) -> String {
    static PASSING: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            // Times and durations.
            r"(\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(\.\d+)?",
            r"(?-u:\b)\d+(\.\d+)? ?(ms|s|secs?|(milli)?seconds?|mins?|minutes?)(?-u:\b)",
            // Addresses.
            r"0x[[:xdigit:]]{6,}",
            r"(port |localhost:|127\.0\.0\.1:)\d{5}",
            // Temporary paths, and names from tempfile().
            r#"([^\s'"`(]*/Rtmp|(/var)?/tmp/)[^\s'"`)]*"#,
            r"file[[:xdigit:]]{8,}",
        ];
        Regex::new(&patterns.join("|")).expect("the pattern is valid")
    });
    PASSING.replace_all(&as_typed(problem), "_").into_owned()
}
