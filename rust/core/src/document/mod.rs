//! The qualification report. It is described once, and each format only lays that out.

mod blocks;
mod describe;
pub mod html;
pub mod pdf;
pub mod word;

pub use blocks::*;
pub use describe::{Seal, Subject, TraceSummary, conclusion_alone, verdict};
