//! What can stop the engine. A package's failure is never one of these: it is a verdict.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cannot write to '{}': {source}.", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("Cannot read '{}': {source}.", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("'{}' already holds a run, and a run is never overwritten.", .0.display())]
    Occupied(PathBuf),
    #[error("Another process is writing the run in '{}'.", .0.display())]
    Locked(PathBuf),
    #[error("Line {line} of '{}' is damaged: {problem}.", path.display())]
    Damaged { path: PathBuf, line: usize, problem: String },
    #[error(
        "'{}' has format version {found}, and this valpack reads up to version {known}. Upgrade valpack to open it.",
        path.display()
    )]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error("{subject} is larger than {} MiB, the limit for {what}.", most >> 20)]
    TooLarge { subject: String, what: &'static str, most: u64 },
    #[error("Cannot use the source archive '{}': {problem}.", path.display())]
    Archive { path: PathBuf, problem: String },
    #[error("{}.", .0.join("; "))]
    Changed(Vec<String>),
    #[error("{0}.")]
    Foreign(String),
    #[error("Line {line} of '{}': {problem}.", path.display())]
    Plan { path: PathBuf, line: usize, problem: String },
    #[error("'{}' is not a lockfile of renv: {problem}.", path.display())]
    Lockfile { path: PathBuf, problem: String },
    #[error("{0}.")]
    DeviationLog(String),
    #[error("'{}' is in the way, and a bundle is never written over other files.", .0.display())]
    InTheWay(PathBuf),
    #[error("The bundle '{}' does not match its SHA256SUMS and journal:\n{}", path.display(), problems.join("\n"))]
    Tampered { path: PathBuf, problems: Vec<String> },
    #[error("The signatures of '{}' do not hold:\n{}", path.display(), problems.join("\n"))]
    Signatures { path: PathBuf, problems: Vec<String> },
    /// One that valpack calls is absent, or has failed.
    #[error("{0}.")]
    Program(String),
    #[error("{0}.")]
    Argument(String),
    #[error("`network = FALSE` needs Linux namespaces, and this system does not offer them.")]
    NoNamespaces,
    #[error(
        "Cannot start a process: {0}. Lower `jobs`, or raise the limit on processes (ulimit -u) or on memory (ulimit -v)."
    )]
    Limit(io::Error),
    #[error("valpack itself failed: {0}")]
    Internal(String),
}

impl Error {
    /// A thread or a child process could not be started.
    pub fn no_process(source: io::Error) -> Self {
        match source.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::OutOfMemory => Self::Limit(source),
            _ => Self::Internal(format!("cannot start a child process: {source}.")),
        }
    }

    /// A short name for programs. R makes it a condition class.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Write { source, .. } => match source.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "disk_full",
                _ => "write",
            },
            Self::Read { .. } => "read",
            Self::Changed(_) => "changed",
            Self::Plan { .. } | Self::Lockfile { .. } => "plan",
            Self::Foreign(_) => "merge",
            Self::DeviationLog(_) => "accepted",
            Self::Tampered { .. } | Self::Signatures { .. } => "verify",
            Self::Program(_) => "program",
            Self::Occupied(_) | Self::InTheWay(_) => "occupied",
            Self::Locked(_) => "locked",
            Self::Damaged { .. } => "damaged",
            Self::NewerFormat { .. } => "format",
            Self::TooLarge { .. } => "too_large",
            Self::Archive { .. } => "source",
            Self::Argument(_) => "argument",
            Self::Limit(_) => "limit",
            Self::NoNamespaces => "protection",
            Self::Internal(_) => "internal",
        }
    }
}

/// Names the file in an I/O error.
pub trait AtPath<T> {
    fn writing(self, path: &Path) -> Result<T>;
    fn reading(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Write { path: path.into(), source })
    }

    fn reading(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Read { path: path.into(), source })
    }
}
