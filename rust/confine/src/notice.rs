//! What a warden tells the engine, as lines of JSON.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    /// From here on, every access is told.
    Watching,
    Saw(Access),
    /// The last notice. All that the child started is gone too.
    Ended(End),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    NotStarted(String),
}

/// What a child or one of its descendants set out to do outside the scratch folder. The attempt
/// counts, whether or not it succeeds.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    /// Asked whether something is there.
    Probed(PathBuf),
    /// Asked for its size and time too.
    Measured(PathBuf),
    /// Opened a file or a folder, or started a program.
    Read(PathBuf),
    /// Made a link to it. What goes through the link is not seen.
    Linked(PathBuf),
    /// Changed it, or the copy of it that is thrown away.
    Wrote(PathBuf),
    /// Could not change it, and could have without valpack.
    Refused(PathBuf),
    /// Took an address for a server of its own.
    Served(String),
    /// Connected to an address.
    Called(String),
    /// Was at a limit of the machine.
    Lacked(Shortage),
    /// Got a seed from the system, which may be behind all that the process does from here on.
    Seeded,
    /// Did something that the warden could not make out.
    Unseen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shortage {
    Disk,
    Memory,
    Processes,
}

impl Access {
    pub fn path(&self) -> Option<&PathBuf> {
        use Access::*;
        match self {
            Probed(path) | Measured(path) | Read(path) | Linked(path) | Wrote(path)
            | Refused(path) => Some(path),
            Served(_) | Called(_) | Lacked(_) | Seeded | Unseen => None,
        }
    }
}
