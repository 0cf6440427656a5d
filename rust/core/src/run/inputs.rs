//! Turns what the warden saw into the inputs of a batch, and records each of those once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use parking_lot::Mutex;
use valpack_confine::{Access, without_dots};

use super::Context;
use crate::digest;
use crate::model::{BatchId, Dependency, Entry, Input, Subject};
use crate::process::Flow;

/// R reads this file of each package that it loads, in whatever process.
const MARK_OF_LOADING: &str = "Meta/nsInfo.rds";

/// Where the C library asks for the names of users and hosts, and R for the time zone. The record
/// has the user and the zone.
const SYSTEM_SERVICES: [&str; 5] = ["/nscd/", "/sss/", "/systemd/", "/dbus/", "/winbindd/"];

#[derive(Default)]
pub struct Inputs(Mutex<HashMap<BatchId, Known>>);

#[derive(Default)]
struct Known {
    subjects: HashSet<Subject>,
    /// The addresses of the batch's own servers.
    served: HashSet<String>,
}

/// The packages that these accesses load, or reach through a link.
pub fn packages_in(run: &Context, accesses: &[Access]) -> Vec<Dependency> {
    let package = |access: &Access| {
        let (name, rest) = run.dependencies.inventory.package_at(access.path()?)?;
        let is_loaded = matches!(access, Access::Read(_)) && rest == Path::new(MARK_OF_LOADING);
        (is_loaded || matches!(access, Access::Linked(_))).then(|| Dependency::Package(name.into()))
    };
    accesses.iter().filter_map(package).collect()
}

impl Inputs {
    /// `accesses` began at `since`. Their packages have to be among the batch's uses already.
    pub fn record(
        &self,
        run: &Context,
        batch: BatchId,
        accesses: Option<&[Access]>,
        since: f64,
    ) -> Flow<()> {
        let accesses = accesses.unwrap_or(&[Access::Unseen]);
        let served = {
            let mut batches = self.0.lock();
            let served = &mut batches.entry(batch).or_default().served;
            served.extend(accesses.iter().filter_map(|access| match access {
                Access::Served(address) => Some(address.clone()),
                _ => None,
            }));
            served.clone()
        };
        let outside =
            accesses.iter().filter(|it| it.path().is_none_or(|it| !is_covered(run, batch, it)));
        let mut subjects = BTreeSet::from_iter(outside.flat_map(|it| subjects(run, it, &served)));
        if let Some(known) = self.0.lock().get(&batch) {
            subjects.retain(|subject| !known.subjects.contains(subject));
        }
        let surroundings = &run.dependencies.inventory.surroundings;
        let describe =
            |of: &Subject| Input { digest: surroundings.describe(of, since), of: of.clone() };
        record_set(run, batch, subjects.iter().map(describe).collect())?;
        // Only now, or another lane could write a row before the journal has what it rests on.
        self.0.lock().entry(batch).or_default().subjects.extend(subjects);
        Ok(())
    }
}

/// A walk through a large folder gives many inputs, and a line of the journal has a limit.
pub fn record_set(run: &Context, batch: BatchId, inputs: Vec<Input>) -> Flow<()> {
    for inputs in inputs.chunks(1000) {
        let tells_a_secret = |input: &Input| {
            let name = match &input.of {
                Subject::Unknown(what) => Some(what.as_str()),
                other => other.path().and_then(Path::to_str),
            };
            name.into_iter()
                .chain(input.digest.as_deref())
                .any(|it| run.conditions.secrets.are_in(it))
        };
        let hidden =
            Input { of: Subject::Unknown("something with a masked name".into()), digest: None };
        let inputs = Vec::from_iter(
            inputs.iter().map(|it| if tells_a_secret(it) { &hidden } else { it }).cloned(),
        );
        let id = digest::of_bytes(format!("{inputs:?}"))[..32].to_string();
        run.recorder.append(Entry::Inputs { id: id.clone(), inputs })?;
        run.recorder.append(Entry::Reads { batch, id })?;
    }
    Ok(())
}

/// Whether it is valpack's own, or has a fingerprint that the batch depends on in any case.
fn is_covered(run: &Context, batch: BatchId, path: &Path) -> bool {
    let (path, launch) = (without_dots(path), &run.launch);
    let is_used = |(name, _): (&str, _)| {
        name == run.request.batch(batch).0.name || run.dependencies.is_used(batch, name)
    };
    // The folders above the scratch folder are other ones in each run.
    launch.scratch.starts_with(&path)
        || path.starts_with(&launch.scratch)
        || launch.worker.parent().is_some_and(|programs| path.starts_with(programs))
        || run.dependencies.inventory.package_at(&path).is_some_and(is_used)
}

fn subjects(run: &Context, access: &Access, served: &HashSet<String>) -> Vec<Subject> {
    let unknown =
        |what: &str, name: &dyn std::fmt::Display| Subject::Unknown(format!("{what} {name}"));
    let is_system =
        |to: &str| to.starts_with('/') && SYSTEM_SERVICES.iter().any(|it| to.contains(it));
    vec![match access {
        Access::Probed(path) => Subject::Presence(path.clone()),
        Access::Measured(path) => Subject::Attributes(path.clone()),
        Access::Read(path) if path.is_dir() => Subject::Names(path.clone()),
        Access::Linked(path) if path.is_dir() => unknown("a link to", &path.display()),
        Access::Read(path) | Access::Linked(path) => Subject::Content(path.clone()),
        Access::Wrote(path) if run.conditions.confinement.lets_through(path) => {
            unknown("a write to", &path.display())
        }
        // Whether a write works depends on the file and on its folder.
        Access::Wrote(path) | Access::Refused(path) => {
            return path.ancestors().take(2).map(|it| Subject::Presence(it.into())).collect();
        }
        Access::Called(to) if !served.contains(to) && !is_system(to) => {
            unknown("a connection to", to)
        }
        Access::Called(_) | Access::Served(_) | Access::Seeded => return Vec::new(),
        Access::Lacked(_) => Subject::Unknown("a limit of the machine".into()),
        Access::Unseen => Subject::Unknown("what could not be watched".into()),
    }]
}
