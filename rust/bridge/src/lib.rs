//! Converts values between R and the engine. It decides nothing.
//!
//! Every function returns `list(value = )` or `list(error = , kind = )`, and R raises the
//! condition. extendr would use the text of an error or a panic as a format string.

mod convert;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use extendr_api::prelude::*;
use valpack_core::{Error, Record, Run, Tables};

use convert::{columns, from_r, to_r};

type Outcome<T> = valpack_core::Result<T>;

/// `None` once the run is closed.
type Handle = ExternalPtr<Option<Run>>;

fn answer(work: impl FnOnce() -> Outcome<Robj>) -> List {
    let panicked = |_| Err(Error::Internal("the engine panicked.".into()));
    match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked) {
        Ok(value) => list!(value = value),
        Err(error) => list!(error = error.to_string().replace('\0', ""), kind = error.kind()),
    }
}

fn path(string: &Robj) -> Outcome<PathBuf> {
    from_r(string)
}

fn handle(run: Robj) -> Outcome<Handle> {
    Handle::try_from(run).map_err(|error| Error::Internal(error.to_string()))
}

#[extendr]
fn rs_run_start(dir: Robj, request: Robj, launch: Robj) -> List {
    answer(|| {
        let run = Run::start(&path(&dir)?, from_r(&request)?, from_r(&launch)?)?;
        Ok(Handle::new(Some(run)).into())
    })
}

#[extendr]
fn rs_run_wait(run: Robj, seconds: f64) -> List {
    answer(|| to_r(&(*handle(run)?).as_ref().map(|run| run.wait(Duration::from_secs_f64(seconds)))))
}

#[extendr]
fn rs_run_close(run: Robj) -> List {
    answer(|| to_r(&handle(run)?.take().map(Run::close).transpose()?))
}

#[extendr]
fn rs_read_record(dir: Robj) -> List {
    answer(|| {
        let record = Record::read(&path(&dir)?)?;
        let tables = Tables::of(&record);
        Ok(list!(
            details = columns(&tables.details)?,
            summary = columns(&tables.summary)?,
            attempts = columns(&tables.attempts)?,
            cases = columns(&tables.cases)?,
            suites = columns(&tables.suites)?,
            request = to_r(&record.request)?,
            started = record.started,
            ended = record.ended
        )
        .into())
    })
}

#[extendr]
fn rs_inspect_runs(dirs: Robj) -> List {
    answer(|| {
        let dirs: Vec<PathBuf> = from_r(&dirs)?;
        columns(&dirs.iter().map(|dir| valpack_core::inspect_run(dir)).collect::<Vec<_>>())
    })
}

#[extendr]
fn rs_remove_run(dir: Robj) -> List {
    answer(|| to_r(&valpack_core::remove_run(&path(&dir)?)?))
}

#[extendr]
fn rs_unpack_tests(tarball: Robj, into: Robj) -> List {
    answer(|| to_r(&valpack_core::unpack_tests(&path(&tarball)?, &path(&into)?)?))
}

#[extendr]
fn rs_source_digest(source: Robj) -> List {
    answer(|| to_r(&valpack_core::source_digest(&path(&source)?)?))
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
#[extendr]
fn rs_available_cores() -> List {
    answer(|| to_r(&std::thread::available_parallelism().map_or(1, usize::from)))
}

extendr_module! {
    mod valpack;
    fn rs_run_start;
    fn rs_run_wait;
    fn rs_run_close;
    fn rs_read_record;
    fn rs_inspect_runs;
    fn rs_remove_run;
    fn rs_unpack_tests;
    fn rs_source_digest;
    fn rs_available_cores;
}
