//! What is installed or supplied on this machine, and its fingerprints.

mod compression;
mod inventory;
pub mod sources;

pub use inventory::Inventory;
