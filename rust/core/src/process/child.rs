//! One R child process, and the pipes to it.
//!
//! Commands, reports and output each have a named pipe. The worker opens its two by name for
//! every message, so a unit that closes all connections cannot cut it off.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::stat::Mode;
use valpack_confine::{Access, End, Notice, Setup};

use super::procfs::{self, Activity};
use super::{Conditions, Launch, Log};
use crate::model::{Command, Ending, Report};

/// No less than a pipe holds, so that one pass empties it, yet bounded, so that a process that
/// never stops printing cannot keep us from the clock.
const READ_AT_ONCE: u64 = 1024 * 1024;

/// A million cases. A report beyond this would not fit into the caller's memory either.
const LONGEST_REPORT: usize = 256 << 20;

/// Twice what R's start takes, so that a short run needs no garbage collection. In a fork, that
/// would copy the whole heap, and after one in the template a fork would fill the gaps all over it.
const ROOM_FOR_OBJECTS: &str = "--min-nsize=1400k";

/// R flushes every scrap that it prints, and waking up for each would slow it down. After less than
/// so many bytes, the output is left to gather for a millisecond.
const TRICKLE: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Helping,
    Running,
    Template,
}

pub enum Event {
    Report(Report),
    Gone(Ending),
}

pub struct Child {
    warden: u32,
    /// The warden, unless the template is its parent.
    own_process: Option<std::process::Child>,
    /// Closing this makes the warden kill the process. Its notices arrive on it.
    lifeline: UnixStream,
    notices: Notices,
    pub home: Home,
    unread: Vec<u8>,
    /// So many bytes of `unread` are known to hold no newline.
    searched: usize,
    is_trickling: bool,
    pub log: Log,
}

/// What the warden has said so far.
#[derive(Default)]
struct Notices {
    unread: Vec<u8>,
    is_watching: bool,
    is_seeded: bool,
    accesses: Vec<Access>,
    end: Option<End>,
}

/// A child's folder, with its script, its pipes and R's temporary files.
pub struct Home {
    pub path: PathBuf,
    commands: File,
    reports: File,
    output: File,
}

impl Home {
    pub fn new(path: PathBuf, mut setup: Setup) -> io::Result<Self> {
        setup.folders.push(("TMPDIR".into(), path.join("tmp")));
        setup.folders.iter().try_for_each(|(_, folder)| fs::create_dir_all(folder))?;
        fs::create_dir_all(&setup.work)?;
        symlink(&setup.work, path.join("start"))?;
        setup.write(&path)?;
        fs::write(path.join("script.R"), "")?;
        let pipe = |name| named_pipe(&path.join(name));
        Ok(Self {
            commands: pipe("commands")?,
            reports: pipe("reports")?,
            output: pipe("output")?,
            path,
        })
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}

impl Child {
    /// Starts a new R.
    pub fn spawn(
        launch: &Launch,
        conditions: &Conditions,
        purpose: Purpose,
        home: Home,
    ) -> io::Result<Self> {
        let boot = if purpose == Purpose::Template { "boot_template" } else { "boot" };
        let worker = "base::readRDS(base::Sys.getenv(\"VALPACK_WORKER\"))";
        fs::write(home.path.join("script.R"), format!("{worker}${boot}()\n.valpack_next()\n"))?;
        let printed = OpenOptions::new().write(true).open(home.path.join("output"))?;
        let (lifeline, wardens_end) = UnixStream::pair()?;

        let mut command = std::process::Command::new(&launch.warden);
        command.env_clear().envs(&conditions.variables);
        if purpose == Purpose::Helping {
            // Attaching them is three quarters of R's start-up.
            command.env("R_DEFAULT_PACKAGES", "NULL");
            // The worker is compiled already.
            command.env("R_ENABLE_JIT", "0");
        }
        let warden = command
            .arg(&launch.r)
            .args(["--vanilla", "--no-echo", ROOM_FOR_OBJECTS, "-f"])
            .arg(home.path.join("script.R"))
            .current_dir(&home.path)
            .env("VALPACK_WORKER", &launch.worker)
            .env("VALPACK_SCRATCH", &launch.scratch)
            .env("VALPACK_HOME", &home.path)
            .stdin(OwnedFd::from(wardens_end))
            .stdout(printed.try_clone()?)
            .stderr(printed)
            // Out of reach of Ctrl-C and of signals to the caller's group.
            .process_group(0)
            .spawn()?;
        let mut child = Self::under(warden.id(), lifeline, home)?;
        child.own_process = Some(warden);
        Ok(child)
    }

    /// Takes charge of an R that runs under this warden.
    pub fn under(warden: u32, lifeline: UnixStream, home: Home) -> io::Result<Self> {
        lifeline.set_nonblocking(true)?;
        let (own_process, notices, unread, searched, is_trickling, log) = Default::default();
        Ok(Self {
            warden,
            own_process,
            lifeline,
            notices,
            home,
            unread,
            searched,
            is_trickling,
            log,
        })
    }

