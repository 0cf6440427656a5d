//! valpack's engine. It does not link to R: it starts R processes and judges what they report.
//!
//! Data moves one way:
//!
//! ```text
//! request -> listing -> schedule -> child -> observation -> judge -> journal -> record -> tables -> bundle
//! ```

mod bundle;
mod child;
mod dialogue;
mod digest;
mod error;
mod executor;
mod inventory;
mod journal;
mod judge;
mod listing;
mod log;
mod merge;
mod observation;
mod parallel;
mod parcel;
mod procfs;
mod record;
mod request;
mod reuse;
mod run;
mod schedule;
mod shell;
mod sources;
mod tables;
mod template;
mod trace;
mod transfer;
mod verdict;
mod workplace;

pub use bundle::{verify_bundle, write_bundle};
pub use digest::of_folders as folders_digest;
pub use error::{Error, Result};
pub use journal::{inspect_run, remove_run};
pub use merge::merge_runs;
pub use parallel::cores;
pub use parcel::{pack_results, unpack_assignment};
pub use record::Record;
pub use run::Run;
pub use shell::parse_command_line;
pub use sources::{source_digest, unpack_tests};
pub use tables::Tables;
pub use trace::Trace;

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
