//! SHA-256 of files and of folders.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::error::{AtPath, Result};

pub fn of_bytes(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn of_file(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    let file = File::open(path).reading(path)?;
    io::copy(&mut io::BufReader::with_capacity(1 << 16, file), &mut hasher).reading(path)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// The digest of what `sha256sum` prints for the files in `folders`, given their paths from `root`
/// in byte order. Links are followed. A folder that does not exist adds nothing.
pub fn of_folders(root: &Path, folders: &[&str]) -> Result<String> {
    let mut files = Vec::new();
    for folder in folders {
        for entry in WalkDir::new(root.join(folder)).follow_links(true) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                Ok(_) => {}
                // A link that leads nowhere, or in a circle, has no content.
                Err(error) if error.io_error().is_none_or(is_absent) => {}
                Err(error) => return Err(io::Error::from(error)).reading(root),
            }
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    let line = |file: &Path| {
        let name = file.strip_prefix(root).unwrap_or(file).display();
        Ok(format!("{}  {name}\n", of_file(file)?))
    };
    files.iter().map(|file| line(file)).collect::<Result<String>>().map(of_bytes)
}

fn is_absent(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::NotFound
}
