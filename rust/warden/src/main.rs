//! Runs one command, tells what it touches, and lets nothing that it started outlive it.
//!
//! It starts in the child's home. Standard input is a socket to the engine, which gets a line for
//! each [`Notice`]. When the engine closes it, or dies, the command is killed.
//!
//! - Given `--adopt <pid>` in place of a command, it watches a child that it has already. Standard
//!   output is then a socket to that child.
//! - Given `--hold <bounds>`, it builds namespaces, prints an empty line or what went wrong, and
//!   keeps them until its standard input ends.
//!
//! This is a process of its own because it has to act after a SIGKILL of the calling R. It has one
//! thread, since threads count against a user's limit on processes.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, wait, waitpid};
use nix::unistd::{ForkResult, Pid, fork, setsid};
use valpack_confine::{End, Notice, Setup, Watcher, enter};

fn main() -> io::Result<()> {
    let words = Vec::from_iter(std::env::args_os().skip(1));
    if let [mode, bounds] = &words[..]
        && mode == "--hold"
    {
        return hold(bounds);
    }
    let engine = socket(io::stdin())?;
    let end = supervise(&words, &engine).unwrap_or_else(|error| End::NotStarted(error.to_string()));
    kill_orphans();
    tell(&engine, [Notice::Ended(end)]);
    Ok(())
}

fn hold(bounds: &OsString) -> io::Result<()> {
    let outcome = valpack_confine::hold(&serde_json::from_slice(bounds.as_encoded_bytes())?);
    writeln!(io::stdout(), "{}", outcome.err().map(|it| it.to_string()).unwrap_or_default())?;
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}

fn socket(stream: impl AsFd) -> io::Result<UnixStream> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// If the engine is gone, there is no one to tell.
fn tell(mut engine: &UnixStream, notices: impl IntoIterator<Item = Notice>) {
    let lines = notices.into_iter().flat_map(|it| serde_json::to_string(&it)).map(|it| it + "\n");
    let _ = engine.write_all(lines.collect::<String>().as_bytes());
}

fn supervise(words: &[OsString], engine: &UnixStream) -> io::Result<End> {
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    // The engine's threads block every signal, and a mask is inherited.
    SigSet::empty().thread_set_mask()?;

    let setup = Setup::read()?;
    let (leader, mut link) = match words {
        [mode, pid] if mode == "--adopt" => {
            let pid = pid.to_string_lossy().parse().map_err(io::Error::other)?;
            (Pid::from_raw(pid), socket(io::stdout())?)
        }
        [program, arguments @ ..] => spawn(Command::new(program).args(arguments), &setup)?,
        [] => return Err(io::Error::other("no command")),
    };
    let end = Watcher::receive(setup, &link).and_then(|watcher| attend(leader, engine, watcher));
    let _ = killpg(leader, Signal::SIGKILL);
    let (end, mut problem) = (end?, String::new());
    link.read_to_string(&mut problem)?;
    Ok(if problem.is_empty() { end } else { End::NotStarted(problem) })
}

/// Starts the command in a new session, so that it has a group to kill and no terminal to read.
/// `Command::spawn()` would wait for the start, and the start waits for the watcher.
fn spawn(command: &mut Command, setup: &Setup) -> io::Result<(Pid, UnixStream)> {
    let (own_end, mut link) = UnixStream::pair()?;
    // SAFETY: this process has one thread.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        return Ok((child, own_end));
    }
    let _ = setsid();
    let entered = enter(setup, &link);
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_pdeathsig(Signal::SIGKILL);
    let problem = entered.err().unwrap_or_else(|| command.stdin(Stdio::null()).exec());
    let _ = write!(link, "{problem}");
    std::process::exit(1)
}

/// Serves the watcher until the leader has ended.
fn attend(leader: Pid, engine: &UnixStream, mut watcher: Option<Watcher>) -> io::Result<End> {
    let (mut deaths, bell) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(Signal::SIGCHLD as i32, bell)?;
    tell(engine, watcher.iter().map(|_| Notice::Watching));
    let (mut end, mut has_callers) = (reap(leader)?, true);
    while end.is_none() {
        let sources = [engine.as_fd(), deaths.as_fd()].into_iter();
        let sources = sources.chain(watcher.iter().filter(|_| has_callers).map(Watcher::as_fd));
        let mut sources = Vec::from_iter(sources.map(|fd| PollFd::new(fd, PollFlags::POLLIN)));
        match poll(&mut sources, PollTimeout::NONE) {
            Err(Errno::EINTR) => continue,
            other => other?,
        };
        let [is_dismissed, has_death] = [0, 1].map(|at| sources[at].any() == Some(true));
        let calls = sources.get(2).and_then(|it| it.revents()).unwrap_or(PollFlags::empty());
        // The kernel hangs up before it frees the child's memory. Until then `poll()` would spin.
        has_callers &= !calls.contains(PollFlags::POLLHUP);
        if let Some(watcher) = watcher.as_mut().filter(|_| calls.contains(PollFlags::POLLIN)) {
            watcher.serve(|seen| tell(engine, seen.into_iter().map(Notice::Saw)));
        }
        if is_dismissed {
            killpg(leader, Signal::SIGKILL).or_else(|_| kill(leader, Signal::SIGKILL))?;
            end = end_of(waitpid(leader, None)?);
        } else if has_death && deaths.read(&mut [0; 64])? > 0 {
            end = reap(leader)?;
        }
    }
    tell(engine, watcher.iter_mut().flat_map(Watcher::take_seen).map(Notice::Saw));
    end.ok_or_else(|| io::Error::other("the command was lost"))
}

/// Collects the children that have ended. Returns the end of the leader, if it is among them.
fn reap(leader: Pid) -> io::Result<Option<End>> {
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG))? {
            WaitStatus::StillAlive => return Ok(None),
            status if status.pid() == Some(leader) => return Ok(end_of(status)),
            _ => {}
        }
    }
}

fn end_of(status: WaitStatus) -> Option<End> {
    match status {
        WaitStatus::Exited(_, status) => Some(End::Exited(status)),
        WaitStatus::Signaled(_, signal, _) => Some(End::Signalled(signal as i32)),
        _ => None,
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
