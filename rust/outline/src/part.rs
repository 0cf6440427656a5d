//! A value as a flat list of its parts. Each is followed by its elements and its attributes.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Fold, Sketch, start_of};

/// A vector with more numbers, or more bytes of text, is not kept whole.
pub const MOST_NUMBERS: usize = 200;
pub const MOST_TEXT: usize = 8000;

/// R's `NA_integer_`, which is also the logical `NA`.
pub const NA_INTEGER: i32 = i32::MIN;
pub const NA_REAL: f64 = f64::from_bits(0x7ff8_0000_0000_07a2);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// 0 for a whole value.
    pub depth: u16,
    pub step: Step,
    pub r#type: Type,
    pub length: u64,
    pub content: Content,
}

/// The way to a part from the one that holds it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Visible,
    Variable(String),
    /// All that an expression gave after its unit's room was used up.
    Rest,
    /// An element without a name.
    Element,
    Named(String),
    /// Also a slot of an S4 object.
    Attribute(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Type {
    Null,
    Logical,
    Integer,
    Double,
    /// Its content has the real and the imaginary part of each number.
    Complex,
    Character,
    Raw,
    List,
    /// Its content is the code as text.
    Language,
    S4,
    Function,
    Environment,
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Nothing,
    Integers(Vec<i32>),
    Doubles(Vec<f64>),
    Sketch(Box<Sketch>),
    /// `None` is `NA`.
    Texts(Vec<Option<String>>),
    LongText {
        start: String,
        digest: u64,
    },
    /// It stands for the part and for all that is in it.
    Fold(Box<Fold>),
    /// To look at it would have expanded it or run its code, or it lies too deep.
    Unseen,
}

impl Content {
    /// For a vector of any length, in bounded memory.
    pub fn of_texts<T: AsRef<str>>(texts: impl Iterator<Item = Option<T>>) -> Self {
        let (mut kept, mut size, mut hasher) = (Vec::new(), 0, Xxh3Default::new());
        for text in texts {
            let text = text.as_ref().map(T::as_ref);
            if size <= MOST_TEXT {
                kept.push(text.map(|text| start_of(text, MOST_TEXT)));
            }
            size += 1 + text.map_or(0, str::len);
            hasher.update(text.unwrap_or_default().as_bytes());
            hasher.update(if text.is_some() { b"\xff" } else { b"\xfe" });
        }
        if size <= MOST_TEXT {
            return Self::Texts(kept);
        }
        let start = Vec::from_iter(kept.iter().take(5).map(|it| it.as_deref().unwrap_or("NA")));
        Self::LongText { start: start_of(&start.join(", "), 200), digest: hasher.digest() }
    }

    /// If they are kept whole.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Integers(integers) => Some(integers.iter().copied().map(as_double).collect()),
            Self::Doubles(doubles) => Some(doubles.clone()),
            _ => None,
        }
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Nothing | Self::Unseen => 0,
            Self::Integers(integers) => 4 * integers.len(),
            Self::Doubles(doubles) => 8 * doubles.len(),
            Self::Texts(texts) => {
                texts.iter().map(|it| 2 + it.as_ref().map_or(0, String::len)).sum()
            }
            Self::Sketch(_) | Self::LongText { .. } | Self::Fold(_) => 200,
        }
    }
}

pub fn as_double(integer: i32) -> f64 {
    if integer == NA_INTEGER { NA_REAL } else { integer.into() }
}

/// R tells its `NA` from other NaNs by the lower word alone.
pub fn is_na(number: f64) -> bool {
    number.is_nan() && number.to_bits() as u32 == NA_REAL.to_bits() as u32
}
