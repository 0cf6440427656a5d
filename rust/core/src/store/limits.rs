//! How large anything may be that is read back. Writers keep to the same limits, so valpack never
//! stores what it would refuse.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{AtPath, Error, Result};

#[derive(Clone, Copy)]
pub struct Limit {
    what: &'static str,
    pub bytes: u64,
}

/// The longest are attempts, at about 250 bytes a case. Parsing takes many times a line's size.
pub const LINE: Limit = Limit { what: "a line of a journal", bytes: 64 << 20 };
pub const JOURNAL: Limit = Limit { what: "a journal", bytes: 2 << 30 };
/// Only 256 KiB of a unit's output are kept, and as much of its difference from saved output.
pub const LOG: Limit = Limit { what: "a log", bytes: 16 << 20 };
/// Before compression. A unit's values take 1 MiB at most, and its output 8.
pub const RESULTS: Limit = Limit { what: "the results of a unit", bytes: 64 << 20 };
/// It travels as one R string, which cannot hold 2 GiB.
pub const SHIPMENT: Limit = Limit { what: "what travels between hosts", bytes: 1 << 30 };
/// A run of 250,000 units that were each tried three times takes about 100 MB.
pub const SEAL: Limit = Limit { what: "the seal of a bundle", bytes: 256 << 20 };
/// Room for an entry for each of 250,000 units.
pub const DEVIATIONS: Limit = Limit { what: "a list of deviations", bytes: 512 << 20 };
/// Also a lockfile, or a logo. The plan and its logo have to fit into a line of the journal.
pub const PLAN: Limit = Limit { what: "a plan", bytes: 8 << 20 };
pub const SIGNATURE: Limit = Limit { what: "a signature", bytes: 1 << 20 };
/// It holds every row of the journal, and a few of its cases.
pub const REPORT: Limit = Limit { what: "a report", bytes: JOURNAL.bytes };

impl Limit {
    pub fn check(self, size: u64, subject: impl Display) -> Result<()> {
        if size <= self.bytes {
            return Ok(());
        }
        Err(Error::TooLarge { subject: subject.to_string(), what: self.what, most: self.bytes })
    }

    pub fn check_file(self, size: u64, path: &Path) -> Result<()> {
        self.check(size, format_args!("'{}'", path.display()))
    }

    /// Refuses a file by its size, before any of it is read.
    pub fn open(self, path: &Path) -> Result<File> {
        let file = File::open(path).reading(path)?;
        self.check_file(file.metadata().reading(path)?.len(), path).map(|()| file)
    }

    pub fn read(self, path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // A device has no size, and a file may still be growing.
        self.open(path)?.take(self.bytes + 1).read_to_end(&mut bytes).reading(path)?;
        self.check_file(bytes.len() as u64, path).map(|()| bytes)
    }
}
