//! The functions for plans, installation checks and starters.

use std::collections::HashMap;

use extendr_api::prelude::*;
use valpack_core::{Check, Draft, installation_outcome, read_lockfile, read_plan, read_record};

use crate::convert::{from_r, tibble, to_r};
use crate::{Outcome, answer, path};

#[extendr]
fn rs_read_plan(file: Robj) -> List {
    answer(|| {
        let (plan, sha256) = read_plan(&path(&file)?)?;
        Ok(list!(plan = to_r(&plan)?, sha256 = sha256).into())
    })
}

/// `names` has what each installed package offers.
#[extendr]
fn rs_check_functions(file: Robj, names: Robj) -> List {
    answer(|| {
        let (file, names): (_, HashMap<_, _>) = (path(&file)?, from_r(&names)?);
        to_r(&read_plan(&file)?.0.check_functions(&names, &file)?)
    })
}

#[extendr]
fn rs_locked_packages(lockfile: Robj) -> List {
    answer(|| {
        let locked = read_lockfile(&path(&lockfile)?)?.packages;
        to_r(&Vec::from_iter(locked.into_iter().map(|it| it.name)))
    })
}

#[extendr]
fn rs_plan_of_lockfile(lockfile: Robj) -> List {
    answer(|| to_r(&valpack_core::plan_of_lockfile(&path(&lockfile)?)?))
}

#[extendr]
fn rs_write_plan(draft: Robj, file: Robj) -> List {
    answer(|| to_r(&from_r::<Draft>(&draft)?.write(&path(&file)?)?))
}

#[extendr]
fn rs_write_starters(run: Robj, folder: Robj) -> List {
    answer(|| to_r(&valpack_core::write_starters(&read_record(&path(&run)?)?, &path(&folder)?)?))
}

#[extendr]
fn rs_check_against_bundle(bundle: Robj, request: Robj) -> List {
    answer(|| {
        installation(&valpack_core::check_against_bundle(&path(&bundle)?, &from_r(&request)?)?)
    })
}

pub fn installation(checks: &[Check]) -> Outcome<Robj> {
    Ok(list!(checks = tibble(checks)?, outcome = to_r(&installation_outcome(checks))?).into())
}

extendr_module! {
    mod plan;
    fn rs_read_plan;
    fn rs_check_functions;
    fn rs_locked_packages;
    fn rs_plan_of_lockfile;
    fn rs_write_plan;
    fn rs_write_starters;
    fn rs_check_against_bundle;
}