    /// What it has touched since the last call. `None` if the system lets nobody watch.
    pub fn take_accesses(&mut self) -> Option<Vec<Access>> {
        self.notices.is_watching.then(|| std::mem::take(&mut self.notices.accesses))
    }

    /// Whether it has ever got random bytes from the system.
    pub fn is_seeded(&self) -> bool {
        self.notices.is_seeded
    }

    pub fn count_accesses(&self) -> usize {
        self.notices.accesses.len()
    }

    pub fn activity(&self) -> Activity {
        Activity::of(self.warden)
    }

    pub fn libraries(&self) -> Vec<PathBuf> {
        procfs::libraries_of_children(self.warden)
    }

    pub fn send(&mut self, command: Command) -> io::Result<()> {
        self.home.commands.write_all(format!("{command}\n").as_bytes())
    }

    /// Collects output for up to `patience`, and returns at once when something happens.
    pub fn wait(&mut self, patience: Duration) -> io::Result<Option<Event>> {
        let mut gone = false;
        if !self.has_whole_report() {
            let mut pipes =
                [self.lifeline.as_fd(), self.home.reports.as_fd(), self.home.output.as_fd()]
                    .map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            let millis = u16::try_from(patience.as_millis() + 1).unwrap_or(u16::MAX);
            let (watched, millis) = if self.is_trickling { (2, 1) } else { (3, millis) };
            match poll(&mut pipes[..watched], PollTimeout::from(millis)) {
                Ok(_) | Err(nix::Error::EINTR) => {}
                Err(error) => return Err(error.into()),
            }
            // What came before a report or before the end is read after it, so none is missed.
            gone = self.collect_notices()?;
            read_ready(&self.home.reports, &mut self.unread)?;
            self.collect_notices()?;
            self.collect_output()?;
        }
        if self.has_whole_report() {
            let line: Vec<u8> = self.unread.drain(..=std::mem::take(&mut self.searched)).collect();
            return Ok(Some(Event::Report(serde_json::from_str(&String::from_utf8_lossy(&line))?)));
        }
        if self.unread.len() > LONGEST_REPORT {
            let limit = LONGEST_REPORT >> 20;
            return Err(io::Error::other(format!("a report is over the limit of {limit} MiB")));
        }
        Ok(gone.then(|| Event::Gone(self.ending())))
    }

    /// A long report comes in many pieces, and each is searched once.
    fn has_whole_report(&mut self) -> bool {
        self.searched += self.unread[self.searched..].iter().take_while(|&&it| it != b'\n').count();
        self.searched < self.unread.len()
    }

    /// Kills the process and all that it started, and waits until they are gone.
    pub fn kill(&mut self) {
        let _ = self.lifeline.shutdown(Shutdown::Write);
        let _ = self.lifeline.set_nonblocking(false);
        let _ = self.collect_notices();
        let _ = self.own_process.as_mut().map(std::process::Child::wait);
        let _ = self.collect_output();
    }

    /// What was printed since the last call.
    pub fn take_log(&mut self) -> String {
        std::mem::take(&mut self.log).into_text()
    }

    fn collect_output(&mut self) -> io::Result<()> {
        let mut bytes = Vec::new();
        read_ready(&self.home.output, &mut bytes)?;
        self.log.push(&bytes);
        self.is_trickling = (1..TRICKLE).contains(&bytes.len());
        Ok(())
    }

    /// Returns whether the warden is gone.
    fn collect_notices(&mut self) -> io::Result<bool> {
        let Notices { unread, is_watching, is_seeded, accesses, end } = &mut self.notices;
        let outcome = self.lifeline.read_to_end(unread);
        let whole = unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        for notice in
            serde_json::Deserializer::from_slice(unread.drain(..whole).as_slice()).into_iter()
        {
            match notice? {
                Notice::Watching => *is_watching = true,
                Notice::Saw(Access::Seeded) => *is_seeded = true,
                Notice::Saw(access) => accesses.push(access),
                Notice::Ended(how) => *end = Some(how),
            }
        }
        Ok(!outcome.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock))
    }

    fn ending(&self) -> Ending {
        match &self.notices.end {
            Some(End::Exited(status)) => Ending::Exited(*status),
            Some(End::Signalled(number)) => Ending::Signalled(*number),
            Some(End::NotStarted(why)) => Ending::Trouble(format!("R could not be started: {why}")),
            None => Ending::Trouble("the process that watches R was killed".into()),
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Open for both reading and writing, so that neither side blocks in `open` or sees an end.
fn named_pipe(path: &Path) -> io::Result<File> {
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    OpenOptions::new().read(true).write(true).custom_flags(nix::libc::O_NONBLOCK).open(path)
}

fn read_ready(pipe: &File, into: &mut Vec<u8>) -> io::Result<()> {
    match pipe.take(READ_AT_ONCE).read_to_end(into) {
        Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
        _ => Ok(()),
    }
}
