//! Whether a call meets a limit of the machine. The warden has the same limits as the child.

use std::fs;

use nix::libc;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, SysconfVar, fork, sysconf};

use super::process::Caller;

/// A system's own limit is higher than this, and no run comes near it.
const FEW_PROCESSES: u64 = 4096;

/// With fewer left than this, a child may run out before the warden looks again.
const SPARE_PROCESSES: u64 = 4;

/// `ulimit -v`.
pub fn memory_limit() -> Option<u64> {
    Some(getrlimit(Resource::RLIMIT_AS).ok()?.0).filter(|&limit| limit != libc::RLIM_INFINITY)
}

pub fn lacks_memory(caller: &Caller, wanted: u64) -> bool {
    let in_use = || {
        let sizes = fs::read_to_string(caller.in_proc("statm")).ok()?;
        let pages: u64 = sizes.split(' ').next()?.parse().ok()?;
        Some(pages * sysconf(SysconfVar::PAGE_SIZE).ok()?? as u64)
    };
    in_use().zip(memory_limit()).is_some_and(|(used, limit)| used.saturating_add(wanted) > limit)
}

/// `ulimit -u`, soft and hard.
pub fn process_limit() -> Option<(u64, u64)> {
    getrlimit(Resource::RLIMIT_NPROC).ok().filter(|&(limit, _)| limit <= FEW_PROCESSES)
}

/// Only the kernel knows the user's count, so this tries a fork under a limit that is a little lower.
pub fn lacks_processes() -> bool {
    let Some((soft, hard)) = process_limit() else { return false };
    let _ = setrlimit(Resource::RLIMIT_NPROC, soft.saturating_sub(SPARE_PROCESSES), hard);
    // SAFETY: the fork does nothing but end.
    match unsafe { fork() } {
        Ok(ForkResult::Child) => unsafe { libc::_exit(0) },
        outcome => {
            let _ = setrlimit(Resource::RLIMIT_NPROC, soft, hard);
            if let Ok(ForkResult::Parent { child }) = outcome {
                let _ = waitpid(child, None);
            }
            outcome.is_err()
        }
    }
}
