//! What is installed or supplied on this machine, and its fingerprints.

mod compression;
mod description;
pub mod installation;
mod inventory;
pub mod snapshot;
pub mod sources;
mod surroundings;

pub use inventory::Inventory;
