//! A run whose packages are executed elsewhere. R carries the shipments to the nodes and back.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Context;
use crate::error::{Error, Result};
use crate::model::{Entry, Reason, Record, Verdict, difference, is_log_path};
use crate::process::{Flow, TICK};
use crate::store::shipment::Shipment;
use crate::store::{logs, read_record};

#[derive(Debug, Serialize)]
pub struct Assignment {
    pub package: String,
    pub shipment: String,
}

#[derive(Default)]
pub struct Dispatch(Mutex<Desk>);

#[derive(Default)]
struct Desk {
    unsent: Vec<Assignment>,
    /// The packages for which there is no answer yet.
    awaited: BTreeSet<String>,
    has_shortfall: bool,
}

/// What became of an assignment.
#[derive(Debug, Deserialize)]
#[serde(tag = "reply", rename_all = "snake_case")]
pub enum Reply {
    Results {
        host: String,
        shipment: String,
    },
    /// The node found that it differs from the plan, and ran nothing.
    Refusal {
        host: String,
        differences: String,
    },
    Lost {
        problem: String,
    },
}

/// A reply has been recorded.
#[derive(Debug, Serialize)]
pub struct Receipt {
    /// Why it leaves the package unfinished, if it does.
    pub shortfall: Option<Verdict>,
}

impl Dispatch {
    /// Offers each unfinished package, and waits for the answers. Returns whether all got finished.
    pub fn conduct(&self, run: &Context) -> Flow<bool> {
        let unsent =
            run.control.or_fail(read_record(&run.dir).and_then(|record| assignments(&record)))?;
        let awaited = unsent.iter().map(|one| one.package.clone()).collect();
        *self.0.lock() = Desk { unsent, awaited, has_shortfall: false };
        // R may fork its nodes, and a fork must not inherit a thread that is parked.
        while !self.0.lock().awaited.is_empty() {
            run.control.go_on()?;
            std::thread::sleep(TICK);
        }
        Ok(!self.0.lock().has_shortfall)
    }

    /// All the assignments, once. There are none until the fingerprints are taken.
    pub fn take_assignments(&self) -> Vec<Assignment> {
        std::mem::take(&mut self.0.lock().unsent)
    }

    pub fn answer(&self, run: &Context, package: &str, reply: &Reply) -> Flow<Receipt> {
        let unknown = || Error::Internal(format!("{package} is not part of the run."));
        let place = run.control.or_fail(run.request.find_package(package).ok_or_else(unknown))?;
        let shortfall = match reply {
            Reply::Results { host, shipment } => match renumbered(run, place, shipment) {
                Ok(shipment) => take_in(run, host, shipment)?,
                Err(error) => Some(lost(&error.to_string())),
            },
            Reply::Refusal { host, differences } => Some(refused(host, differences)),
            Reply::Lost { problem } => Some(lost(problem)),
        };
        if let Some(verdict) = &shortfall {
            for batch in run.request.batches_of(place) {
                run.recorder.append(Entry::Undelivered { batch, verdict: verdict.clone() })?;
            }
        }
        let mut desk = self.0.lock();
        desk.has_shortfall |= shortfall.is_some();
        desk.awaited.remove(package);
        Ok(Receipt { shortfall })
    }
}

fn lost(problem: &str) -> Verdict {
    Verdict::new(Reason::WorkerLost, format!("No worker returned a result. {problem}"))
}

fn refused(host: &str, differences: &str) -> Verdict {
    let message =
        format!("The worker on {host} is not like the host that planned the run: {differences}");
    Verdict::new(Reason::WorkerRefused, message)
}

/// Records a node's results, unless they are refused. Returns why any unit is left unfinished.
fn take_in(run: &Context, host: &str, shipment: Shipment) -> Flow<Option<Verdict>> {
    let differences = differences(run, &shipment.entries);
    if !differences.is_empty() {
        return Ok(Some(refused(host, &Error::Changed(differences).to_string())));
    }
    for (log, bytes) in &shipment.logs {
        run.control.or_fail(logs::put_log(&run.dir, log, &bytes.0))?;
    }
    let mut is_finished = false;
    for entry in shipment.entries {
        match entry {
            Entry::Identified { dependency, .. } => {
                run.dependencies.record_identity(&dependency)?
            }
            Entry::Closed { interrupted, .. } => is_finished = !interrupted,
            other => run.recorder.append(other)?,
        }
    }
    let stopped = format!("The worker on {host} was stopped before this had a verdict.");
    Ok((!is_finished).then(|| Verdict::new(Reason::Interrupted, stopped)))
}

fn assignments(record: &Record) -> Result<Vec<Assignment>> {
    let is_unfinished = |&(place, _): &(usize, _)| {
        !record.request.batches_of(place).all(|id| record.batches[id].is_complete())
    };
    let unfinished = record.request.packages.iter().enumerate().filter(is_unfinished);
    unfinished
        .map(|(place, package)| {
            Ok(Assignment {
                package: package.name.clone(),
                shipment: Shipment::assignment(record, place).to_text()?,
            })
        })
        .collect()
}

/// A node's results, with this run's numbers for their batches.
fn renumbered(run: &Context, place: usize, results: &str) -> Result<Shipment> {
    let package = &run.request.packages[place].name;
    let stray =
        || Error::Internal(format!("the results that came back are not those of {package}."));
    let mut shipment = Shipment::from_text(results)?;
    if shipment.request.find_package(package).is_none()
        || !shipment.logs.keys().all(|log| is_log_path(log))
    {
        return Err(stray());
    }
    for batch in shipment.entries.iter_mut().filter_map(Entry::batch_mut) {
        *batch = run.request.batches_of(place).nth(*batch).ok_or_else(stray)?;
    }
    Ok(shipment)
}

/// The node has checked what the assignment named. This covers what its units went on to load.
fn differences(run: &Context, entries: &[Entry]) -> Vec<String> {
    let differing = entries.iter().filter_map(|entry| {
        let Entry::Identified { dependency, identity } = entry else { return None };
        difference(
            dependency,
            run.dependencies.inventory.identify(dependency).as_ref(),
            identity.as_ref(),
        )
    });
    differing.collect()
}
