//! One executor's corner of the scratch folder, and the children that it starts there.

use std::io;
use std::path::PathBuf;

use super::Context;
use crate::error::{AtPath, Error, Result};
use crate::process::{Child, Flow, Home, Purpose, Template};

/// With less room than this in the scratch folder, a failure may be the disk's.
const LEAST_FREE_BYTES: u128 = 1024 * 1024;

pub struct Job<'a> {
    run: &'a Context,
    template: &'a Template,
    folder: PathBuf,
    spawned: u64,
    lanes_run: u64,
}

impl<'a> Job<'a> {
    pub fn new(run: &'a Context, template: &'a Template, slot: usize) -> Self {
        let folder = run.launch.scratch.join(format!("job-{slot}"));
        Self { run, template, folder, spawned: 0, lanes_run: 0 }
    }

    /// A child for valpack's own work.
    pub fn helper(&mut self) -> Flow<Child> {
        let home = self.new_home(Purpose::Helping)?;
        self.or_fail(Child::spawn(&self.run.launch, Purpose::Helping, home))
    }

    /// A child for the package's code, in the working folder of the present lane.
    pub fn runner(&mut self) -> Flow<Child> {
        let home = self.new_home(Purpose::Running)?;
        match self.template.fork(&home, || self.run.tasks.needs_children())? {
            Some((warden, lifeline)) => Ok(Child::under(warden, lifeline, home)),
            None => self.or_fail(Child::spawn(&self.run.launch, Purpose::Running, home)),
        }
    }

    /// Moves on to a new working folder, even if a unit has made this one impossible to delete.
    pub fn end_lane(&mut self) {
        let _ = std::fs::remove_dir_all(self.lane_folder());
        self.lanes_run += 1;
    }

    /// Writes into the lane's working folder, unless a unit has removed that.
    pub fn leave_file(&self, name: &str, text: &str) {
        let _ = std::fs::write(self.lane_folder().join("work").join(name), text);
    }

    pub fn check_disk(&self) -> Result<()> {
        let scratch = &self.run.launch.scratch;
        let disk = nix::sys::statvfs::statvfs(scratch).map_err(io::Error::from).writing(scratch)?;
        let free = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
        if disk.blocks() > 0 && free < LEAST_FREE_BYTES {
            return Err(io::Error::from(nix::Error::ENOSPC)).writing(scratch);
        }
        Ok(())
    }

    fn lane_folder(&self) -> PathBuf {
        self.folder.join(format!("lane-{}", self.lanes_run))
    }

    fn new_home(&mut self, purpose: Purpose) -> Flow<Home> {
        self.spawned += 1;
        let home = self.folder.join(format!("r-{}", self.spawned));
        // One level down, so that what a unit writes to `..` is cleared as well.
        let work = match purpose {
            Purpose::Helping => home.join("work"),
            _ => self.lane_folder().join("work"),
        };
        self.or_fail(Home::new(home, &work))
    }

    fn or_fail<T>(&self, result: io::Result<T>) -> Flow<T> {
        self.run.control.or_fail(result.map_err(|source| match source.kind() {
            io::ErrorKind::StorageFull => Error::Write { path: self.folder.clone(), source },
            _ => Error::Internal(format!("cannot start a child process: {source}.")),
        }))
    }
}
