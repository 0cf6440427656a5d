//! Reads the arguments of a call out of the process that waits in it.

use std::ffi::OsString;
use std::fs;
use std::io::{self, IoSliceMut};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use nix::libc;
use nix::sys::socket::{SockaddrLike, SockaddrStorage};
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;

use super::calls::Name;

/// A read may not cross into memory that is not there. No page is smaller than this.
const PAGE: usize = 4096;

pub struct Caller {
    pub pid: u32,
    pub arguments: [u64; 6],
}

impl Caller {
    /// The absolute path that the call names.
    pub fn path(&self, name: Name) -> io::Result<PathBuf> {
        let (folder, path) = match name {
            Name::Path(at) => (libc::AT_FDCWD, self.text(at)?),
            Name::At(at) => (self.arguments[at] as i32, self.text(at + 1)?),
            Name::Descriptor(at) => (self.arguments[at] as i32, PathBuf::new()),
        };
        if path.is_absolute() {
            return Ok(path);
        }
        let link = if folder == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") };
        let mut whole = fs::read_link(self.in_proc(&link))?;
        whole.extend(&path);
        Ok(whole)
    }

    pub fn text(&self, argument: usize) -> io::Result<PathBuf> {
        let (start, mut text) = (self.arguments[argument] as usize, Vec::new());
        while start != 0 && text.len() < libc::PATH_MAX as usize {
            let from = start + text.len();
            let bytes = self.bytes(from, (PAGE - from % PAGE).min(256))?;
            text.extend(bytes.iter().take_while(|&&byte| byte != 0));
            if bytes.contains(&0) {
                break;
            }
        }
        Ok(OsString::from_vec(text).into())
    }

    /// The number that an argument points to.
    pub fn number(&self, argument: usize) -> io::Result<u64> {
        let bytes = self.bytes(self.arguments[argument] as usize, size_of::<u64>())?;
        Ok(u64::from_ne_bytes(bytes.try_into().unwrap_or_default()))
    }

    /// The address of a `connect()` or a `bind()`.
    pub fn address(&self) -> io::Result<Option<SockaddrStorage>> {
        let length = (self.arguments[2] as u32).min(SockaddrStorage::size());
        let bytes = self.bytes(self.arguments[1] as usize, length as usize)?;
        // SAFETY: it copies `length` bytes, which are there.
        Ok(unsafe { SockaddrStorage::from_raw(bytes.as_ptr().cast(), Some(length)) })
    }

    pub fn in_proc(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }

    fn bytes(&self, base: usize, len: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; len];
        let (into, from) = (&mut [IoSliceMut::new(&mut bytes)], &[RemoteIoVec { base, len }]);
        process_vm_readv(Pid::from_raw(self.pid as i32), into, from)?;
        Ok(bytes)
    }
}
