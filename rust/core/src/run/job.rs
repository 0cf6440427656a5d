//! One executor's corner of the scratch folder, and the children that it starts there.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, io};

use valpack_confine::{Access, is_disk_full};

use super::Context;
use super::files::Files;
use crate::error::{AtPath, Error, Result};
use crate::judge::Hindrance;
use crate::model::{Code, Verdict};
use crate::process::{Answer, Child, Enclosure, Flow, Home, Purpose, Template};

pub struct Job<'a> {
    run: &'a Context,
    template: &'a Template,
    folder: PathBuf,
    spawned: u64,
    lanes_run: u64,
    /// That of the present lane, once it has a process.
    enclosure: Option<Enclosure>,
    /// That of the lane before, which the kernel is taking down.
    released: Option<Enclosure>,
    helpers_enclosure: Option<Enclosure>,
    /// The paths that the present lane was not allowed to write.
    refused: BTreeSet<PathBuf>,
}

impl<'a> Job<'a> {
    pub fn new(run: &'a Context, template: &'a Template, slot: usize) -> Self {
        let folder = run.launch.scratch.join(format!("job-{slot}"));
        let (spawned, lanes_run, enclosure, released, helpers_enclosure, refused) =
            Default::default();
        Self {
            run,
            template,
            folder,
            spawned,
            lanes_run,
            enclosure,
            released,
            helpers_enclosure,
            refused,
        }
    }

    /// A child for valpack's own work. Help pages and `.Rin` files make it run a package's code too.
    pub fn helper(&mut self) -> Flow<Child> {
        let home = self.new_home(Purpose::Helping);
        self.or_fail(home.and_then(|home| self.spawn(Purpose::Helping, home)))
    }

    /// A child for the package's code, in the working folder of the present lane.
    pub fn runner(&mut self) -> Flow<Child> {
        let home = self.new_home(Purpose::Running);
        let home = self.or_fail(home)?;
        self.or_fail(match self.template.fork(&home, || self.run.tasks.needs_children())? {
            Some((warden, lifeline)) => Child::under(warden, lifeline, home),
            None => self.spawn(Purpose::Running, home),
        })
    }

    /// Moves on to a new working folder, even if a unit has made this one impossible to delete.
    pub fn end_lane(&mut self) {
        self.enclosure.iter_mut().for_each(Enclosure::release);
        self.released = self.enclosure.take();
        self.refused.clear();
        let _ = fs::remove_dir_all(self.lane_folder());
        self.lanes_run += 1;
    }

    /// What may have caused this verdict on an answer in the present lane, other than the package.
    pub fn hindrance(&mut self, answer: &Answer, verdict: &Verdict) -> Option<Hindrance> {
        let Some(accesses) = &answer.accesses else {
            let protection = self.run.conditions.confinement.protection;
            return Hindrance::inferred(protection, verdict, &answer.seen.account);
        };
        let refused = accesses.iter().filter(|access| matches!(access, Access::Refused(_)));
        self.refused.extend(refused.filter_map(Access::path).cloned());
        Hindrance::seen(accesses, &self.refused)
    }

    /// What a later unit of the lane could find, were it to run in this process.
    pub fn files(&self, child: &Child, code: &Code, products: &[&str]) -> Files {
        let own = code.group.as_ref().map(|_| child.home.path.join("tmp"));
        Files::in_folders(&Vec::from_iter(own.into_iter().chain([self.lane_folder()])), products)
    }

    /// Writes into the lane's working folder, unless a unit has removed that.
    pub fn leave_file(&self, name: &str, text: &str) {
        let _ = fs::write(self.lane_folder().join("work").join(name), text);
    }

    pub fn check_disk(&self) -> Result<()> {
        let scratch = &self.run.launch.scratch;
        if is_disk_full(scratch) {
            return Err(io::Error::from(nix::Error::ENOSPC)).writing(scratch);
        }
        Ok(())
    }

    fn lane_folder(&self) -> PathBuf {
        self.folder.join(format!("lane-{}", self.lanes_run))
    }

    fn spawn(&self, purpose: Purpose, home: Home) -> io::Result<Child> {
        Child::spawn(&self.run.launch, &self.run.conditions, purpose, home)
    }

    fn new_home(&mut self, purpose: Purpose) -> io::Result<Home> {
        self.spawned += 1;
        let (home, lane) = (self.folder.join(format!("r-{}", self.spawned)), self.lane_folder());
        let (enclosure, own, place) = match purpose {
            Purpose::Helping => (&mut self.helpers_enclosure, &self.run.launch.scratch, &home),
            _ => (&mut self.enclosure, &self.folder, &lane),
        };
        let enclosure = match enclosure {
            Some(enclosure) => enclosure,
            None => enclosure.insert(self.run.conditions.confinement.enclose(own)?),
        };
        Home::new(home.clone(), self.run.conditions.setup(enclosure, place))
    }

    fn or_fail<T>(&self, result: io::Result<T>) -> Flow<T> {
        self.run.control.or_fail(result.map_err(|source| match source.kind() {
            io::ErrorKind::StorageFull => Error::Write { path: self.folder.clone(), source },
            _ => Error::no_process(source),
        }))
    }
}
