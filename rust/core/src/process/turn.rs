//! Lets the shares of one run take turns, where several are on one host.
//!
//! A turn is a lock on one byte of `/dev/null`, which all processes have and none leaves behind.

use std::fs::File;

use super::{Flow, TICK};

/// Dropping it ends the turn.
pub struct Turn {
    _lock: Option<File>,
}

impl Turn {
    /// Shares of one run have the same `key`. An exclusive turn waits until no other has any.
    pub fn take(key: Option<u32>, is_exclusive: bool, go_on: impl Fn() -> Flow<()>) -> Flow<Self> {
        let file = key.and_then(|_| File::options().read(true).write(true).open("/dev/null").ok());
        while file.as_ref().zip(key).is_some_and(|(file, key)| is_taken(file, key, is_exclusive)) {
            go_on()?;
            std::thread::sleep(TICK);
        }
        Ok(Self { _lock: file })
    }
}

/// Takes the lock, unless another has it.
#[cfg(target_os = "linux")]
fn is_taken(file: &File, byte: u32, is_exclusive: bool) -> bool {
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc;

    let lock = libc::flock {
        l_type: if is_exclusive { libc::F_WRLCK } else { libc::F_RDLCK } as _,
        l_whence: libc::SEEK_SET as _,
        l_start: byte as _,
        l_len: 1,
        l_pid: 0,
    };
    fcntl(file, FcntlArg::F_OFD_SETLK(&lock)) == Err(nix::Error::EAGAIN)
}

#[cfg(not(target_os = "linux"))]
fn is_taken(_: &File, _: u32, _: bool) -> bool {
    false
}
