//! Which known failures apply to a record.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::model::Kind;

pub const NOTHING_EXECUTED: &str = "(nothing executed)";

/// A failure, or a package in which nothing was executed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Deviation {
    pub package: String,
    pub r#type: Option<Kind>,
    pub unit: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LogEntry {
    pub package: String,
    pub version: String,
    pub r#type: Kind,
    pub unit: String,
    pub justification: String,
    pub by: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Used,
    Lapsed,
    Unused,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ruling {
    #[serde(flatten)]
    pub entry: LogEntry,
    pub state: State,
    pub note: Option<String>,
}

impl Deviation {
    pub fn is_named_by(&self, entry: &LogEntry) -> bool {
        (&self.package, &self.unit) == (&entry.package, &entry.unit)
            && self.r#type.is_none_or(|kind| kind == entry.r#type)
    }
}

pub fn rule_on(
    entry: LogEntry,
    deviations: &[Deviation],
    versions: &HashMap<String, String>,
) -> Ruling {
    let (state, note) = match versions.get(&entry.package) {
        None => (State::Unused, Some("The record has no such package.".into())),
        Some(installed) if installed.replace('-', ".") != entry.version.replace('-', ".") => {
            let is_rounded = installed.trim_end_matches('0') == entry.version;
            let hint = if is_rounded { " Did a spreadsheet drop its last zero?" } else { "" };
            (State::Lapsed, Some(format!("The installed version is {installed}.{hint}")))
        }
        Some(_) if deviations.iter().any(|one| one.is_named_by(&entry)) => (State::Used, None),
        Some(_) => (State::Unused, Some("The record has no such failure.".into())),
    };
    Ruling { entry, state, note }
}
