//! What a child may do, and how it is held to that.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

const FILE: &str = "setup.json";

/// All paths are free of links.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Bounds {
    /// The run's scratch folder, and the part of it that belongs to this child.
    pub scratch: PathBuf,
    pub own: PathBuf,
    /// The other folders in which writes reach the disk.
    pub writable: Vec<PathBuf>,
    /// The folders in which writes succeed and are thrown away. None is inside another.
    pub discarding: Vec<PathBuf>,
    pub network: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Setup {
    pub bounds: Bounds,
    /// The process whose namespaces the child joins.
    pub holder: Option<u32>,
    pub uses_landlock: bool,
    pub is_watched: bool,
    /// Where R starts.
    pub work: PathBuf,
    /// The environment variables that name the child's scratch folders.
    pub folders: Vec<(String, PathBuf)>,
}

impl Bounds {
    pub(crate) fn open_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.writable.iter().chain([&self.own])
    }
}

impl Setup {
    pub fn write(&self, home: &Path) -> io::Result<()> {
        fs::write(home.join(FILE), serde_json::to_vec(self)?)
    }

    /// The working folder has to be the child's home.
    pub fn read() -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(FILE)?)?)
    }

    pub(crate) fn move_in(&self) -> io::Result<()> {
        for (name, folder) in &self.folders {
            // SAFETY: this runs in a new fork, which has one thread.
            unsafe { env::set_var(name, folder) };
        }
        env::set_current_dir(&self.work)
    }
}

/// An absolute path with `..` taken at its word, which is right unless it follows a link.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
