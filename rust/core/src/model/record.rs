//! A run as its journal tells it: a fold over the entries.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::{
    Attempt, Dependency, Entry, Identities, JOURNAL, LOGS, Reason, Request, Row, Suite, UnitId,
    Verdict, closure,
};
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Record {
    pub dir: PathBuf,
    pub request: Request,
    pub started: f64,
    pub ended: Option<f64>,
    pub interrupted: bool,
    pub resumed: Vec<f64>,
    pub batches: Vec<BatchRecord>,
    pub identities: Identities,
    /// Packages that changed during the run.
    pub changed: BTreeSet<String>,
}

#[derive(Debug, Default, Clone)]
pub struct BatchRecord {
    pub units: Option<Vec<UnitId>>,
    pub suite: Option<Suite>,
    /// Each with the host that gave it.
    pub rows: HashMap<UnitId, (Row, String)>,
    pub attempts: HashMap<UnitId, Vec<Attempt>>,
    pub uses: BTreeSet<Dependency>,
    pub reused_from: Option<PathBuf>,
    pub setback: Option<Verdict>,
}

impl BatchRecord {
    pub fn attempts_at(&self, unit: &UnitId) -> &[Attempt] {
        self.attempts.get(unit).map_or(&[], Vec::as_slice)
    }

    pub fn is_complete(&self) -> bool {
        self.units
            .as_ref()
            .is_some_and(|units| units.iter().all(|unit| self.rows.contains_key(unit)))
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
        let Some((_, Entry::Opened { at, request, .. })) = entries.next() else {
            return Err(damaged(0, "it does not open a run"));
        };
        let mut record = Self {
            dir: dir.into(),
            batches: vec![BatchRecord::default(); request.batch_count()],
            request: *request,
            started: at,
            ended: None,
            interrupted: false,
            resumed: Vec::new(),
            identities: Identities::new(),
            changed: BTreeSet::new(),
        };
        for (index, entry) in entries {
            record.apply(entry).ok_or_else(|| damaged(index, "it does not belong to this run"))?;
        }
        Ok(record)
    }

    fn apply(&mut self, entry: Entry) -> Option<()> {
        match entry {
            Entry::Opened { .. } => return None,
            Entry::Listed { batch, units, suite } => {
                let batch = self.batches.get_mut(batch)?;
                (batch.units, batch.suite) = (Some(units), suite);
            }
            Entry::Resumed { at } => {
                self.resumed.push(at);
                (self.ended, self.interrupted) = (None, false);
                self.batches.iter_mut().for_each(|batch| batch.setback = None);
            }
            Entry::Identified { dependency, identity } => {
                drop(self.identities.insert(dependency, identity))
            }
            Entry::Uses { batch, dependencies } => {
                self.batches.get_mut(batch)?.uses.extend(dependencies)
            }
            Entry::Reused { batch, from } => self.batches.get_mut(batch)?.reused_from = Some(from),
            Entry::Setback { batch, verdict } => {
                self.batches.get_mut(batch)?.setback = Some(verdict)
            }
            Entry::Changed { package } => drop(self.changed.insert(package)),
            Entry::Attempt(attempt) if !is_log_path(&attempt.log) => return None,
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

    pub fn is_finished(&self) -> bool {
        self.ended.is_some() && !self.interrupted
    }

    /// The package, and all that it needed to be loaded.
    pub fn needs_of(&self, package: &str) -> BTreeSet<Dependency> {
        closure([Dependency::Package(package.into())], |one| match self.identities.get(one) {
            Some(Some(identity)) => identity.requires.clone(),
            _ => Vec::new(),
        })
    }

    pub fn units<'a>(&'a self, batch: &'a BatchRecord) -> impl Iterator<Item = UnitRecord<'a>> {
        let extra = [&UnitId::Driver, &UnitId::Load]
            .into_iter()
            .filter(|&name| batch.rows.contains_key(name));
        let unlisted = batch.units.is_none().then_some(&UnitId::Unlisted);
        let listed = batch.units.iter().flatten();
        extra.chain(unlisted).chain(listed).map(|name| {
            let attempts = batch.attempts_at(name);
            let row = batch.rows.get(name);
            let (verdict, shown) = match row {
                Some((row, _)) => {
                    let shown = attempts.iter().find(|tried| Some(tried.number) == row.attempt);
                    (row.verdict.clone(), shown)
                }
                None => {
                    (batch.setback.clone().unwrap_or_else(|| self.no_verdict()), attempts.last())
                }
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
