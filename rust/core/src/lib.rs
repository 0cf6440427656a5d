//! valpack's engine. It does not link to R: it starts R processes and judges what they report.
//!
//! Data moves one way:
//!
//! ```text
//! request -> listing -> schedule -> child -> observation -> judge -> journal -> record -> tables
//! ```

mod activity;
mod child;
mod dialogue;
mod digest;
mod error;
mod executor;
mod journal;
mod judge;
mod listing;
mod log;
mod observation;
mod record;
mod request;
mod run;
mod schedule;
mod sources;
mod tables;
mod verdict;
mod workplace;

pub use child::Launch;
pub use error::{Error, Result};
pub use journal::{RunInfo, inspect_run, remove_run};
pub use record::Record;
pub use request::Request;
pub use run::{Progress, Run};
pub use sources::{source_digest, unpack_tests};
pub use tables::Tables;

/// Property tests use one fixed seed, so that a failure recurs.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(20_270_102),
        failure_persistence: None,
        ..Default::default()
    }
}
