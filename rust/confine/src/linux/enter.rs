//! What a new child does to itself before it becomes R, or goes on as R.

use std::fs::{self, File};
use std::io::{self, IoSlice};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use caps::CapSet;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, path_beneath_rules,
};
use nix::sched::{CloneFlags, setns};
use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};

use super::{SHARED_MEMORY, filter};
use crate::Setup;

/// Confines this process, which must have one thread. The warden gets one byte in any case, and
/// with it the means to watch, if there are any.
pub fn enter(setup: &Setup, warden: &UnixStream) -> io::Result<()> {
    let outcome = confine(setup);
    let listener = (outcome.is_ok() && setup.is_watched).then(filter::install).flatten();
    let descriptors = Vec::from_iter(listener.iter().map(OwnedFd::as_raw_fd));
    let rights = Vec::from_iter(listener.iter().map(|_| ControlMessage::ScmRights(&descriptors)));
    sendmsg::<()>(warden.as_raw_fd(), &[IoSlice::new(&[0])], &rights, MsgFlags::empty(), None)?;
    outcome
}

fn confine(setup: &Setup) -> io::Result<()> {
    setup.holder.map_or(Ok(()), join)?;
    if setup.uses_landlock && !restrict(setup).map_err(io::Error::other)? {
        return Err(io::Error::other("Landlock is not in force"));
    }
    setup.move_in()
}

fn join(holder: u32) -> io::Result<()> {
    for kind in ["user", "mnt", "net"] {
        let [own, wanted] =
            ["self".into(), holder.to_string()].map(|of| format!("/proc/{of}/ns/{kind}"));
        // A kernel may lack a kind, and then there is no such file.
        if fs::read_link(own).ok() != fs::read_link(&wanted).ok() {
            setns(File::open(wanted)?, CloneFlags::empty())?;
        }
    }
    // Joining a user namespace gives every capability in it, and permissions would mean nothing.
    if !nix::unistd::geteuid().is_root() {
        caps::clear(None, CapSet::Permitted).map_err(io::Error::other)?;
    }
    Ok(())
}

/// The first version forbids moving a file to another folder, which R does all the time.
pub fn has_landlock() -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(AccessFs::from_write(ABI::V2)).and_then(Ruleset::create).is_ok()
}

/// The folders in which Landlock lets the child change anything.
pub(super) fn allowed_by_landlock(setup: &Setup) -> impl Iterator<Item = &Path> {
    let folders = setup.bounds.open_folders().chain(&setup.bounds.discarding);
    folders.map(PathBuf::as_path).chain([Path::new(SHARED_MEMORY)])
}

fn restrict(setup: &Setup) -> Result<bool, RulesetError> {
    let writing = AccessFs::from_write(ABI::V3);
    let status = Ruleset::default()
        .handle_access(writing)?
        .create()?
        .add_rules(path_beneath_rules(allowed_by_landlock(setup), writing))?
        .add_rules(path_beneath_rules(["/dev", "/proc"], AccessFs::WriteFile | AccessFs::Truncate))?
        .restrict_self()?;
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}
