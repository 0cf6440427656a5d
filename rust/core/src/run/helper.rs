//! A child for valpack's own work in R, which is to list units.

use std::path::PathBuf;

use valpack_confine::Access;

use super::job::Job;
use super::{Context, inputs};
use crate::library::sources::INSTALLED_FOLDERS;
use crate::model::{
    BatchId, Command, Dependency, Ending, Folder, Kind, Listing, Origin, Package, Suite,
};
use crate::process::{Answer, Child, Flow, ask, exceeded};
use crate::{digest, judge};

/// This is our own work, so a short `timeout` must not cut it off.
pub const LEAST_TIME: f64 = 120.0;

pub struct Helper<'a> {
    run: &'a Context,
    /// Kept from one piece of work to the next.
    child: Option<Child>,
    /// What R reads as it starts. A fork of the template has read it too, and nobody saw that.
    start_up: Option<Answer>,
    /// R's own packages that the child has loaded, and will not be seen to load again.
    loaded: Vec<Dependency>,
}

impl<'a> Helper<'a> {
    pub fn new(run: &'a Context) -> Self {
        Self { run, child: None, start_up: None, loaded: vec![Dependency::Package("base".into())] }
    }

    pub fn dismiss(&mut self) {
        self.child = None;
    }

    pub fn list(&mut self, job: &mut Job, batch: BatchId) -> Flow<()> {
        let mut answer = self.ask(job, Command::List(batch))?;
        let (package, kind) = self.run.request.batch(batch);
        let imports = self.run.dependencies.inventory.count_imports(&package.name);
        let listing = answer.listing.take().map(|listing| Listing { imports, ..listing });
        let listing = listing.ok_or_else(|| judge::never_started(&answer.seen.ending));
        let origin = listing.as_ref().ok().and_then(|listing| listing.origin);
        let absent = listing.iter().flat_map(|listing| listing.absent_suggests.clone());
        let namespaces = listing.iter().flat_map(|listing| listing.namespaces.clone());
        let packages = [absent.collect(), namespaces.collect()]
            .map(|names: Vec<_>| names.into_iter().map(Dependency::Package).collect());
        self.record_inputs(batch, answer, packages)?;
        self.run.tasks.listed(batch, listing, origin.map(|origin| suite(package, kind, origin)))
    }

    fn ask(&mut self, job: &mut Job, command: Command) -> Flow<Answer> {
        let run = self.run;
        let limit = run.request.limits.timeout.map(|limit| limit.max(LEAST_TIME));
        let within = |elapsed| {
            run.control
                .go_on()
                .map(|()| exceeded(limit, elapsed, "the time for valpack's own work"))
        };
        let mut child = self.child.take().map_or_else(|| job.helper(), Ok)?;
        if self.start_up.is_none() {
            let answer = ask(&mut child, Command::Ping, within)?;
            if answer.seen.ending != Ending::Reported {
                return run.control.or_fail(job.check_disk()).map(|()| answer);
            }
            self.start_up = Some(answer);
        }
        let answer = ask(&mut child, command, within)?;
        match answer.seen.ending {
            Ending::Reported => self.child = Some(child),
            _ => run.control.or_fail(job.check_disk())?,
        }
        Ok(answer)
    }

    fn record_inputs(
        &mut self,
        batch: BatchId,
        mut answer: Answer,
        [absent, namespaces]: [Vec<Dependency>; 2],
    ) -> Flow<()> {
        let run = self.run;
        let loaded = inputs::packages_in(run, answer.accesses.as_deref().unwrap_or_default());
        let is_part_of_r = |package: &Dependency| {
            run.dependencies.inventory.identify(package).is_some_and(|it| it.is_part_of_r())
        };
        self.loaded.retain(|it| !namespaces.contains(it));
        self.loaded.extend(namespaces.iter().filter(|it| is_part_of_r(it)).cloned());
        if !namespaces.iter().all(is_part_of_r) {
            // The next batch could use them unseen.
            self.dismiss();
        }
        run.dependencies.record_uses(batch, [absent, loaded, self.loaded.clone()].concat())?;

        // Reuse compares the supplied files by their digests, wherever they are by then.
        let (package, kind) = run.request.batch(batch);
        let source = package.source.as_ref().map(|it| &it.path);
        let supplied: Vec<&PathBuf> =
            source.into_iter().chain(package.folder_of(kind).map(|it| &it.path)).collect();
        let is_supplied = |access: &Access| {
            access.path().is_some_and(|path| supplied.iter().any(|it| path.starts_with(it)))
        };
        answer.accesses.iter_mut().for_each(|accesses| accesses.retain(|it| !is_supplied(it)));

        for seen in self.start_up.iter().chain([&answer]) {
            run.inputs.record(run, batch, seen.accesses.as_deref(), seen.started)?;
        }
        inputs::record_set(run, batch, run.conditions.secrets.as_inputs(&run.launch.key_file))
    }
}

fn suite(package: &Package, kind: Kind, origin: Origin) -> Suite {
    if let Some(Folder { path, .. }) = package.folder_of(kind) {
        // Hashed again, since the files may have been edited while the batch waited.
        return Suite { origin, path: path.clone(), sha256: digest::of_folders(path, &["."]) };
    }
    let (path, sha256) = match package.source.as_ref().filter(|_| origin == Origin::Source) {
        Some(source) => (&source.path, source.sha256.clone()),
        None => (&package.path, digest::of_folders(&package.path, &INSTALLED_FOLDERS)),
    };
    Suite { origin, path: path.clone(), sha256 }
}
