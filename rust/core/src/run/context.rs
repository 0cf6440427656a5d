//! What the threads of a run have in common.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chance::Chance;
use super::control::Control;
use super::dependencies::Dependencies;
use super::inputs::Inputs;
use super::recorder::Recorder;
use super::tasks::Tasks;
use crate::model::{Record, Request};
use crate::process::{Conditions, Launch};
use crate::store::Journal;

/// Each part has a lock of its own, and calls only the parts below it.
pub struct Context {
    pub request: Request,
    pub launch: Launch,
    pub conditions: Arc<Conditions>,
    pub dir: PathBuf,
    pub tasks: Tasks,
    pub chance: Chance,
    pub inputs: Inputs,
    pub dependencies: Dependencies,
    pub recorder: Arc<Recorder>,
    pub control: Arc<Control>,
}

impl Context {
    pub fn new(
        dir: &Path,
        request: Request,
        launch: Launch,
        conditions: Conditions,
        journal: Journal,
    ) -> Self {
        let conditions = Arc::new(conditions);
        let control = Arc::new(Control::default());
        let recorder = Arc::new(Recorder::new(journal, conditions.clone(), control.clone()));
        Self {
            tasks: Tasks::new(&request, launch.jobs, recorder.clone(), control.clone()),
            dependencies: Dependencies::new(&request, dir, recorder.clone(), control.clone()),
            dir: dir.into(),
            request,
            launch,
            conditions,
            chance: Chance::default(),
            inputs: Inputs::default(),
            recorder,
            control,
        }
    }

    /// Takes up a run where its journal ends.
    pub fn continue_from(&self, record: &Record) {
        self.recorder.continue_from(record);
        self.dependencies.continue_from(record);
        self.tasks.continue_from(record);
    }
}
