//! valpack's engine. It does not link to R: it starts R processes and judges what they report.
//!
//! Data moves one way:
//!
//! ```text
//! request -> listing -> schedule -> child -> observation -> judge -> journal -> record -> tables -> bundle
//! ```

mod bundle;
mod digest;
mod document;
mod drafting;
mod drift;
mod error;
mod host;
mod judge;
mod library;
mod model;
mod parallel;
mod process;
mod qualify;
mod run;
mod schedule;
mod sheet;
mod shell;
mod store;
mod trace;

pub use bundle::{
    assess, check_against_bundle, check_signatures, describe_run, list_signatures, refuse_if_taken,
    sign, verify_bundle, write_bundle, write_changes_page, write_document,
};
pub use digest::of_folders as folders_digest;
pub use document::conclusion_alone;
pub use drafting::{Draft, plan_of_lockfile, write_starters};
pub use error::{Error, Result};
pub use library::installation::read_lockfile;
pub use library::sources::{source_digest, source_parts, unpack_source};
pub use model::{
    Check, ColumnType, Kind, MASK, Machine, Reached, Record, SessionChange, Tables, Tabular,
};
pub use parallel::cores;
pub use process::{best_protection, choose_variables, mask_secrets};
pub use qualify::reuse::obstacles as reuse_obstacles;
pub use qualify::{
    Assessment, Changes, Log, Matrix, TextRow, TextTable, compare, installation_outcome,
};
pub use run::{Run, list_units};
pub use sheet::{read_deviation_log, write_deviation_log};
pub use shell::parse_command_line;
pub use store::drift::{baseline_digest, compare_records};
pub use store::logs::read_log;
pub use store::merge::merge_runs;
pub use store::plan::read_plan;
pub use store::read_record;
pub use store::runs::{inspect_run, remove_run};
pub use store::shipment::{pack_results, unpack_assignment};
pub use trace::Trace;
pub use valpack_confine::allows_programs;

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
