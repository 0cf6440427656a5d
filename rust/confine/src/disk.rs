//! Questions about a file system.

use std::path::Path;

use nix::sys::statvfs::statvfs;

/// With less room than this, a failure may be the disk's.
const LEAST_FREE_BYTES: u128 = 1024 * 1024;

pub fn is_disk_full(folder: &Path) -> bool {
    statvfs(folder).is_ok_and(|disk| {
        let free = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
        let lacks_inodes = disk.files() > 0 && disk.files_available() == 0;
        disk.blocks() > 0 && free < LEAST_FREE_BYTES || lacks_inodes
    })
}

/// Whether a program in this folder could be started. On a `noexec` mount, none can.
pub fn allows_programs(folder: &Path) -> bool {
    #[cfg(target_os = "linux")]
    return statvfs(folder)
        .is_ok_and(|it| !it.flags().contains(nix::sys::statvfs::FsFlags::ST_NOEXEC));
    #[cfg(not(target_os = "linux"))]
    folder.is_dir()
}
