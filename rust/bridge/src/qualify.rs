//! The functions for conclusions, deviation logs and comparisons.

use std::path::PathBuf;

use extendr_api::prelude::*;
use valpack_core::compare::{Compared, Comparison};
use valpack_core::{
    Assessment, Changes, Log, compare_records, read_deviation_log, read_record, write_changes_page,
    write_deviation_log,
};

use crate::convert::{from_json, from_r, rows_from_r, text_table, text_tibble, tibble, to_r};
use crate::{Outcome, answer, path};

/// `NULL` is no log, which is not the same as an empty one.
pub fn log_from_r(table: &Robj) -> Outcome<Option<Log>> {
    (!table.is_null()).then(|| Log::from_table(&text_table(table)?)).transpose()
}

/// `log` is a path, or a data frame of text.
#[extendr]
fn rs_read_accepted(log: Robj) -> List {
    answer(|| {
        let log = match log.is_string() {
            true => read_deviation_log(&path(&log)?)?,
            false => Log::from_table(&text_table(&log)?)?,
        };
        text_tibble(&log.to_table())
    })
}

#[extendr]
fn rs_draft_deviations(assessment: Robj, log: Robj, file: Robj) -> List {
    answer(|| {
        let table = from_json::<Assessment>(&assessment)?.draft(log_from_r(&log)?.as_ref());
        if !file.is_null() {
            write_deviation_log(&table, &path(&file)?)?;
        }
        text_tibble(&table)
    })
}

#[extendr]
fn rs_conclude(assessment: Robj, log: Robj) -> List {
    answer(|| {
        let (assessment, log): (Assessment, _) = (from_json(&assessment)?, log_from_r(&log)?);
        let conclusion = assessment.conclude(log.as_ref());
        let tables = list!(
            labels = tibble(&conclusion.tally.labels)?,
            accepted = text_tibble(&conclusion.accepted())?
        );
        Ok(list!(conclusion = to_r(&conclusion)?, tables = tables).into())
    })
}

/// `dirs` are the two records' folders, or `NULL` if one is gone.
#[extendr]
fn rs_compare(old: Robj, new: Robj, dirs: Robj, tolerance: f64, html: Robj) -> List {
    answer(|| {
        let (old, new) = (compared(&old)?, compared(&new)?);
        let comparison = Comparison::of(&old, &new);
        let stored = match from_r::<Option<[PathBuf; 2]>>(&dirs)? {
            Some([old, new]) => {
                let (old, new) = (read_record(&old)?, read_record(&new)?);
                Some((compare_records([&old, &new], tolerance)?, new.request))
            }
            None => None,
        };
        let changes = stored.as_ref().map_or_else(Changes::without_folders, |(drifts, request)| {
            Changes::of(request, drifts)
        });
        if !html.is_null() {
            write_changes_page(&changes, &comparison, &path(&html)?)?;
        }
        let tables = list!(
            units = tibble(&comparison.units)?,
            cases = tibble(&comparison.cases)?,
            labels = tibble(&comparison.labels)?,
            packages = tibble(&comparison.packages)?,
            environment = tibble(&comparison.environment)?
        );
        let outcome = to_r(&comparison.outcome(&changes))?;
        Ok(list!(tables = tables, changes = changes_to_r(&changes)?, outcome = outcome).into())
    })
}

pub fn changes_to_r(changes: &Changes) -> Outcome<List> {
    Ok(list!(
        results = tibble(&changes.results)?,
        causes = tibble(&changes.causes)?,
        set_aside = tibble(&changes.set_aside)?,
        notes = to_r(&changes.notes)?
    ))
}

#[extendr]
fn rs_baseline_digest(dir: Robj) -> List {
    answer(|| to_r(&valpack_core::baseline_digest(&path(&dir)?)?))
}

fn compared(parts: &Robj) -> Outcome<Compared> {
    let part = |name| parts.dollar(name).unwrap_or_default();
    Ok(Compared {
        units: rows_from_r(&part("units"))?,
        cases: rows_from_r(&part("cases"))?,
        packages: rows_from_r(&part("packages"))?,
        setting: from_r(&part("session"))?,
    })
}

extendr_module! {
    mod qualify;
    fn rs_read_accepted;
    fn rs_draft_deviations;
    fn rs_conclude;
    fn rs_compare;
    fn rs_baseline_digest;
}
