//! Whether a write fails because of valpack. The warden is not confined, so it can compare.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access, getegid, geteuid};

use super::enter::allowed_by_landlock;
use super::process::Caller;
use crate::Setup;

/// `place` is the file that is to be written, or the folder that is to gain or lose an entry.
pub fn is_refused(setup: &Setup, caller: &Caller, place: &Path) -> bool {
    let may_write = |path: &Path| access(path, AccessFlags::W_OK).is_ok();
    let Some(place) = place.canonicalize().ok().filter(|place| may_write(place)) else {
        return false;
    };
    let as_the_child_sees_it =
        caller.in_proc("root").join(place.strip_prefix("/").unwrap_or(&place));
    let is_read_only = || as_the_child_sees_it.exists() && !may_write(&as_the_child_sees_it);
    is_refused_by_landlock(setup, &place)
        || setup.holder.is_some() && (is_read_only() || cannot_be_copied(setup, &place))
}

pub fn is_refused_by_landlock(setup: &Setup, place: &Path) -> bool {
    setup.uses_landlock && !allowed_by_landlock(setup).any(|folder| place.starts_with(folder))
}

/// A user namespace knows one owner and one group, and its overlays copy only what has those.
fn cannot_be_copied(setup: &Setup, place: &Path) -> bool {
    let Some(top) = overlay_of(setup, place).filter(|_| !geteuid().is_root()) else { return false };
    let own = (geteuid().as_raw(), getegid().as_raw());
    let mut copied = place.ancestors().take_while(|path| path != top);
    copied.any(|path| path.metadata().is_ok_and(|it| (it.uid(), it.gid()) != own))
}

pub fn overlay_of<'a>(setup: &'a Setup, path: &Path) -> Option<&'a PathBuf> {
    let is_inside = |folder: &&PathBuf| path.starts_with(folder);
    let is_real = setup.bounds.open_folders().any(|folder| is_inside(&folder));
    setup.bounds.discarding.iter().find(is_inside).filter(|_| !is_real)
}

/// A file cannot be moved or linked from one mount to another, and namespaces add mounts.
pub fn is_parted(setup: &Setup, folders: [&Path; 2]) -> bool {
    let mount = |folder: &Path| {
        let added = setup.bounds.open_folders().chain(&setup.bounds.discarding);
        added.filter(|top| folder.starts_with(top)).max()
    };
    let [one, other] = folders.map(|folder| folder.metadata().ok().map(|it| it.dev()));
    setup.holder.is_some()
        && one.is_some()
        && one == other
        && mount(folders[0]) != mount(folders[1])
}
