//! What is kept of a unit's results. The probe makes it inside R, and the engine stores and
//! compares it.
//!
//! These types are stored in postcard's wire format, which has no names. So the order of their
//! fields and variants is part of the journal's format.

mod fold;
mod part;
mod sketch;

pub use fold::*;
pub use part::*;
use serde::{Deserialize, Serialize};
pub use sketch::*;
pub use xxhash_rust::xxh3::xxh3_64 as digest;

/// The probe puts this into a unit's output after each top-level expression.
pub const END_OF_EXPRESSION: &[u8] = b"\xff\x1evalpack\xfe";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub circumstances: Circumstances,
    pub expressions: Vec<Expression>,
}

/// What is bound to differ from one run to the next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Circumstances {
    /// Folders, the user and the host: what each is, and its name in this run.
    pub names: Vec<(String, String)>,
    pub process: u32,
    /// The address of one of R's first objects. The others lie around and above it.
    pub heap: u64,
    pub started: f64,
    pub elapsed: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Expression {
    /// The start of its code, and the digest of all of it.
    pub code: String,
    pub key: u64,
    /// The unit's variables that it names.
    pub reads: Vec<String>,
    pub influence: Influence,
    pub printed: String,
    pub warnings: Vec<String>,
    /// Of its visible value, and of each variable that it assigned.
    pub parts: Vec<Part>,
    /// Some of its results are not here.
    pub omission: Option<Omission>,
}

/// What an expression was seen to take from outside the unit. The strongest comes last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Influence {
    #[default]
    None,
    /// Something that it called read the clock, perhaps only to time its work.
    Clock,
    /// Its own code asked for the time, or for the state of the process or the machine.
    Machine,
    /// Its results were not the same when the unit was repeated. The engine fills this in.
    Chance,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Omission {
    /// Its values, since it read a masked variable or a value that was made from one.
    Secret,
    /// What it printed, since the unit had printed too much by then.
    Output,
}

/// What the probe hands to the engine.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Capture {
    pub results: Results,
    /// The code that R has echoed into the output, if the expressions' output is in there.
    pub script: Option<String>,
    /// What packages said as they were loaded, which only the first unit of a process sees.
    pub greetings: Vec<String>,
}

impl Expression {
    pub fn of_code(code: &str) -> Self {
        Self { code: start_of(code, 200), key: digest(code.as_bytes()), ..Self::default() }
    }

    pub fn assigned(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match &part.step {
            Step::Variable(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

pub fn start_of(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    if kept.len() < text.len() { format!("{kept}...") } else { kept.into() }
}
