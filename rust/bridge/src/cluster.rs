//! The functions for a run on more than one host.

use std::path::PathBuf;

use extendr_api::prelude::*;

use crate::convert::{from_r, to_r};
use crate::run::handle;
use crate::{answer, path};

#[extendr]
fn rs_run_assignments(run: Robj) -> List {
    answer(|| to_r(&(*handle(run)?).as_ref().map(|run| run.take_assignments())))
}

#[extendr]
fn rs_run_answer(run: Robj, package: Robj, reply: Robj) -> List {
    answer(|| {
        let (package, reply): (String, _) = (from_r(&package)?, from_r(&reply)?);
        to_r(&(*handle(run)?).as_ref().and_then(|run| run.answer(&package, &reply)))
    })
}

#[extendr]
fn rs_unpack_assignment(assignment: Robj, dir: Robj) -> List {
    answer(|| {
        let assignment: String = from_r(&assignment)?;
        to_r(&valpack_core::unpack_assignment(&assignment, &path(&dir)?)?)
    })
}

#[extendr]
fn rs_pack_results(dir: Robj) -> List {
    answer(|| to_r(&valpack_core::pack_results(&path(&dir)?)?))
}

#[extendr]
fn rs_merge_runs(shares: Robj, dir: Robj) -> List {
    answer(|| to_r(&valpack_core::merge_runs(&from_r::<Vec<PathBuf>>(&shares)?, &path(&dir)?)?))
}

extendr_module! {
    mod cluster;
    fn rs_run_assignments;
    fn rs_run_answer;
    fn rs_unpack_assignment;
    fn rs_pack_results;
    fn rs_merge_runs;
}
