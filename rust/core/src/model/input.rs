//! What a batch read of the world outside its packages. Reuse needs all of it to be as it was.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Whether something is at this path, of what kind, and with what permissions.
    Presence(PathBuf),
    /// That, and a file's size and time.
    Attributes(PathBuf),
    /// A file's bytes. Starting a program reads it.
    Content(PathBuf),
    /// The names in a folder.
    Names(PathBuf),
    /// The value of the masked environment variable of this name.
    Secret(String),
    /// Something that valpack cannot look at again, such as a server. The text says what.
    Unknown(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    pub of: Subject,
    /// `None` if there is no telling what the batch saw.
    pub digest: Option<String>,
}

impl Subject {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Presence(path)
            | Self::Attributes(path)
            | Self::Content(path)
            | Self::Names(path) => Some(path),
            Self::Secret(_) | Self::Unknown(_) => None,
        }
    }
}
