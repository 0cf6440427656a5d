//! What a row of the record is about: a kind of evidence, and a unit of that kind.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize, Serializer};

/// A kind of evidence. Users know it as `type`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Examples,
    Tests,
    Vignettes,
    Expectations,
    /// valpack's own expectations.
    Reference,
}

impl Kind {
    pub const ALL: [Self; 5] =
        [Self::Examples, Self::Tests, Self::Vignettes, Self::Expectations, Self::Reference];

    /// Whether its units are files of `E()`.
    pub fn has_expectations(self) -> bool {
        matches!(self, Self::Expectations | Self::Reference)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Examples => "examples",
            Self::Tests => "tests",
            Self::Vignettes => "vignettes",
            Self::Expectations => "expectations",
            Self::Reference => "reference",
        }
    }
}

impl Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

/// Names a row within its package and kind.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(from = "String")]
pub enum UnitId {
    /// A driver that fails after its files have run.
    Driver,
    /// A package that cannot be attached.
    Load,
    /// The package has no units of this kind.
    Nothing,
    /// The units are not known.
    Unlisted,
    /// A help topic, a file or a vignette.
    Named(String),
}

impl UnitId {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Driver => "(driver)",
            Self::Load => "(load)",
            Self::Nothing => "(none)",
            Self::Unlisted => "(unlisted)",
            Self::Named(name) => name,
        }
    }

    /// Whether the row is one that no listing announces.
    pub fn is_extra(&self) -> bool {
        matches!(self, Self::Driver | Self::Load | Self::Unlisted)
    }
}

impl From<String> for UnitId {
    fn from(name: String) -> Self {
        let mut special = [Self::Driver, Self::Load, Self::Nothing, Self::Unlisted].into_iter();
        special.find(|id| id.as_str() == name).unwrap_or(Self::Named(name))
    }
}

impl Serialize for UnitId {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.as_str())
    }
}

impl Display for UnitId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.as_str())
    }
}
