//! The seccomp filter that makes each watched call wait for the warden.

use std::mem::offset_of;
use std::os::fd::{FromRawFd, OwnedFd};

use nix::libc::{self, seccomp_data, sock_filter};

use super::calls::{self, Call};
use super::shortage;

/// The kernel's number for this architecture, if the table of calls is known to fit it.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

/// Returns the descriptor on which the calls arrive, unless the system has no such thing to give.
pub fn install() -> Option<OwnedFd> {
    let mut steps = program(ARCHITECTURE.filter(|_| can_continue_calls())?);
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    nix::sys::prctl::set_no_new_privs().ok()?;
    // Without SPEC_ALLOW, older kernels slow down a filtered process.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // Since Linux 5.19, a signal need not interrupt a call that the warden is looking at.
    [flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, flags].into_iter().find_map(|flags| {
        // SAFETY: `program` points to its steps, and a result that is no error is a new descriptor.
        unsafe {
            let result =
                libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program);
            (result >= 0).then(|| OwnedFd::from_raw_fd(result as _))
        }
    })
}

/// Before Linux 5.5, a call that waits can only be answered. A filter cannot be taken off again.
fn can_continue_calls() -> bool {
    let Ok(system) = nix::sys::utsname::uname() else { return false };
    let release = system.release().to_string_lossy();
    let version =
        release.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().unwrap_or(0));
    version.take(2).ge([5_u32, 5])
}

fn program(architecture: u32) -> Vec<sock_filter> {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, k, jt, jf };
    let load = |offset: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as _, 0, 0);
    let branch =
        |test, value, skip_if, skip_else| step(libc::BPF_JMP | test, value, skip_if, skip_else);
    let allow = step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);
    let notify = step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0);

    let mut steps = vec![
        load(offset_of!(seccomp_data, arch)),
        branch(libc::BPF_JEQ, architecture, 1, 0),
        notify,
        load(offset_of!(seccomp_data, nr)),
    ];
    for (number, call) in calls::all() {
        let action = match call {
            Call::Map(_) if shortage::memory_limit().is_none() => continue,
            Call::Begin if shortage::process_limit().is_none() => continue,
            Call::Measure(_, Some(flags)) => vec![
                load(offset_of!(seccomp_data, args) + 8 * flags),
                branch(libc::BPF_JSET, libc::AT_EMPTY_PATH as u32, 0, 1),
                allow,
                notify,
            ],
            _ => vec![notify],
        };
        steps.push(branch(libc::BPF_JEQ, number as u32, 0, action.len() as u8));
        steps.extend(action);
    }
    steps.push(allow);
    steps
}

pub fn is_native(call: &seccomp_data) -> bool {
    Some(call.arch) == ARCHITECTURE
}
