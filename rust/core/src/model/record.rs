//! A run as its journal tells it: a fold over the entries.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::{
    Attempt, BatchDrift, BatchId, Check, Contents, Dependency, Entry, Identities, Input, JOURNAL,
    LOGS, Plan, Reason, Request, Row, UnitId, Verdict, closure, file_list_of, is_package_name, utc,
};
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Record {
    pub dir: PathBuf,
    /// That of the journal.
    pub format: u32,
    pub request: Request,
    pub plan: Option<Plan>,
    /// Against the plan.
    pub installation: Option<Vec<Check>>,
    pub started: f64,
    pub ended: Option<f64>,
    pub interrupted: bool,
    pub resumed: Vec<f64>,
    pub batches: Vec<BatchRecord>,
    pub identities: Identities,
    /// Packages that changed during the run.
    pub changed: BTreeSet<String>,
    /// What else changed in the libraries and among the stored runs, where nothing protected them.
    pub altered: BTreeSet<PathBuf>,
    /// Sets of inputs, by their id.
    pub inputs: HashMap<String, Vec<Input>>,
}

#[derive(Debug, Default, Clone)]
pub struct BatchRecord {
    pub contents: Option<Contents>,
    pub have_drivers_ended: bool,
    /// Each with the host that gave it.
    pub rows: HashMap<UnitId, (Row, String)>,
    pub attempts: HashMap<UnitId, Vec<Attempt>>,
    pub uses: BTreeSet<Dependency>,
    /// The ids of its sets of inputs.
    pub reads: BTreeSet<String>,
    pub reused_from: Option<PathBuf>,
    pub undelivered: Option<Verdict>,
    /// From the baseline.
    pub drift: Option<BatchDrift>,
}

impl BatchRecord {
    fn new(request: &Request, id: BatchId) -> Self {
        Self { contents: (!request.is_asked_for(id)).then(Contents::default), ..Self::default() }
    }

    pub fn attempts_at(&self, unit: &UnitId) -> &[Attempt] {
        self.attempts.get(unit).map_or(&[], Vec::as_slice)
    }

    pub fn units(&self) -> impl Iterator<Item = &UnitId> {
        self.contents.iter().flat_map(|contents| &contents.units)
    }

    /// Whether the unit has a verdict that a resume would leave alone.
    pub fn is_settled(&self, unit: &UnitId) -> bool {
        self.rows.get(unit).is_some_and(|(row, _)| !row.verdict.reason.is_transient())
    }

    pub fn awaits_drivers(&self) -> bool {
        let has_driver = self.contents.as_ref().is_some_and(|contents| contents.has_driver);
        has_driver && !self.have_drivers_ended && !self.rows.contains_key(&UnitId::Driver)
    }

    pub fn is_complete(&self) -> bool {
        self.contents.is_some()
            && !self.awaits_drivers()
            && self.units().all(|unit| self.is_settled(unit))
    }
}

/// One row of the record. Every listed unit has one, whether or not it got a verdict.
pub struct UnitRecord<'a> {
    pub name: &'a UnitId,
    pub verdict: Verdict,
    /// Where the attempt that is shown ran, or else where the verdict was given.
    pub host: Option<&'a str>,
    pub shown: Option<&'a Attempt>,
    pub attempts: &'a [Attempt],
}

impl Record {
    pub(crate) fn fold(dir: &Path, entries: Vec<Entry>) -> Result<Self> {
        let damaged = |index: usize, problem: &str| Error::Damaged {
            path: dir.join(JOURNAL),
            line: index + 1,
            problem: problem.into(),
        };
        let mut entries = entries.into_iter().enumerate();
        let Some((_, Entry::Opened { format, at, request })) = entries.next() else {
            return Err(damaged(0, "it does not open a run"));
        };
        let mut record = Self {
            dir: dir.into(),
            format,
            batches: (0..request.batch_count()).map(|id| BatchRecord::new(&request, id)).collect(),
            plan: request.parsed_plan()?,
            installation: None,
            request: *request,
            started: at,
            ended: None,
            interrupted: false,
            resumed: Vec::new(),
            identities: Identities::new(),
            changed: BTreeSet::new(),
            altered: BTreeSet::new(),
            inputs: HashMap::new(),
        };
        for (index, entry) in entries {
            record.apply(entry).ok_or_else(|| damaged(index, "it does not belong to this run"))?;
        }
        Ok(record)
    }

