//! The system calls that are watched, and where their arguments are.

use nix::libc::{self, c_long};

/// How a call names a file. The number is that of an argument.
#[derive(Clone, Copy)]
pub enum Name {
    Path(usize),
    /// A folder's descriptor, followed by a path from there.
    At(usize),
    Descriptor(usize),
}

#[derive(Clone, Copy)]
pub enum Call {
    /// The next argument holds the flags.
    Open(Name),
    /// The next argument points to them.
    OpenHow(Name),
    /// The next argument says what use is asked about.
    MayUse(Name),
    Probe(Name),
    /// With the argument whose flags can make it a question about a file that is open already.
    Measure(Name, Option<usize>),
    Execute(Name),
    Create(Name),
    /// The first argument is the target.
    Symlink(Name),
    HardLink(Name, Name),
    Rename(Name, Name),
    Remove(Name),
    /// Changes a file's mode, owner, times or length.
    Alter(Name),
    /// Asks for random bytes. This argument says how many.
    Draw(usize),
    Connect,
    Bind,
    /// Asks for memory. This argument says how much.
    Map(usize),
    /// The first call of a new process or thread. `fork()` itself must not wait: a signal could
    /// then interrupt it, which no program expects.
    Begin,
}

use Call::*;
use Name::{At, Descriptor, Path};

const COMMON: &[(c_long, Call)] = &[
    (libc::SYS_openat, Open(At(0))),
    (libc::SYS_newfstatat, Measure(At(0), Some(3))),
    (libc::SYS_statx, Measure(At(0), Some(2))),
    (libc::SYS_openat2, OpenHow(At(0))),
    (libc::SYS_faccessat, MayUse(At(0))),
    (libc::SYS_faccessat2, MayUse(At(0))),
    (libc::SYS_readlinkat, Probe(At(0))),
    (libc::SYS_chdir, Probe(Path(0))),
    (libc::SYS_execve, Execute(Path(0))),
    (libc::SYS_execveat, Execute(At(0))),
    (libc::SYS_mkdirat, Create(At(0))),
    (libc::SYS_mknodat, Create(At(0))),
    (libc::SYS_symlinkat, Symlink(At(1))),
    (libc::SYS_linkat, HardLink(At(0), At(2))),
    (RENAMEAT, Rename(At(0), At(2))),
    (libc::SYS_renameat2, Rename(At(0), At(2))),
    (libc::SYS_unlinkat, Remove(At(0))),
    (libc::SYS_truncate, Alter(Path(0))),
    (libc::SYS_fchmod, Alter(Descriptor(0))),
    (libc::SYS_fchmodat, Alter(At(0))),
    (FCHMODAT2, Alter(At(0))),
    (libc::SYS_fchown, Alter(Descriptor(0))),
    (libc::SYS_fchownat, Alter(At(0))),
    (libc::SYS_utimensat, Alter(At(0))),
    (libc::SYS_setxattr, Alter(Path(0))),
    (libc::SYS_lsetxattr, Alter(Path(0))),
    (libc::SYS_removexattr, Alter(Path(0))),
    (libc::SYS_lremovexattr, Alter(Path(0))),
    (libc::SYS_getrandom, Draw(1)),
    (libc::SYS_connect, Connect),
    (libc::SYS_bind, Bind),
    (libc::SYS_mmap, Map(1)),
    (libc::SYS_mremap, Map(2)),
    (libc::SYS_set_robust_list, Begin),
];

// The crate libc does not name these on every architecture.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
const FCHMODAT2: c_long = 452;

#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[(c_long, Call)] = &[];

#[cfg(target_arch = "x86_64")]
const OLDER: &[(c_long, Call)] = &[
    (libc::SYS_open, Open(Path(0))),
    (libc::SYS_stat, Measure(Path(0), None)),
    (libc::SYS_lstat, Measure(Path(0), None)),
    (libc::SYS_access, MayUse(Path(0))),
    (libc::SYS_readlink, Probe(Path(0))),
    (libc::SYS_creat, Alter(Path(0))),
    (libc::SYS_mkdir, Create(Path(0))),
    (libc::SYS_mknod, Create(Path(0))),
    (libc::SYS_symlink, Symlink(Path(1))),
    (libc::SYS_link, HardLink(Path(0), Path(1))),
    (libc::SYS_rename, Rename(Path(0), Path(1))),
    (libc::SYS_unlink, Remove(Path(0))),
    (libc::SYS_rmdir, Remove(Path(0))),
    (libc::SYS_chmod, Alter(Path(0))),
    (libc::SYS_chown, Alter(Path(0))),
    (libc::SYS_lchown, Alter(Path(0))),
    (libc::SYS_utime, Alter(Path(0))),
    (libc::SYS_utimes, Alter(Path(0))),
];

pub fn all() -> impl Iterator<Item = (c_long, Call)> {
    COMMON.iter().chain(OLDER).copied()
}

impl Name {
    pub fn next_argument(self) -> usize {
        match self {
            Path(at) | Descriptor(at) => at + 1,
            At(at) => at + 2,
        }
    }
}
