//! What a record amounts to, and what another run may take from it. It touches nothing.
//!
//! ```text
//! record -> survey -> deviations -+-> acceptance -> conclusion
//!                  deviation log -+             \-> draft of the next log
//! ```

mod acceptance;
mod causes;
pub mod cell;
mod changes;
pub mod compare;
mod conclusion;
mod deviation;
mod draft;
mod former;
mod gap;
mod log;
pub mod merge;
mod planned;
mod remedy;
mod requirements;
pub mod reuse;
mod survey;
mod tally;
#[cfg(test)]
mod tests;
mod wording;

pub use acceptance::{Ruling, State};
pub use causes::prominence;
pub use changes::Changes;
pub use conclusion::{Assessment, Conclusion, Outcome};
pub use deviation::Place;
pub use log::{Log, LogEntry, TextRow, TextTable, is_header};
pub use planned::installation_outcome;
pub use requirements::{Fulfilment, Link, Matrix, Shown};
pub use tally::{BAD, most_frequent};
pub use wording::{counted, plain};
