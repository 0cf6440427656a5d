//! The only store of a run: append-only JSON Lines, with the logs beside it.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::fcntl::{Flock, FlockArg};

use super::{limits, lines};
use crate::error::{AtPath, Error, Result};
use crate::model::{Entry, JOURNAL, LOGS, Record, Request};

pub const FORMAT: u32 = 2;

/// Every entry reaches the kernel at once, and so survives a crash of R. This is how often
/// entries are also forced to the disk, against a crash of the machine.
const SYNC_EVERY: Duration = Duration::from_secs(5);

/// The writing end. It holds a lock, so a run has one writer.
pub struct Journal {
    file: Flock<File>,
    path: PathBuf,
    length: u64,
    synced: Instant,
    /// The sets of inputs that this writer has stored.
    input_ids: HashSet<String>,
}

impl Journal {
    fn new(file: Flock<File>, path: PathBuf, length: u64) -> Self {
        Self { file, path, length, synced: Instant::now(), input_ids: HashSet::new() }
    }

    pub fn create(dir: &Path, request: &Request, at: f64) -> Result<Self> {
        let path = dir.join(JOURNAL);
        fs::create_dir_all(dir).writing(dir)?;
        if path.exists() || dir.join(LOGS).exists() {
            return Err(Error::Occupied(dir.into()));
        }
        let file = OpenOptions::new().append(true).create_new(true).open(&path).writing(dir)?;
        let mut journal = Self::new(lock(file, dir)?, path, 0);
        journal.append(&Entry::Opened { format: FORMAT, at, request: request.clone().into() })?;
        Ok(journal)
    }

    /// Opens a journal to go on with it, and drops a last entry that was cut.
    pub fn reopen(dir: &Path) -> Result<Self> {
        let (file, path) = (lock_existing(dir)?, dir.join(JOURNAL));
        let source = BufReader::new(limits::JOURNAL.open(&path)?);
        let length = lines::length_of_whole_entries(source, &path)?;
        file.set_len(length).writing(&path)?;
        Ok(Self::new(file, path, length))
    }

    /// After an error nothing more may be appended: a cut line is harmless only as the last.
    pub fn append(&mut self, entry: &Entry) -> Result<()> {
        if matches!(entry, Entry::Inputs { id, .. } if !self.input_ids.insert(id.clone())) {
            return Ok(());
        }
        let bytes = lines::encode(entry, &self.path)?;
        self.length += bytes.len() as u64;
        limits::JOURNAL.check(self.length, "The record of this run")?;
        self.file.write_all(&bytes).writing(&self.path)?;
        if self.synced.elapsed() > SYNC_EVERY || matches!(entry, Entry::Closed { .. }) {
            self.file.sync_data().writing(&self.path)?;
            self.synced = Instant::now();
        }
        Ok(())
    }
}

fn lock(file: File, dir: &Path) -> Result<Flock<File>> {
    Flock::lock(file, FlockArg::LockExclusiveNonblock).or_else(|(_, errno)| match errno {
        nix::Error::EWOULDBLOCK => Err(Error::Locked(dir.into())),
        other => Err(io::Error::from(other)).writing(dir),
    })
}

pub fn read_record(dir: &Path) -> Result<Record> {
    Record::fold(dir, read(dir)?)
}

pub fn read(dir: &Path) -> Result<Vec<Entry>> {
    let path = dir.join(JOURNAL);
    lines::decode(BufReader::new(limits::JOURNAL.open(&path)?), &path)
}

/// Reads a journal that is in memory already. `path` is only for errors.
pub fn parse(bytes: &[u8], path: &Path) -> Result<Vec<Entry>> {
    lines::decode(bytes, path)
}

pub(super) fn lock_existing(dir: &Path) -> Result<Flock<File>> {
    let path = dir.join(JOURNAL);
    lock(OpenOptions::new().append(true).open(&path).writing(&path)?, dir)
}
