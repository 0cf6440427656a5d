//! Turns the system calls of a child and its descendants into accesses.

use std::collections::HashSet;
use std::io::{self, IoSliceMut};
use std::net::SocketAddr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use nix::libc;
use nix::sys::socket::{ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg};

use super::calls::{self, Call};
use super::process::Caller;
use super::{SHARED_MEMORY, filter, refusal, shortage};
use crate::{Access, Setup, Shortage, is_disk_full, without_dots};

/// `SECCOMP_IOCTL_NOTIF_SET_FLAGS` with this flag makes the kernel switch straight from the caller
/// to the warden and back, since Linux 6.6.
const SET_FLAGS: u32 = 0x4008_2104;
const SYNC_WAKE_UP: u64 = 1;

/// The C library draws fewer bytes than this for its own ends.
const SMALLEST_SEED: u64 = 16;

pub struct Watcher {
    listener: OwnedFd,
    setup: Setup,
    /// Not yet handed over.
    seen: HashSet<Access>,
    /// Processes whose latest call was to start a program.
    starting: HashSet<u32>,
}

/// What is to become of a call.
enum Ruling {
    Proceed,
    /// It opens a file to write, as the worker does for each report. So the engine has to know
    /// first what led up to it.
    TellAndProceed,
    Refuse,
}

impl Watcher {
    /// Takes what [`enter`](super::enter) sent.
    pub fn receive(setup: Setup, child: &UnixStream) -> io::Result<Option<Self>> {
        let (mut byte, mut space) = ([0], nix::cmsg_space!(RawFd));
        let buffers = &mut [IoSliceMut::new(&mut byte)];
        let message =
            recvmsg::<()>(child.as_raw_fd(), buffers, Some(&mut space), MsgFlags::empty())?;
        let Some(ControlMessageOwned::ScmRights(descriptors)) = message.cmsgs()?.next() else {
            return Ok(None);
        };
        // SAFETY: the descriptor is new to this process, and the request takes a number.
        let listener = unsafe {
            libc::ioctl(descriptors[0], SET_FLAGS as _, SYNC_WAKE_UP);
            OwnedFd::from_raw_fd(descriptors[0])
        };
        Ok(Some(Self { listener, setup, seen: HashSet::new(), starting: HashSet::new() }))
    }

