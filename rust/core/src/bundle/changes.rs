//! The page that shows old and new results side by side, and a bundle's files of the same.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use minijinja::context;
use minijinja::value::Serde;

use super::exports::{self, Table};
use super::templates::render;
use crate::document::html;
use crate::error::{AtPath, Result};
use crate::model::Record;
use crate::qualify::compare::Comparison;
use crate::qualify::{Changes, prominence};

/// For each cause. The table has all.
const ROWS_SHOWN: usize = 100;

pub fn files(record: &Record) -> Result<Vec<exports::File>> {
    let Some(changes) = Changes::recorded(record) else { return Ok(Vec::new()) };
    Ok(vec![
        ("changes.csv", Table::of(&changes.results)?.csv()?),
        ("changes.html", page(&changes, None)?.into_bytes()),
    ])
}

/// It is never written over a file.
pub fn write_changes_page(changes: &Changes, others: &Comparison, path: &Path) -> Result<()> {
    let page = page(changes, Some(others))?;
    File::create_new(path).and_then(|mut file| file.write_all(page.as_bytes())).writing(path)
}

fn page(changes: &Changes, others: Option<&Comparison>) -> Result<String> {
    let mut rows = HashMap::<_, Vec<_>>::new();
    for pair in changes.results.iter().zip(&changes.findings) {
        rows.entry(&pair.0.cause).or_default().push(pair);
    }
    for shown in rows.values_mut() {
        shown.sort_by_key(|(row, finding)| prominence(row, finding));
        shown.truncate(ROWS_SHOWN);
    }
    let values = context! {
        causes => Serde(Vec::from_iter(changes.causes.iter().map(|it| (it, &rows[&it.cause])))),
        notes => Serde(&changes.notes),
        others => Serde(others),
        style => html::STYLE,
    };
    render(include_str!("templates/changes.html"), values)
}
