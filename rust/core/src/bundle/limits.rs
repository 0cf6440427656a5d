//! How much of a bundle's file is ever read into memory. The tables, pages and traces have no
//! limit, because they are only hashed, as a stream.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{AtPath, Error, Result};

/// A run of 250,000 units that were each tried three times takes about 100 MB.
pub const SUMS_MB: u64 = 256;
/// For the conclusion and for the deviation log. That is room for 100,000 entries.
pub const ENTRIES_MB: u64 = 128;

pub fn check_size(path: &Path, bytes: u64, limit_mb: u64) -> Result<()> {
    if bytes > limit_mb << 20 {
        Err(Error::TooLarge { path: path.into(), limit_mb })
    } else {
        Ok(())
    }
}

pub fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let file = File::open(path).reading(path)?;
    check_size(path, file.metadata().reading(path)?.len(), limit_mb)?;
    // A pipe does not know its size.
    let mut bytes = Vec::new();
    file.take((limit_mb << 20) + 1).read_to_end(&mut bytes).reading(path)?;
    check_size(path, bytes.len() as u64, limit_mb)?;
    Ok(bytes)
}