    /// Deals with one call that waits. `tell` may get the accesses so far, before the call goes on.
    pub fn serve(&mut self, tell: impl FnOnce(Vec<Access>)) {
        // SAFETY: zeros are a valid request, and the kernel fills in no more than one.
        let mut request: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        let listener = self.listener.as_raw_fd();
        if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) } != 0 {
            return;
        }
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error: 0, flags };
        match self.look_at(&request) {
            Ruling::Proceed => {}
            Ruling::TellAndProceed => {
                // Other programs of the user may have left no process to begin.
                self.note_if(Shortage::Processes, shortage::lacks_processes());
                tell(self.take_seen());
            }
            Ruling::Refuse => (response.error, response.flags) = (-libc::EACCES, 0),
        }
        // SAFETY: the kernel reads one response. It fails if the caller is gone, which is no matter.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    pub fn take_seen(&mut self) -> Vec<Access> {
        self.seen.drain().collect()
    }

    fn look_at(&mut self, request: &libc::seccomp_notif) -> Ruling {
        let caller = Caller { pid: request.pid, arguments: request.data.args };
        // For a script, the kernel starts an interpreter that no call has named.
        if self.starting.remove(&caller.pid) {
            let program = caller.in_proc("exe").read_link();
            program.into_iter().for_each(|program| self.note(Access::Read, &program));
        }
        let call = calls::all().find(|&(number, _)| number == libc::c_long::from(request.data.nr));
        let outcome = match call.filter(|_| filter::is_native(&request.data)) {
            Some((_, call)) => self.follow(call, &caller),
            None => Err(io::ErrorKind::PermissionDenied.into()),
        };
        outcome.unwrap_or_else(|error| {
            // After any other error, the call itself fails or its caller is gone.
            if error.kind() == io::ErrorKind::PermissionDenied {
                self.seen.insert(Access::Unseen);
            }
            Ruling::TellAndProceed
        })
    }

    fn follow(&mut self, call: Call, caller: &Caller) -> io::Result<Ruling> {
        match call {
            Call::Open(name) => {
                return Ok(self.open(
                    caller,
                    &caller.path(name)?,
                    caller.arguments[name.next_argument()],
                ));
            }
            Call::OpenHow(name) => {
                return Ok(self.open(
                    caller,
                    &caller.path(name)?,
                    caller.number(name.next_argument())?,
                ));
            }
            Call::Alter(name) => return Ok(self.alter(caller, &caller.path(name)?)),
            Call::MayUse(name) => {
                let path = caller.path(name)?;
                self.note(Access::Probed, &path);
                let is_for_writing =
                    caller.arguments[name.next_argument()] as i32 & libc::W_OK != 0;
                // Landlock lets the question pass.
                if is_for_writing && self.setup.holder.is_some() {
                    self.check_refusal(caller, &path, &path);
                }
            }
            Call::Probe(name) => self.note(Access::Probed, &caller.path(name)?),
            Call::Measure(name, _) => self.note(Access::Measured, &caller.path(name)?),
            Call::Execute(name) => {
                self.note(Access::Read, &caller.path(name)?);
                self.starting.insert(caller.pid);
            }
            Call::Create(name) => self.change_entry(caller, &caller.path(name)?, false),
            Call::Remove(name) => {
                // Tidying up would hide that the disk was full.
                self.note_if(Shortage::Disk, is_disk_full(&self.setup.bounds.own));
                self.change_entry(caller, &caller.path(name)?, true);
            }
            Call::Symlink(name) => {
                let link = caller.path(name)?;
                self.note(Access::Linked, &folder_of(&link).join(caller.text(0)?));
                self.change_entry(caller, &link, false);
            }
            Call::HardLink(from, to) => self.carry(caller, &caller.path(from)?, &caller.path(to)?),
            Call::Rename(from, to) => {
                let from = caller.path(from)?;
                self.change_entry(caller, &from, true);
                self.carry(caller, &from, &caller.path(to)?);
            }
            Call::Draw(size) if caller.arguments[size] < SMALLEST_SEED => {}
            Call::Draw(_) => self.note_seed(caller),
            Call::Connect => caller.address()?.into_iter().for_each(|to| self.connect(&to)),
            Call::Bind => {
                let address = caller.address()?;
                if let Some(path) = address.as_ref().and_then(socket_file) {
                    self.change_entry(
                        caller,
                        &caller.in_proc("cwd").read_link()?.join(path),
                        false,
                    );
                }
                self.seen.extend(address.as_ref().and_then(describe).map(Access::Served));
            }
            Call::Map(size) => {
                self.note_if(
                    Shortage::Memory,
                    shortage::lacks_memory(caller, caller.arguments[size]),
                );
            }
            Call::Begin => self.note_if(Shortage::Processes, shortage::lacks_processes()),
        }
        Ok(Ruling::Proceed)
    }

    fn open(&mut self, caller: &Caller, path: &Path, flags: u64) -> Ruling {
        let has = |flag: i32| flags as i32 & flag != 0;
        let is_read = !has(libc::O_PATH | libc::O_TRUNC | libc::O_EXCL);
        self.note(if is_read { Access::Read } else { Access::Probed }, path);
        if path == "/dev/urandom" || path == "/dev/random" {
            self.note_seed(caller);
        }
        if !has(libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) {
            return Ruling::Proceed;
        }
        if self.is_outside(path) {
            self.write(caller, path, if path.exists() { path } else { folder_of(path) });
        }
        Ruling::TellAndProceed
    }

    /// Landlock does not cover these changes, so the warden refuses them for it.
    fn alter(&mut self, caller: &Caller, path: &Path) -> Ruling {
        if !self.is_outside(path) {
            return Ruling::Proceed;
        }
        self.write(caller, path, path);
        let is_barred = |place: PathBuf| refusal::is_refused_by_landlock(&self.setup, &place);
        if path.canonicalize().is_ok_and(is_barred) { Ruling::Refuse } else { Ruling::Proceed }
    }

    /// Making what is there, or removing what is not, changes nothing.
    fn change_entry(&mut self, caller: &Caller, path: &Path, must_exist: bool) {
        self.note(Access::Probed, path);
        if self.is_outside(path) && path.symlink_metadata().is_ok() == must_exist {
            self.write(caller, path, folder_of(path));
        }
    }

    /// Gives a file another name.
    fn carry(&mut self, caller: &Caller, from: &Path, to: &Path) {
        self.note(Access::Linked, from);
        self.write(caller, to, folder_of(to));
        if refusal::is_parted(&self.setup, [from, to].map(folder_of)) {
            self.note(Access::Refused, if self.is_outside(to) { to } else { from });
        }
    }

    fn write(&mut self, caller: &Caller, path: &Path, place: &Path) {
        if !self.check_refusal(caller, path, place) {
            self.note(Access::Wrote, path);
        }
    }

    fn check_refusal(&mut self, caller: &Caller, path: &Path, place: &Path) -> bool {
        let is_refused = self.is_outside(path) && refusal::is_refused(&self.setup, caller, place);
        if is_refused {
            self.note(Access::Refused, path);
        }
        is_refused
    }

    fn connect(&mut self, address: &SockaddrStorage) {
        if let Some(file) = socket_file(address) {
            // The socket in an overlay is not the one on which the server listens.
            if refusal::overlay_of(&self.setup, file).is_some() && file.exists() {
                self.note(Access::Refused, file);
            }
        } else if !self.setup.bounds.network {
            return;
        }
        self.seen.extend(describe(address).map(Access::Called));
    }

    fn note(&mut self, access: fn(PathBuf) -> Access, path: &Path) {
        if self.is_outside(path) {
            // JSON has no place for other bytes than those of text.
            self.seen.insert(path.to_str().map_or(Access::Unseen, |path| access(path.into())));
        }
    }

    /// The seed of a program that the child has started ends with that program.
    fn note_seed(&mut self, caller: &Caller) {
        let status = std::fs::read_to_string(caller.in_proc("status")).unwrap_or_default();
        let is_child = status.contains(&format!("\nPPid:\t{}\n", std::process::id()));
        self.seen.extend(is_child.then_some(Access::Seeded));
    }

    fn note_if(&mut self, shortage: Shortage, is_short: bool) {
        self.seen.extend(is_short.then_some(Access::Lacked(shortage)));
    }

    /// Whether it is a file, and not one of the child's own or of the kernel's. A descriptor of
    /// something else has a name that is no absolute path.
    fn is_outside(&self, path: &Path) -> bool {
        let path = without_dots(path);
        let is_kernels = ["/proc", "/sys", "/dev"].iter().any(|top| path.starts_with(top))
            && !path.starts_with(SHARED_MEMORY);
        path.is_absolute() && !is_kernels && !path.starts_with(&self.setup.bounds.own)
    }
}

impl AsFd for Watcher {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn socket_file(address: &SockaddrStorage) -> Option<&Path> {
    address.as_unix_addr()?.path()
}

/// One name for an address, whether it is served or called. Port 0 is nobody's.
fn describe(address: &SockaddrStorage) -> Option<String> {
    let version_4 = address.as_sockaddr_in().map(|&it| SocketAddr::V4(it.into()));
    let version_6 = address.as_sockaddr_in6().map(|&it| SocketAddr::V6(it.into()));
    match version_4.or(version_6) {
        Some(address) if address.port() == 0 => None,
        Some(address) => {
            let host = address.ip().to_canonical();
            let is_here = host.is_loopback() || host.is_unspecified();
            Some(if is_here { format!("port {}", address.port()) } else { address.to_string() })
        }
        None => address.as_unix_addr().map(ToString::to_string),
    }
}
