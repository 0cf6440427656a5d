//! The only store of a run: append-only JSON Lines, with the logs beside it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use nix::fcntl::{Flock, FlockArg};
use serde::{Deserialize, Serialize};

use crate::error::{AtPath, Error, Result};
use crate::inventory::{Dependency, Identity};
use crate::listing::Origin;
use crate::request::{BatchId, Request};
use crate::verdict::{Case, Verdict};

pub const FORMAT: u32 = 1;
pub const JOURNAL: &str = "journal.jsonl";
pub const LOGS: &str = "logs";

/// Every entry reaches the kernel at once, and so survives a crash of R. This is how often
/// entries are also forced to the disk, against a crash of the machine.
const SYNC_EVERY: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "snake_case")]
pub enum Entry {
    Opened {
        format: u32,
        at: f64,
        request: Request,
    },
    Resumed {
        at: f64,
    },
    Identified {
        dependency: Dependency,
        identity: Option<Identity>,
    },
    /// Packages that a batch loaded or looked for, and shared libraries that it loaded.
    Uses {
        batch: BatchId,
        dependencies: Vec<Dependency>,
    },
    /// The batch's other entries are copies from an earlier run.
    Reused {
        batch: BatchId,
        from: PathBuf,
    },
    Listed {
        batch: BatchId,
        units: Vec<String>,
        suite: Option<Suite>,
    },
    Attempt(Attempt),
    Row {
        #[serde(flatten)]
        row: Row,
        /// Where the verdict was given.
        host: String,
    },
    /// Why a worker left the batch's remaining units without rows. It holds until the run resumes.
    Setback {
        batch: BatchId,
        #[serde(flatten)]
        verdict: Verdict,
    },
    /// The package's files were not the same at the end of the run.
    Changed {
        package: String,
    },
    Closed {
        at: f64,
        interrupted: bool,
    },
}

impl Entry {
    pub fn batch_mut(&mut self) -> Option<&mut BatchId> {
        match self {
            Self::Uses { batch, .. }
            | Self::Reused { batch, .. }
            | Self::Listed { batch, .. }
            | Self::Attempt(Attempt { batch, .. })
            | Self::Row { row: Row { batch, .. }, .. }
            | Self::Setback { batch, .. } => Some(batch),
            Self::Opened { .. }
            | Self::Resumed { .. }
            | Self::Identified { .. }
            | Self::Changed { .. }
            | Self::Closed { .. } => None,
        }
    }
}

/// Where a batch's tests came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub origin: Origin,
    pub path: PathBuf,
    pub sha256: String,
}

/// Why an attempt was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// After all the units before it, as R CMD check would run it.
    InOrder,
    /// Without some of those, after a split or a restart.
    OutOfOrder,
    /// Once more after a failure, in a new process and folder.
    Alone,
    /// Only to set the scene for a later unit. It does not change this unit's row.
    Predecessor,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub batch: BatchId,
    pub unit: String,
    /// Counts this unit's attempts from 1.
    pub number: u32,
    pub role: Role,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub host: String,
    pub started: f64,
    pub elapsed: f64,
    pub warnings: u32,
    /// Relative to the run's folder.
    pub log: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
}

/// A unit's final verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub batch: BatchId,
    pub unit: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The number of the attempt that the row shows.
    pub attempt: Option<u32>,
}

pub fn this_host() -> String {
    nix::unistd::gethostname().unwrap_or_default().to_string_lossy().into_owned()
}

/// Seconds since 1970, to the millisecond.
pub fn now() -> f64 {
    seconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

pub fn seconds(duration: Duration) -> f64 {
    duration.as_millis() as f64 / 1000.0
}

/// The writing end. It holds a lock, so a run has one writer.
pub struct Journal {
    file: Flock<File>,
    path: PathBuf,
    synced: Instant,
}

impl Journal {
    pub fn create(dir: &Path, request: &Request, at: f64) -> Result<Self> {
        let path = dir.join(JOURNAL);
        fs::create_dir_all(dir).writing(dir)?;
        if path.exists() || dir.join(LOGS).exists() {
            return Err(Error::Occupied(dir.into()));
        }
        let file = OpenOptions::new().append(true).create_new(true).open(&path).writing(dir)?;
        let mut journal = Self { file: lock(file, dir)?, path, synced: Instant::now() };
        journal.append(&Entry::Opened { format: FORMAT, at, request: request.clone() })?;
        Ok(journal)
    }

    /// Opens a journal to go on with it, and drops a last line that was cut.
    pub fn reopen(dir: &Path) -> Result<Self> {
        let (file, path) = (lock_existing(dir)?, dir.join(JOURNAL));
        let bytes = fs::read(&path).reading(&path)?;
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        file.set_len(whole as u64).writing(&path)?;
        Ok(Self { file, path, synced: Instant::now() })
    }

    /// After an error nothing more may be appended: a cut line is harmless only as the last.
    pub fn append(&mut self, entry: &Entry) -> Result<()> {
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

/// Stores one attempt's log and returns its path within the run's folder.
pub fn write_log(dir: &Path, folder: &str, stem: &str, text: &str) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let stem: String = stem.chars().take(120).map(|c| if is_plain(c) { c } else { '_' }).collect();
    let relative = format!("{LOGS}/{folder}/{stem}.log");
    put_log(dir, &relative, text.as_bytes()).map(|()| relative)
}

/// `log` is a path within the run's folder.
pub fn put_log(dir: &Path, log: &str, bytes: &[u8]) -> Result<()> {
    let path = dir.join(log);
    let parent = path.parent().unwrap_or(dir);
    fs::create_dir_all(parent).writing(parent)?;
    fs::write(&path, bytes).writing(&path)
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

#[derive(Debug, Serialize)]
pub struct RunInfo {
    pub started: Option<f64>,
    pub packages: Option<usize>,
    pub state: &'static str,
}

/// Describes a run for a listing, in which one damaged run must not hide the others.
pub fn inspect_run(dir: &Path) -> RunInfo {
    let entries = read(dir).unwrap_or_default();
    let Some(Entry::Opened { at, request, .. }) = entries.first() else {
        return RunInfo { started: None, packages: None, state: "unreadable" };
    };
    let state = match entries.last() {
        Some(Entry::Closed { interrupted: false, .. }) => "finished",
        _ if matches!(lock_existing(dir), Err(Error::Locked(_))) => "running",
        _ => "unfinished",
    };
    RunInfo { started: Some(*at), packages: Some(request.packages.len()), state }
}

/// Deletes what valpack wrote, and the folder too if that leaves it empty.
pub fn remove_run(dir: &Path) -> Result<()> {
    let _lock = lock_existing(dir)?;
    if dir.join(LOGS).exists() {
        fs::remove_dir_all(dir.join(LOGS)).writing(dir)?;
    }
    fs::remove_file(dir.join(JOURNAL)).writing(dir)?;
    let _ = fs::remove_dir(dir);
    Ok(())
}

fn lock_existing(dir: &Path) -> Result<Flock<File>> {
    let path = dir.join(JOURNAL);
    lock(OpenOptions::new().append(true).open(&path).writing(&path)?, dir)
}

#[cfg(test)]
mod tests;
