//! An R that has started and done nothing else. Forking it spares each child a start.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

use parking_lot::Mutex;
use valpack_confine::Setup;

use super::{Answer, Child, Conditions, Flow, Home, Launch, Purpose, ask};
use crate::model::{Command, Ending};

const TIME_TO_ANSWER: Duration = Duration::from_secs(60);

/// A fork's warden: its process id, and the lifeline to it.
pub type Warden = (u32, UnixStream);

/// Where there is none, or it has failed, each child is started anew. That also shows the cause.
pub struct Template(Mutex<Option<Child>>);

impl Template {
    /// It returns at once, and R starts while the first packages are listed.
    pub fn start(launch: &Launch, conditions: &Conditions) -> Self {
        let path = launch.scratch.join("template");
        // It runs no package's code. Each fork confines itself, which it could not do a second time.
        let setup = Setup {
            work: path.clone(),
            folders: conditions.user_folders(&path),
            ..Setup::default()
        };
        let spawn = || Child::spawn(launch, conditions, Purpose::Template, Home::new(path, setup)?);
        // On macOS, the system's libraries do not survive a fork.
        Self(Mutex::new(cfg!(target_os = "linux").then(spawn).and_then(Result::ok)))
    }

    /// Returns once R has started, or has failed to, or is no longer needed.
    pub fn await_start(&self, is_wanted: impl Fn() -> Flow<bool>) -> Flow<()> {
        let mut guard = self.0.lock();
        let Some(template) = guard.as_mut() else { return Ok(()) };
        if ask_in_time(template, Command::Ping, is_wanted)?.seen.ending != Ending::Reported {
            *guard = None;
        }
        Ok(())
    }

    pub fn fork(&self, home: &Home, is_wanted: impl Fn() -> Flow<bool>) -> Flow<Option<Warden>> {
        let mut guard = self.0.lock();
        let Some(template) = guard.as_mut() else { return Ok(None) };
        let Ok(listener) = point_to(&home.path, template) else { return Ok(None) };
        let answer = ask_in_time(template, Command::Fork, is_wanted);
        let warden = answer.as_ref().ok().and_then(|answer| answer.forked);
        if warden.is_none() {
            *guard = None;
        }
        answer.map(|_| warden.and_then(|pid| Some((pid, listener.accept().ok()?.0))))
    }
}

fn ask_in_time(
    template: &mut Child,
    command: Command,
    is_wanted: impl Fn() -> Flow<bool>,
) -> Flow<Answer> {
    ask(template, command, |elapsed| {
        Ok((!is_wanted()? || elapsed > TIME_TO_ANSWER).then(String::new))
    })
}

/// Shows the template the home of its next fork, and listens there for the warden.
fn point_to(home: &Path, template: &Child) -> io::Result<UnixListener> {
    let link = template.home.path.join("next");
    let _ = fs::remove_file(&link);
    symlink(home, link)?;
    // The whole path may be too long for a socket's address.
    let folder = File::open(home)?;
    UnixListener::bind(format!("/proc/self/fd/{}/lifeline", folder.as_raw_fd()))
}
