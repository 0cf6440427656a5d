//! Whether a run is to go on, and how it ended.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::error::{Error, Result};
use crate::process::{Flow, Stop};

#[derive(Default)]
pub struct Control {
    is_stopping: AtomicBool,
    /// The first trouble of our own.
    failure: Mutex<Option<Error>>,
    is_over: Mutex<bool>,
    ended: Condvar,
}

impl Control {
    pub fn go_on(&self) -> Flow<()> {
        if self.is_stopping.load(Ordering::SeqCst) { Err(Stop) } else { Ok(()) }
    }

    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
    }

    /// Stops the run for trouble of our own, which no package is to be blamed for.
    pub fn fail(&self, error: Error) -> Stop {
        self.failure.lock().get_or_insert(error);
        self.stop();
        Stop
    }

    pub fn or_fail<T>(&self, result: Result<T>) -> Flow<T> {
        result.map_err(|error| self.fail(error))
    }

    pub fn take_failure(&self) -> Result<()> {
        self.failure.lock().take().map_or(Ok(()), Err)
    }

    pub fn set_over(&self) {
        *self.is_over.lock() = true;
        self.ended.notify_all();
    }

    /// Returns whether the run is over.
    pub fn wait(&self, patience: Duration) -> bool {
        let mut is_over = self.is_over.lock();
        self.ended.wait_while_for(&mut is_over, |is_over| !*is_over, patience);
        *is_over
    }
}
