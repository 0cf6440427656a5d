//! Builds the namespaces of one lane, in which the file system is read-only or a throwaway copy.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io;
use std::net::UdpSocket;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{getegid, geteuid};

use super::SHARED_MEMORY;
use crate::Bounds;

const NOTHING: Option<&str> = None;

/// Moves this process into new namespaces. They last while it, or a child that joined, lives.
pub fn hold(bounds: &Bounds) -> io::Result<()> {
    let is_privileged = leave_namespaces(bounds.network)?;
    // What the system mounts later still arrives here, and nothing of ours goes out.
    mount(NOTHING, "/", NOTHING, MsFlags::MS_REC | MsFlags::MS_SLAVE, NOTHING)?;

    // Opened before anything covers them. In this order, a folder comes before those inside it.
    let real = BTreeSet::from_iter(bounds.open_folders().chain([&bounds.scratch]));
    let real = real.into_iter().map(|folder| Ok((folder, handle(folder)?)));
    let real = real.collect::<io::Result<Vec<_>>>()?;

    // The changes are kept in memory, under a folder that is covered again below.
    mount_memory(&bounds.scratch)?;
    std::env::set_current_dir(&bounds.scratch)?;
    // Where the kernel or the file system allows no overlay, the folder becomes read-only.
    let overlaid = bounds.discarding.iter().enumerate();
    let overlaid = overlaid.filter(|&(at, folder)| overlay(folder, at, is_privileged).is_ok());
    let mut throwaway = Vec::from_iter(overlaid.map(|(_, folder)| folder.as_path()));
    let shared_memory = Path::new(SHARED_MEMORY);
    let is_needed = bounds.discarding.iter().any(|folder| folder == shared_memory);
    if !is_needed && mount_memory(shared_memory).is_ok() {
        throwaway.push(shared_memory);
    }
    for (folder, original) in &real {
        let below = if **folder == bounds.scratch { MsFlags::empty() } else { MsFlags::MS_REC };
        fs::create_dir_all(folder)?;
        mount(Some(&by_handle(original)), *folder, NOTHING, MsFlags::MS_BIND | below, NOTHING)?;
    }

    let stays_open = |point: &Path| {
        throwaway.contains(&point)
            || point.starts_with("/proc")
            || bounds.open_folders().any(|folder| point.starts_with(folder))
    };
    // Of several mounts at one point, the last is the one on top.
    let mounts = BTreeMap::from_iter(read_mounts()?.into_iter().map(|it| (it.point, it.options)));
    let mut others = mounts.iter().filter(|(point, _)| !stays_open(point));
    others.try_for_each(|(point, options)| make_read_only(point, options))
}

/// Returns whether that needed no user namespace.
fn leave_namespaces(has_network: bool) -> io::Result<bool> {
    let mut flags = CloneFlags::CLONE_NEWNS;
    flags.set(CloneFlags::CLONE_NEWNET, !has_network);
    let (user, group) = (geteuid(), getegid());
    let is_privileged = user.is_root() && unshare(flags).is_ok();
    if !is_privileged {
        unshare(flags | CloneFlags::CLONE_NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    if !has_network {
        start_loopback()?;
    }
    Ok(is_privileged)
}

fn start_loopback() -> io::Result<()> {
    let socket = UdpSocket::bind("0.0.0.0:0")?;
    // SAFETY: zeros are a valid `ifreq`, and the request reads no more than one.
    unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        Errno::result(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request))?;
    }
    Ok(())
}

fn mount_memory(at: &Path) -> nix::Result<()> {
    mount(Some("tmpfs"), at, Some("tmpfs"), MsFlags::empty(), NOTHING)
}

fn overlay(folder: &Path, number: usize, is_privileged: bool) -> io::Result<()> {
    let (lower, upper, work) = (handle(folder)?, format!("upper{number}"), format!("work{number}"));
    fs::create_dir(&upper)?;
    fs::create_dir(&work)?;
    fs::set_permissions(&upper, lower.metadata()?.permissions())?;
    // By its handle, since a path may hold the commas and colons that separate the options.
    let options = format!(
        "lowerdir={},upperdir={upper},workdir={work},{}",
        by_handle(&lower).display(),
        if is_privileged { "redirect_dir=on" } else { "userxattr" }
    );
    Ok(mount(Some("overlay"), folder, Some("overlay"), MsFlags::empty(), Some(&*options))?)
}

fn make_read_only(point: &Path, options: &str) -> io::Result<()> {
    // A user namespace may not drop these.
    let kept = options.split(',').map(|option| match option {
        "nosuid" => MsFlags::MS_NOSUID,
        "nodev" => MsFlags::MS_NODEV,
        "noexec" => MsFlags::MS_NOEXEC,
        _ => MsFlags::empty(),
    });
    let flags = MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY | kept.collect();
    match mount(NOTHING, point, NOTHING, flags, NOTHING) {
        // It is covered, or out of the child's reach as well.
        Ok(()) | Err(Errno::EINVAL | Errno::ENOENT | Errno::EACCES | Errno::ESTALE) => Ok(()),
        Err(error) => Err(io::Error::other(format!("{}: {error}", point.display()))),
    }
}

fn handle(folder: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_PATH).open(folder)
}

fn by_handle(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

struct Mount {
    point: PathBuf,
    kind: String,
    options: String,
}

/// Each mount point, with the type of its file system.
pub fn mount_points() -> io::Result<Vec<(PathBuf, String)>> {
    Ok(read_mounts()?.into_iter().map(|mount| (mount.point, mount.kind)).collect())
}

fn read_mounts() -> io::Result<Vec<Mount>> {
    let (mut mounts, mut line) = (Vec::new(), vec![0; 1 << 16]);
    // SAFETY: an entry's strings lie in `line`, and are copied before the next one is read.
    unsafe {
        let table = libc::setmntent(c"/proc/self/mounts".as_ptr(), c"re".as_ptr());
        if table.is_null() {
            return Err(io::Error::last_os_error());
        }
        let mut entry = std::mem::zeroed();
        while !libc::getmntent_r(table, &mut entry, line.as_mut_ptr(), line.len() as _).is_null() {
            mounts.push(Mount {
                point: OsStr::from_bytes(CStr::from_ptr(entry.mnt_dir).to_bytes()).into(),
                kind: CStr::from_ptr(entry.mnt_type).to_string_lossy().into(),
                options: CStr::from_ptr(entry.mnt_opts).to_string_lossy().into(),
            });
        }
        libc::endmntent(table);
    }
    Ok(mounts)
}
