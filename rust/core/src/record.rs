//! A run as its journal tells it: a fold over the entries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::journal::{self, Attempt, Entry, JOURNAL, Row, Suite};
use crate::request::Request;
use crate::verdict::{Reason, Verdict};

/// The row of a package that cannot be attached.
pub const LOAD_ROW: &str = "(load)";
/// The row that stands for a batch whose units are not known.
pub const UNLISTED_ROW: &str = "(unlisted)";

#[derive(Debug)]
pub struct Record {
    pub dir: PathBuf,
    pub request: Request,
    pub started: f64,
    pub ended: Option<f64>,
    pub interrupted: bool,
    pub batches: Vec<BatchRecord>,
}

#[derive(Debug, Default, Clone)]
pub struct BatchRecord {
    pub units: Option<Vec<String>>,
    pub suite: Option<Suite>,
    pub rows: HashMap<String, Row>,
    pub attempts: HashMap<String, Vec<Attempt>>,
}

/// One row of the record. Every listed unit has one, whether or not it got a verdict.
pub struct UnitRecord<'a> {
    pub name: &'a str,
    pub verdict: Verdict,
    pub shown: Option<&'a Attempt>,
    pub attempts: &'a [Attempt],
}

impl Record {
    pub fn read(dir: &Path) -> Result<Self> {
        Self::fold(dir, journal::read(dir)?)
    }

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
            request,
            started: at,
            ended: None,
            interrupted: false,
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
            Entry::Attempt(attempt) => {
                let attempts = &mut self.batches.get_mut(attempt.batch)?.attempts;
                attempts.entry(attempt.unit.clone()).or_default().push(attempt);
            }
            Entry::Row(row) => {
                self.batches.get_mut(row.batch)?.rows.insert(row.unit.clone(), row);
            }
            Entry::Closed { at, interrupted } => {
                (self.ended, self.interrupted) = (Some(at), interrupted);
            }
        }
        Some(())
    }

    pub fn units<'a>(&'a self, batch: &'a BatchRecord) -> impl Iterator<Item = UnitRecord<'a>> {
        let load = batch.rows.contains_key(LOAD_ROW).then_some(LOAD_ROW);
        let unlisted = batch.units.is_none().then_some(UNLISTED_ROW);
        let listed = batch.units.iter().flatten().map(String::as_str);
        load.into_iter().chain(unlisted).chain(listed).map(|name| {
            let attempts = batch.attempts.get(name).map_or(&[][..], Vec::as_slice);
            let (verdict, shown) = match batch.rows.get(name) {
                Some(row) => {
                    let shown = attempts.iter().find(|tried| Some(tried.number) == row.attempt);
                    (row.verdict.clone(), shown)
                }
                None => (self.no_verdict(), attempts.last()),
            };
            UnitRecord { name, verdict, shown, attempts }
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
