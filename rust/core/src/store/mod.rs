//! Runs on disk: the journal, the logs, and copying them from one run into another.

pub mod drift;
pub mod journal;
pub mod limits;
mod lines;
pub mod logs;
pub mod merge;
pub mod plan;
pub mod results;
pub mod runs;
pub mod shipment;
pub mod signatures;
#[cfg(test)]
mod tests;
pub mod transfer;

pub use journal::{Journal, read_record};
