//! What a signer states, as the text that is signed.

use serde::{Deserialize, Serialize};

use super::{Cell, ColumnType, rows};

const HEADING: &str = "valpack signature, format 1";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Authored,
    Reviewed,
    Approved,
    Rejected,
}

impl Meaning {
    /// Those that a plan can ask for.
    pub const ROLES: [Self; 3] = [Self::Authored, Self::Reviewed, Self::Approved];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Authored => "authored",
            Self::Reviewed => "reviewed",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
        }
    }
}

/// A statement in the file `name`, and OpenSSH's signature of it beside that.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SignatureFiles {
    pub name: String,
    pub statement: String,
    pub signature: String,
}

#[derive(Debug, PartialEq)]
pub struct Statement {
    /// "bundle" or "plan".
    pub of: String,
    pub digest: String,
    pub name: String,
    pub meaning: Meaning,
    /// In UTC.
    pub time: String,
    pub comment: String,
}

impl Statement {
    /// Only the comment can hold a line break, so it comes last.
    pub fn to_text(&self) -> String {
        let Self { of, digest, name, meaning, time, comment } = self;
        let meaning = meaning.as_str();
        format!(
            "{HEADING}\nof: {of}\ndigest: {digest}\nname: {name}\nmeaning: {meaning}\n\
             time: {time}\ncomment: {}\n",
            comment.replace('\n', "\n  ")
        )
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut lines = text.strip_prefix(HEADING)?.strip_prefix('\n')?.splitn(6, '\n');
        let mut field =
            |name| Some(lines.next()?.strip_prefix(name)?.strip_prefix(": ")?.to_owned());
        Some(Self {
            of: field("of")?,
            digest: field("digest")?,
            name: field("name")?,
            meaning: serde_json::from_value(field("meaning")?.into()).ok()?,
            time: field("time")?,
            comment: field("comment")?.strip_suffix('\n')?.replace("\n  ", "\n"),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum SignatureState {
    /// It is intact, and its key is among the allowed signers.
    #[serde(rename = "valid")]
    Valid,
    /// It is intact, and nobody has said whose key that is.
    #[serde(rename = "unconfirmed")]
    Unconfirmed,
    #[serde(rename = "unlisted key")]
    Unlisted,
    #[serde(rename = "other digest")]
    OtherDigest,
    #[serde(rename = "invalid")]
    Invalid,
}

impl SignatureState {
    pub fn is_sound(self) -> bool {
        matches!(self, Self::Valid | Self::Unconfirmed)
    }
}

impl Cell for SignatureState {
    const TYPE: ColumnType = ColumnType::Text;
}

impl Cell for Meaning {
    const TYPE: ColumnType = ColumnType::Text;
}

rows! {
    pub struct SignatureRow {
        pub of: String,
        pub name: Option<String>,
        pub meaning: Option<Meaning>,
        pub time: Option<super::Time>,
        pub comment: Option<String>,
        /// Its fingerprint, as `ssh-keygen -l` shows it.
        pub key: Option<String>,
        /// To whom the allowed signers give the key.
        pub principal: Option<String>,
        pub state: SignatureState,
        /// For one of a bundle's plan.
        pub before_run: Option<bool>,
        pub file: String,
    }
}
