//! Runs one command and lets nothing that it started outlive it.
//!
//! Standard input is a socket to the engine. When the engine closes it, or dies, the command is
//! killed. When the command ends, its descendants are killed and one line goes back over the
//! socket: `exit <status>`, `signal <number>` or `error <text>`.
//!
//! Given `--adopt <pid>` in place of a command, it watches a child that it has already.
//!
//! This is a process of its own because it has to act after a SIGKILL of the calling R.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::errno::Errno;
use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, wait, waitpid};
use nix::unistd::{Pid, setsid};

fn main() -> io::Result<()> {
    let mut engine = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let ending = supervise().unwrap_or_else(|error| format!("error {error}"));
    kill_orphans();
    writeln!(engine, "{ending}")
}

fn supervise() -> io::Result<String> {
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;

    let leader = adopted().map_or_else(spawn, Ok)?;
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        // A new fork may not have a group of its own yet.
        let _ = killpg(leader, Signal::SIGKILL).or_else(|_| kill(leader, Signal::SIGKILL));
    });
    let ending = wait_for(leader);
    let _ = killpg(leader, Signal::SIGKILL);
    ending
}

fn adopted() -> Option<Pid> {
    let mut words = std::env::args_os().skip(1);
    words.next().filter(|word| word == "--adopt")?;
    words.next()?.to_str()?.parse().ok().map(Pid::from_raw)
}

/// Starts the command in a new session, so that it has a group to kill and no terminal to read.
fn spawn() -> io::Result<Pid> {
    let mut words = std::env::args_os().skip(1);
    let program = words.next().ok_or_else(|| io::Error::other("no command"))?;
    let mut command = Command::new(program);
    command.args(words).stdin(Stdio::null());
    // SAFETY: the closure makes only async-signal-safe system calls.
    unsafe {
        command.pre_exec(|| {
            setsid()?;
            // The engine's threads block every signal, and a mask is inherited.
            SigSet::empty().thread_set_mask()?;
            #[cfg(target_os = "linux")]
            nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
            Ok(())
        });
    }
    Ok(Pid::from_raw(command.spawn()?.id() as i32))
}

fn wait_for(leader: Pid) -> io::Result<String> {
    loop {
        match wait() {
            Ok(WaitStatus::Exited(pid, status)) if pid == leader => {
                return Ok(format!("exit {status}"));
            }
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == leader => {
                return Ok(format!("signal {}", signal as i32));
            }
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// On Linux, descendants that left the group become our children as their parents die.
fn kill_orphans() {
    while let Ok(status) = waitpid(None, Some(WaitPidFlag::WNOHANG)) {
        if status != WaitStatus::StillAlive {
            continue;
        }
        let killed = children().filter(|&pid| kill(pid, Signal::SIGKILL).is_ok());
        if killed.count() == 0 {
            return;
        }
        let _ = wait();
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let parent_line = format!("\nPPid:\t{}\n", std::process::id());
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    processes.filter_map(move |process| {
        let pid = process.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read(process.path().join("status")).ok()?;
        let is_ours = String::from_utf8_lossy(&status).contains(&parent_line);
        is_ours.then(|| Pid::from_raw(pid))
    })
}
