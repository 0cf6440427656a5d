//! The words of the record: requests, observations, verdicts and journal entries. It touches nothing.

mod columns;
mod command;
mod dependency;
mod drift;
mod entry;
mod input;
mod listing;
mod observation;
mod pairing;
mod reach;
mod reached;
mod record;
mod request;
mod session;
mod tables;
mod unit;
mod verdict;

pub use columns::*;
pub use command::*;
pub use dependency::*;
pub use drift::*;
pub use entry::*;
pub use input::*;
pub use listing::*;
pub use observation::*;
pub use pairing::*;
pub use reach::*;
pub use reached::*;
pub use record::*;
pub use request::*;
pub use session::*;
pub use tables::*;
pub use unit::*;
pub use verdict::*;
