//! A bundle's folder is there whole or not at all.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::seal::SUMS;
use crate::digest;
use crate::error::{AtPath, Error, Result};

/// The one thing on an empty disk.
pub const LOST_AND_FOUND: &str = "lost+found";

/// Holds the files under another name until all are written. Dropping it removes them.
pub struct Staging {
    files: TempDir,
    target: PathBuf,
}

pub fn refuse_if_taken(path: &Path) -> Result<()> {
    let is_free = match fs::read_dir(path) {
        Ok(mut entries) => entries.all(|it| it.is_ok_and(|it| it.file_name() == LOST_AND_FOUND)),
        Err(_) => path.symlink_metadata().is_err(),
    };
    if is_free { Ok(()) } else { Err(Error::InTheWay(path.into())) }
}

impl Staging {
    pub fn new(target: &Path) -> Result<Self> {
        refuse_if_taken(target)?;
        // A folder that exists may be a mount point, which can be filled but not replaced.
        let place = if target.is_dir() { target } else { target.parent().unwrap_or(target) };
        fs::create_dir_all(place).writing(target)?;
        let files = tempfile::Builder::new()
            .prefix(".valpack-draft-")
            .permissions(Permissions::from_mode(0o777))
            .tempdir_in(place)
            .writing(target)?;
        Ok(Self { files, target: target.into() })
    }

    pub fn make_folder(&self, name: &Path) -> Result<()> {
        fs::create_dir_all(self.files.path().join(name)).writing(&self.target)
    }

    /// Returns the name with the file's digest.
    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<(String, String)> {
        fs::write(self.files.path().join(name), bytes).writing(&self.target.join(name))?;
        Ok((name.into(), digest::of_bytes(bytes)))
    }

    pub fn finish(self) -> Result<()> {
        let (from, to) = (self.files.path(), &self.target);
        if !from.starts_with(to) {
            return fs::rename(from, to).writing(to);
        }
        let entries = fs::read_dir(from).writing(to)?.map(|entry| Ok(entry?.file_name()));
        let mut names = entries.collect::<io::Result<Vec<_>>>().writing(to)?;
        // Without its seal, a folder that was cut short never verifies.
        names.sort_by_key(|name| name == SUMS);
        names.iter().try_for_each(|name| fs::rename(from.join(name), to.join(name)).writing(to))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn an_empty_folder_is_filled_and_not_replaced() {
        let disk = tempfile::tempdir().unwrap();
        fs::create_dir(disk.path().join(LOST_AND_FOUND)).unwrap();
        let inode = || disk.path().metadata().unwrap().ino();
        let count = || fs::read_dir(disk.path()).unwrap().count();
        let before = inode();

        Staging::new(disk.path()).unwrap().put("given-up", b"1").unwrap();
        assert_eq!(count(), 1);

        let staging = Staging::new(disk.path()).unwrap();
        staging.put(SUMS, b"1").unwrap();
        staging.finish().unwrap();
        assert_eq!((inode(), count()), (before, 2));
        assert!(matches!(Staging::new(disk.path()), Err(Error::InTheWay(_))));
    }
}
