//! A library for the template R: it forks that process into a new child under a new warden.
//!
//! ```text
//! template ── warden ── child
//! ```
//!
//! The child differs from one that was started anew only in its clock and its command line. R's
//! own `mcfork()` would not do, since it marks the child and leaves it the parent's files.
#![cfg(target_os = "linux")]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::errno::Errno;
use nix::libc;
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{ForkResult, fork, setsid};
use valpack_confine::{Setup, enter};

/// For R's `.C()`. The paths are the warden's program, the script that R is reading, and the home
/// of the new child. `pid` becomes the warden's in the template, 0 in the child, or -1 on failure.
///
/// # Safety
/// `paths` must point to three C strings, and `pid` to an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_fork(paths: *const [*const c_char; 3], pid: *mut c_int) {
    // SAFETY: as the caller has promised.
    unsafe {
        let [warden, script, home] =
            (*paths).map(|path| Path::new(OsStr::from_bytes(CStr::from_ptr(path).to_bytes())));
        *pid = fork_into(warden, script, home).unwrap_or(-1);
    }
}

fn fork_into(warden: &Path, script: &Path, home: &Path) -> io::Result<c_int> {
    reap_earlier_wardens();
    let script = descriptor_of(script)?;
    // A socket's whole path may be too long for its address.
    std::env::set_current_dir(home)?;
    let lifeline = UnixStream::connect("lifeline")?;
    // SAFETY: R has one thread. A BLAS that has more puts them to rest in a fork handler.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        return Ok(child.as_raw());
    }
    if split_from_warden(warden, lifeline, script).is_err() {
        // SAFETY: it ends the process without running the template's exit handlers.
        unsafe { libc::_exit(1) }
    }
    Ok(0)
}

/// Returns in the child only.
fn split_from_warden(warden: &Path, lifeline: UnixStream, script: RawFd) -> io::Result<()> {
    let output = File::options().write(true).open("output")?;
    replace(libc::STDOUT_FILENO, &output)?;
    replace(libc::STDERR_FILENO, &output)?;
    replace(script, &File::open("script.R")?)?;
    setsid()?;
    prctl::set_child_subreaper(true)?;
    let (wardens_end, mut link) = UnixStream::pair()?;
    // SAFETY: a fork has one thread.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        let mut command = Command::new(warden);
        command.args(["--adopt", &child.to_string()]);
        return Err(command
            .stdin(OwnedFd::from(lifeline))
            .stdout(OwnedFd::from(wardens_end))
            .exec());
    }
    setsid()?;
    enter(&Setup::read()?, &link).inspect_err(|error| drop(write!(link, "{error}")))?;
    Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
}

fn reap_earlier_wardens() {
    while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok_and(|it| it != WaitStatus::StillAlive) {}
}

fn descriptor_of(file: &Path) -> io::Result<RawFd> {
    let mut links = fs::read_dir("/proc/self/fd")?.flatten();
    let link = links.find(|link| fs::read_link(link.path()).is_ok_and(|target| target == file));
    link.and_then(|link| link.file_name().to_str()?.parse().ok()).ok_or(Errno::EBADF.into())
}

fn replace(descriptor: RawFd, with: &File) -> nix::Result<()> {
    // SAFETY: the descriptor stays open, so whoever owns it can go on using it.
    Errno::result(unsafe { libc::dup2(with.as_raw_fd(), descriptor) }).map(drop)
}
