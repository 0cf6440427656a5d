//! Converts values between R and the engine. It decides nothing.
//!
//! Every function returns `list(value = )` or `list(error = , kind = )`, and R raises the
//! condition. extendr would use the text of an error or a panic as a format string.

mod cluster;
mod convert;
mod document;
mod plan;
mod qualify;
mod run;
mod trace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use extendr_api::prelude::*;
use valpack_core::{Changes, Error, Kind, Matrix, Reached, Tables, assess, read_record};

use convert::{columns, from_r, tibble, to_json, to_r};

type Outcome<T> = valpack_core::Result<T>;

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

#[extendr]
fn rs_read_record(dir: Robj) -> List {
    answer(|| {
        let record = read_record(&path(&dir)?)?;
        let tables = Tables::of(&record);
        Ok(list!(
            details = tibble(&tables.details)?,
            summary = tibble(&tables.summary)?,
            attempts = tibble(&tables.attempts)?,
            cases = tibble(&tables.cases)?,
            suites = tibble(&tables.suites)?,
            packages = tibble(&tables.packages)?,
            exports = tibble(&tables.exports)?,
            reached = reached(&Reached::of(&record))?,
            drift = Changes::recorded(&record)
                .as_ref()
                .map(qualify::changes_to_r)
                .transpose()?
                .map_or(().into(), Robj::from),
            installation = record
                .installation
                .as_deref()
                .map(plan::installation)
                .transpose()?
                .unwrap_or_default(),
            matrix = Matrix::of(&record).as_ref().map(matrix).transpose()?.unwrap_or_default(),
            assessment = to_json(&assess(&record, &tables)?)?,
            request = to_r(&record.request)?,
            started = record.started,
            resumed = record.resumed.clone(),
            ended = record.ended,
            altered = to_r(&record.altered)?,
            finished = record.is_finished()
        )
        .into())
    })
}

fn matrix(matrix: &Matrix) -> Outcome<Robj> {
    Ok(list!(requirements = tibble(&matrix.rows)?, requirement_links = tibble(&matrix.links)?)
        .into())
}

/// R counts from 1.
fn reached(table: &Reached) -> Outcome<List> {
    let place = |at: &usize| Rint::from(*at as i32 + 1);
    Ok(list!(
        names = to_r(&table.names)?,
        name = Integers::from_values(table.name.iter().map(place)),
        detail = Integers::from_values(table.detail.iter().map(place)),
        case = Integers::from_values(
            table.case.iter().map(|at| at.as_ref().map_or(Rint::na(), place))
        ),
        direct = Logicals::from_values(table.direct.iter().copied())
    ))
}

#[extendr]
fn rs_read_log(file: Robj) -> List {
    answer(|| to_r(&valpack_core::read_log(&path(&file)?)?))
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
fn rs_source_parts(types: Robj) -> List {
    answer(|| to_r(&parts_for(&types)?))
}

fn parts_for(types: &Robj) -> Outcome<&'static [&'static str]> {
    from_r::<Vec<Kind>>(types).map(|kinds| valpack_core::source_parts(&kinds))
}

#[extendr]
fn rs_unpack_source(tarball: Robj, types: Robj, into: Robj) -> List {
    answer(|| {
        to_r(&valpack_core::unpack_source(&path(&tarball)?, parts_for(&types)?, &path(&into)?)?)
    })
}

#[extendr]
fn rs_source_digest(source: Robj, types: Robj) -> List {
    answer(|| to_r(&valpack_core::source_digest(&path(&source)?, parts_for(&types)?)?))
}

#[extendr]
fn rs_folders_digest(root: Robj, folders: Robj) -> List {
    answer(|| {
        let folders: Vec<String> = from_r(&folders)?;
        to_r(&valpack_core::folders_digest(
            &path(&root)?,
            &Vec::from_iter(folders.iter().map(String::as_str)),
        ))
    })
}

#[extendr]
fn rs_refuse_if_taken(bundle: Robj) -> List {
    answer(|| to_r(&valpack_core::refuse_if_taken(&path(&bundle)?)?))
}

#[extendr]
fn rs_write_bundle(run: Robj, bundle: Robj, log: Robj, trace: Robj) -> List {
    answer(|| {
        let (log, trace) = (qualify::log_from_r(&log)?, from_r(&trace)?);
        to_r(&valpack_core::write_bundle(&path(&run)?, &path(&bundle)?, log, trace)?)
    })
}

#[extendr]
fn rs_verify_bundle(bundle: Robj, digest: Robj) -> List {
    answer(|| {
        let digest: Option<String> = from_r(&digest)?;
        to_r(&valpack_core::verify_bundle(&path(&bundle)?, digest.as_deref())?)
    })
}

#[extendr]
fn rs_parse_command_line(words: Robj) -> List {
    answer(|| match valpack_core::parse_command_line(from_r(&words)?) {
        Ok(command) => to_r(&command),
        Err(reply) => to_r(&reply),
    })
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
#[extendr]
fn rs_available_cores() -> List {
    answer(|| to_r(&valpack_core::cores()))
}

extendr_module! {
    mod valpack;
    use cluster;
    use document;
    use plan;
    use qualify;
    use run;
    use trace;
    fn rs_read_record;
    fn rs_read_log;
    fn rs_inspect_runs;
    fn rs_remove_run;
    fn rs_source_parts;
    fn rs_unpack_source;
    fn rs_source_digest;
    fn rs_folders_digest;
    fn rs_refuse_if_taken;
    fn rs_write_bundle;
    fn rs_verify_bundle;
    fn rs_parse_command_line;
    fn rs_available_cores;
}