    fn apply(&mut self, entry: Entry) -> Option<()> {
        match entry {
            Entry::Opened { .. } => return None,
            Entry::Checked { checks } => self.installation = Some(checks),
            Entry::Listed { batch, contents } => {
                self.batches.get_mut(batch)?.contents = Some(contents)
            }
            Entry::DriversEnded { batch } => self.batches.get_mut(batch)?.have_drivers_ended = true,
            Entry::Inputs { id, inputs } => drop(self.inputs.insert(id, inputs)),
            Entry::Reads { id, .. } if !self.inputs.contains_key(&id) => return None,
            Entry::Reads { batch, id } => drop(self.batches.get_mut(batch)?.reads.insert(id)),
            Entry::Altered { path } => drop(self.altered.insert(path)),
            Entry::Resumed { at } => {
                self.resumed.push(at);
                (self.ended, self.interrupted) = (None, false);
                self.batches.iter_mut().for_each(|batch| batch.undelivered = None);
            }
            Entry::Identified { dependency, identity } => {
                drop(self.identities.insert(dependency, identity))
            }
            Entry::Uses { batch, dependencies } => {
                self.batches.get_mut(batch)?.uses.extend(dependencies)
            }
            Entry::Reused { batch, from } => self.batches.get_mut(batch)?.reused_from = Some(from),
            Entry::Undelivered { batch, verdict } => {
                self.batches.get_mut(batch)?.undelivered = Some(verdict)
            }
            Entry::Compared { batch, extent, suspects } => {
                self.batches.get_mut(batch)?.drift =
                    Some(BatchDrift { extent, suspects, units: Vec::new() })
            }
            Entry::Drifted { batch, drift } => {
                self.batches.get_mut(batch)?.drift.as_mut()?.units.push(drift)
            }
            Entry::Changed { package } => drop(self.changed.insert(package)),
            Entry::Attempt(attempt) if !is_log_path(&attempt.log) => return None,
            Entry::Attempt(attempt) if !attempt.reach.fits(attempt.cases.len()) => return None,
            Entry::Attempt(attempt) if !attempt.calls.fits(attempt.cases.len()) => return None,
            Entry::Attempt(attempt) => {
                let attempts = &mut self.batches.get_mut(attempt.batch)?.attempts;
                attempts.entry(attempt.unit.clone()).or_default().push(attempt);
            }
            Entry::Row { row, host } => {
                self.batches.get_mut(row.batch)?.rows.insert(row.unit.clone(), (row, host));
            }
            Entry::Closed { at, interrupted } => {
                (self.ended, self.interrupted) = (Some(at), interrupted);
            }
        }
        Some(())
    }

    /// Such as 20270108-141055-3fa2. It stays the same through a resume, and in a bundle.
    pub fn id(&self) -> String {
        let time = utc(self.started).replace(['-', ':', 'Z'], "").replace('T', "-");
        let packages = self.request.packages.iter().map(|it| &*it.name);
        let hosts = self.request.session.machine.host.iter().map(String::as_str);
        let particulars = format!("{} {}", self.started, String::from_iter(hosts.chain(packages)));
        format!("{time}-{:04x}", valpack_outline::digest(particulars.as_bytes()) >> 48)
    }

    pub fn is_finished(&self) -> bool {
        self.ended.is_some() && !self.interrupted
    }

    /// Whether a resume would find anything to do.
    pub fn is_resumable(&self) -> bool {
        !self.is_finished() || !self.batches.iter().all(BatchRecord::is_complete)
    }

    /// The package, and all that it needed to be loaded.
    pub fn needs_of(&self, package: &str) -> BTreeSet<Dependency> {
        closure([Dependency::Package(package.into())], |one| match self.identities.get(one) {
            Some(Some(identity)) => identity.requires.clone(),
            _ => Vec::new(),
        })
    }

    /// The lists of its packages' files, which a run of format 1 does not have.
    pub fn file_lists(&self) -> impl Iterator<Item = String> {
        self.identities.iter().filter_map(|(dependency, identity)| match dependency {
            Dependency::Package(name) if identity.is_some() && is_package_name(name) => {
                Some(file_list_of(name))
            }
            _ => None,
        })
    }

    pub fn units<'a>(&'a self, batch: &'a BatchRecord) -> impl Iterator<Item = UnitRecord<'a>> {
        let extra = [&UnitId::Driver, &UnitId::Load]
            .into_iter()
            .filter(|&name| batch.rows.contains_key(name));
        let unlisted = batch.contents.is_none().then_some(&UnitId::Unlisted);
        let listed = batch.units();
        extra.chain(unlisted).chain(listed).map(|name| {
            let attempts = batch.attempts_at(name);
            let row = batch.rows.get(name);
            let (verdict, shown) = match row {
                Some((row, _)) => {
                    let shown = attempts.iter().find(|tried| Some(tried.number) == row.attempt);
                    (row.verdict.clone(), shown)
                }
                None => (
                    batch.undelivered.clone().unwrap_or_else(|| self.no_verdict()),
                    attempts.last(),
                ),
            };
            let host = shown.map(|tried| &*tried.host).or(row.map(|(_, host)| &**host));
            UnitRecord { name, verdict, host, shown, attempts }
        })
    }

    fn no_verdict(&self) -> Verdict {
        if self.interrupted {
            Verdict::new(Reason::Interrupted, "The run was stopped before this had a verdict.")
        } else {
            Verdict::new(Reason::NotReached, "The run has not got as far as a verdict for this.")
        }
    }
}

/// A journal may come from anyone, and must not make us read or write outside its folder.
pub fn is_log_path(path: &str) -> bool {
    let mut parts = path.split('/');
    parts.next() == Some(LOGS) && parts.all(|part| !["", ".", ".."].contains(&part))
}
