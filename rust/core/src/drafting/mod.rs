//! Writes files for people to go on with: a plan, and the starts of expectations.

mod plan;
mod starter;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

pub use plan::{Draft, plan_of_lockfile};
pub use starter::write_starters;

use crate::error::{AtPath, Result};
use crate::qualify::plain;

/// Returns whether it was written. What is there already is left alone.
fn write_new(path: &Path, text: &str) -> Result<bool> {
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => file.and_then(|mut it| it.write_all(text.as_bytes())).map(|()| true).writing(path),
    }
}

/// For a comment, which a line break would end.
fn on_one_line(text: &str) -> String {
    Vec::from_iter(plain(text).split_whitespace()).join(" ")
}
