//! The functions that prepare and drive a run.

use std::path::PathBuf;
use std::time::Duration;

use extendr_api::prelude::*;
use valpack_core::{Error, Kind, Machine, Run, SessionChange, read_record};

use crate::convert::{from_r, to_r};
use crate::{Outcome, answer, path};

/// `None` once the run is closed.
type Handle = ExternalPtr<Option<Run>>;

pub fn handle(run: Robj) -> Outcome<Handle> {
    Handle::try_from(run).map_err(|error| Error::Internal(error.to_string()))
}

#[extendr]
fn rs_run_start(dir: Robj, request: Robj, launch: Robj, engine: Robj, reuse: Robj) -> List {
    answer(|| {
        let reuse: Option<PathBuf> = from_r(&reuse)?;
        let run = Run::start(
            &path(&dir)?,
            from_r(&request)?,
            from_r(&launch)?,
            from_r(&engine)?,
            reuse.as_deref(),
        )?;
        Ok(Handle::new(Some(run)).into())
    })
}

#[extendr]
fn rs_run_resume(dir: Robj, launch: Robj, engine: Robj) -> List {
    answer(|| {
        let run = Run::resume(&path(&dir)?, from_r(&launch)?, from_r(&engine)?)?;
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
fn rs_list_units(request: Robj, launch: Robj) -> List {
    answer(|| to_r(&valpack_core::list_units(&from_r(&request)?, &from_r(&launch)?)?))
}

#[extendr]
fn rs_read_request(dir: Robj) -> List {
    answer(|| to_r(&read_record(&path(&dir)?)?.request))
}

fn sentences(changes: &[SessionChange]) -> Outcome<Robj> {
    to_r(&Vec::from_iter(changes.iter().map(ToString::to_string)))
}

#[extendr]
fn rs_evidence_types() -> List {
    answer(|| to_r(&Kind::ALL))
}

#[extendr]
fn rs_reuse_obstacles(earlier: Robj, session: Robj) -> List {
    answer(|| {
        let earlier = read_record(&path(&earlier)?)?.request.session;
        sentences(&valpack_core::reuse_obstacles(&earlier, &from_r(&session)?))
    })
}

/// What keeps this machine from going on with a run, or from doing a part of it for another host.
#[extendr]
fn rs_machine_changes(then: Robj, now: Robj, is_for_another_host: bool) -> List {
    answer(|| {
        let (then, now): (Machine, Machine) = (from_r(&then)?, from_r(&now)?);
        let compare =
            if is_for_another_host { Machine::changes_of_system } else { Machine::changes_of_r };
        sentences(&compare(&then, &now))
    })
}

#[extendr]
fn rs_choose_variables(set: Robj, passed: Robj) -> List {
    answer(|| {
        let (set, passed): (Option<_>, Vec<String>) = (from_r(&set)?, from_r(&passed)?);
        to_r(&valpack_core::choose_variables(set.unwrap_or_default(), &passed)?)
    })
}

#[extendr]
fn rs_mask_secrets(variables: Robj, texts: Robj) -> List {
    answer(|| to_r(&valpack_core::mask_secrets(&from_r(&variables)?, from_r(&texts)?)?))
}

#[extendr]
fn rs_best_protection(warden: Robj, scratch: Robj, network: bool) -> List {
    answer(|| to_r(&valpack_core::best_protection(&path(&warden)?, &path(&scratch)?, network)?))
}

#[extendr]
fn rs_allows_programs(folder: Robj) -> List {
    answer(|| to_r(&valpack_core::allows_programs(&path(&folder)?)))
}

#[extendr]
fn rs_is_resumable(dir: Robj) -> List {
    answer(|| to_r(&read_record(&path(&dir)?)?.is_resumable()))
}

extendr_module! {
    mod run;
    fn rs_run_start;
    fn rs_run_resume;
    fn rs_run_wait;
    fn rs_run_close;
    fn rs_list_units;
    fn rs_read_request;
    fn rs_evidence_types;
    fn rs_reuse_obstacles;
    fn rs_machine_changes;
    fn rs_choose_variables;
    fn rs_mask_secrets;
    fn rs_best_protection;
    fn rs_allows_programs;
    fn rs_is_resumable;
}
