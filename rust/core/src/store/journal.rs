//! The only store of a run: append-only JSON Lines, with the logs beside it.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::fcntl::{Flock, FlockArg};
use serde::Deserialize;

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
    synced: Instant,
    /// The sets of inputs that this writer has stored.
    input_ids: HashSet<String>,
}

impl Journal {
    fn new(file: Flock<File>, path: PathBuf) -> Self {
        Self { file, path, synced: Instant::now(), input_ids: HashSet::new() }
    }

    pub fn create(dir: &Path, request: &Request, at: f64) -> Result<Self> {
        let path = dir.join(JOURNAL);
        fs::create_dir_all(dir).writing(dir)?;
        if path.exists() || dir.join(LOGS).exists() {
            return Err(Error::Occupied(dir.into()));
        }
        let file = OpenOptions::new().append(true).create_new(true).open(&path).writing(dir)?;
        let mut journal = Self::new(lock(file, dir)?, path);
        journal.append(&Entry::Opened { format: FORMAT, at, request: request.clone().into() })?;
        Ok(journal)
    }

    /// Opens a journal to go on with it, and drops a last line that was cut.
    pub fn reopen(dir: &Path) -> Result<Self> {
        let (file, path) = (lock_existing(dir)?, dir.join(JOURNAL));
        let bytes = fs::read(&path).reading(&path)?;
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        file.set_len(whole as u64).writing(&path)?;
        Ok(Self::new(file, path))
    }

    /// After an error nothing more may be appended: a cut line is harmless only as the last.
    pub fn append(&mut self, entry: &Entry) -> Result<()> {
        if matches!(entry, Entry::Inputs { id, .. } if !self.input_ids.insert(id.clone())) {
            return Ok(());
        }
        let mut line = serde_json::to_vec(entry).map_err(io::Error::from).writing(&self.path)?;
        line.push(b'\n');
        self.file.write_all(&line).writing(&self.path)?;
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
    parse(&fs::read(&path).reading(&path)?, &path)
}

/// A last line without its newline was cut by a crash or a full disk, and is left out.
pub fn parse(bytes: &[u8], path: &Path) -> Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let version = lines.clone().next().and_then(|line| serde_json::from_slice(line).ok());
    if let Some(Version { format: found }) = version.filter(|v: &Version| v.format > FORMAT) {
        return Err(Error::NewerFormat { path: path.into(), found, known: FORMAT });
    }
    let entry = |(index, line): (usize, &[u8])| {
        serde_json::from_slice(line).map_err(|error| Error::Damaged {
            path: path.into(),
            line: index + 1,
            problem: error.to_string(),
        })
    };
    lines.enumerate().map(entry).collect()
}

pub(super) fn lock_existing(dir: &Path) -> Result<Flock<File>> {
    let path = dir.join(JOURNAL);
    lock(OpenOptions::new().append(true).open(&path).writing(&path)?, dir)
}
