//! Tells whether two sets of results are the same, and if not, where they differ most.
//! `docs/drift.md` states the rules for users. Everything here is a pure function.

mod cause;
mod comparer;
mod expression;
mod noise;
mod saved;
mod suspects;
#[cfg(test)]
mod tests;
mod text;
mod transcript;
mod tree;
mod unit;
mod values;

pub use saved::compare_with_saved;
pub use suspects::suspects;
pub use transcript::results_in_log;
pub use unit::{compare_unit, differing_expressions, mark_random};
