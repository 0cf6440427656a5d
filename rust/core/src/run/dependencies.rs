//! Records what each batch depended on, each thing once.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::control::Control;
use super::recorder::Recorder;
use crate::library::Inventory;
use crate::model::{BatchId, Dependency, Entry, Record, Request, closure, file_list_of};
use crate::process::Flow;
use crate::store::{limits, logs};

pub struct Dependencies {
    pub inventory: Inventory,
    identified: Mutex<BTreeSet<Dependency>>,
    uses: Mutex<HashMap<BatchId, BTreeSet<Dependency>>>,
    dir: PathBuf,
    recorder: Arc<Recorder>,
    control: Arc<Control>,
}

impl Dependencies {
    pub fn new(
        request: &Request,
        dir: &Path,
        recorder: Arc<Recorder>,
        control: Arc<Control>,
    ) -> Self {
        let (identified, uses) = Default::default();
        Self {
            inventory: Inventory::new(request),
            identified,
            uses,
            dir: dir.into(),
            recorder,
            control,
        }
    }

    pub fn continue_from(&self, record: &Record) {
        self.identified.lock().extend(record.identities.keys().cloned());
    }

    pub fn record_identity(&self, dependency: &Dependency) -> Flow<()> {
        let identity = self.inventory.identify(dependency);
        let mut identified = self.identified.lock();
        if !identified.insert(dependency.clone()) {
            return Ok(());
        }
        let list = self.inventory.file_list(dependency);
        if let Some(list) = list.filter(|it| it.len() as u64 <= limits::LOG.bytes) {
            let name = file_list_of(&dependency.to_string());
            self.control.or_fail(logs::put_log(&self.dir, &name, list.as_bytes()))?;
        }
        self.recorder.append(Entry::Identified { dependency: dependency.clone(), identity })
    }

    pub fn is_used(&self, batch: BatchId, package: &str) -> bool {
        self.uses
            .lock()
            .get(&batch)
            .is_some_and(|uses| uses.contains(&Dependency::Package(package.into())))
    }

    /// Must come before the rows that depend on these, so that no crash can part the two.
    pub fn record_uses(&self, batch: BatchId, mut dependencies: Vec<Dependency>) -> Flow<()> {
        if let Some(known) = self.uses.lock().get(&batch) {
            dependencies.retain(|one| !known.contains(one));
        }
        if dependencies.is_empty() {
            return Ok(());
        }
        let dependencies =
            Vec::from_iter(closure(dependencies, |one| self.inventory.requires(one)));
        dependencies.iter().try_for_each(|one| self.record_identity(one))?;
        let mut uses = self.uses.lock();
        uses.entry(batch).or_default().extend(dependencies.iter().cloned());
        self.recorder.append(Entry::Uses { batch, dependencies })
    }
}
