//! What a record amounts to, and what another run may take from it. It touches nothing.

mod acceptance;
pub mod compare;
mod conclusion;
pub mod merge;
pub mod reuse;
mod tally;
mod wording;

pub use acceptance::{LogEntry, State};
pub use conclusion::{Assessment, Conclusion};
