//! Whether a call meets a limit of the machine. The warden has the same limits as the child.

use std::fs;

use nix::libc;
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, SysconfVar, fork, sysconf};

use super::process::Caller;

/// A system's own limit is higher than this, and no run comes near it.
const FEW_PROCESSES: u64 = 4096;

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

/// `ulimit -u`.
pub fn has_few_processes() -> bool {
    getrlimit(Resource::RLIMIT_NPROC).is_ok_and(|(limit, _)| limit <= FEW_PROCESSES)
}

pub fn lacks_a_process() -> bool {
    // SAFETY: the fork does nothing but end.
    match unsafe { fork() } {
        Ok(ForkResult::Child) => unsafe { libc::_exit(0) },
        Ok(ForkResult::Parent { child }) => waitpid(child, None).is_err(),
        Err(_) => true,
    }
}
