//! SHA-256 of files and of folders.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use digest_io::IoWrapper;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::error::{AtPath, Result};

pub fn of_bytes(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn of_file(path: &Path) -> Result<String> {
    hash_file::<Sha256>(path)
}

/// dpkg records these.
pub fn md5_of_file(path: &Path) -> Result<String> {
    hash_file::<md5::Md5>(path)
}

fn hash_file<D: Digest + sha2::digest::Update>(path: &Path) -> Result<String> {
    let mut hasher = IoWrapper(D::new());
    let file = File::open(path).reading(path)?;
    io::copy(&mut io::BufReader::with_capacity(1 << 16, file), &mut hasher).reading(path)?;
    Ok(hex::encode(hasher.0.finalize()))
}

pub fn of_folders(root: &Path, folders: &[&str]) -> String {
    of_bytes(file_list(root, folders))
}

/// What `sha256sum` prints for the files in `folders`, given their paths from `root` in byte order.
/// What cannot be read here cannot be read by R either, and counts by its name.
pub fn file_list(root: &Path, folders: &[&str]) -> String {
    let line = |file: PathBuf| {
        let name = file.strip_prefix(root).unwrap_or(&file).display();
        format!("{}  {name}\n", of_file(&file).unwrap_or_default())
    };
    files_in(root, folders).into_iter().map(line).collect()
}

/// Links are followed, since what they lead to is what R reads.
pub fn files_in(root: &Path, folders: &[&str]) -> Vec<PathBuf> {
    let entries =
        folders.iter().flat_map(|folder| WalkDir::new(root.join(folder)).follow_links(true));
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    let mut files = Vec::from_iter(files.map(walkdir::DirEntry::into_path));
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files
}
