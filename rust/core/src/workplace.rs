//! One executor's corner of the scratch folder, and the children that it starts there.

use std::io;
use std::path::PathBuf;

use crate::child::{Child, Launch, Purpose};
use crate::error::{AtPath, Error, Result};

/// With less room than this in the scratch folder, a failure may be the disk's.
const LEAST_FREE_BYTES: u128 = 1024 * 1024;

pub struct Workplace<'a> {
    launch: &'a Launch,
    folder: PathBuf,
    /// Started beside the first lister, so that the first lane need not wait for R.
    early_start: Option<Child>,
    spawned: u64,
    lanes_run: u64,
}

impl<'a> Workplace<'a> {
    pub fn new(launch: &'a Launch, slot: usize) -> Self {
        let folder = launch.scratch.join(format!("job-{slot}"));
        Self { launch, folder, early_start: None, spawned: 0, lanes_run: 0 }
    }

    /// A child for valpack's own work.
    pub fn clerk(&mut self) -> Result<Child> {
        if self.spawned == 0 {
            self.early_start = Some(self.spawn(Purpose::Running)?);
        }
        self.spawn(Purpose::Clerical)
    }

    /// A child for the package's code, in the working folder of the present lane.
    pub fn runner(&mut self) -> Result<Child> {
        self.early_start.take().map_or_else(|| self.spawn(Purpose::Running), Ok)
    }

    /// Moves on to a new working folder, even if a unit has made this one impossible to delete.
    pub fn end_lane(&mut self) {
        if self.early_start.is_none() {
            let _ = std::fs::remove_dir_all(self.lane_folder());
            self.lanes_run += 1;
        }
    }

    /// Writes into the lane's working folder, unless a unit has removed that.
    pub fn leave_file(&self, name: &str, text: &str) {
        let _ = std::fs::write(self.lane_folder().join("work").join(name), text);
    }

    pub fn check_disk(&self) -> Result<()> {
        let scratch = &self.launch.scratch;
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

    fn spawn(&mut self, purpose: Purpose) -> Result<Child> {
        self.spawned += 1;
        let home = self.folder.join(format!("r-{}", self.spawned));
        // One level down, so that what a unit writes to `..` is cleared as well.
        let work = match purpose {
            Purpose::Clerical => home.join("work"),
            Purpose::Running => self.lane_folder().join("work"),
        };
        Child::spawn(self.launch, purpose, home, &work).map_err(|source| match source.kind() {
            io::ErrorKind::StorageFull => Error::Write { path: work, source },
            _ => Error::Internal(format!("cannot start a child process: {source}.")),
        })
    }
}
