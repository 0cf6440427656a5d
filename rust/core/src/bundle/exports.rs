//! The tables of a bundle. They follow from the journal alone, byte for byte, which is how they
//! are checked against it.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::internal;
use crate::error::Result;
use crate::model::{Record, Tables};

pub type File = (&'static str, Vec<u8>);

// Named here, so that a new column in R does not change the format unnoticed.
const RESULTS: &str = "package type unit status message elapsed reason version path started \
                       warnings log reused host";
const CASES: &str = "package type unit case status passed failed skipped message line elapsed \
                     label description expected observed";
const PACKAGES: &str = "package version path origin built sha256 requested changed";

pub fn all(record: &Record, tables: &Tables) -> Result<Vec<File>> {
    let results = Table::of(&tables.details, RESULTS)?;
    let cases = Table::of(&tables.cases, CASES)?;
    Ok(vec![
        ("results.csv", results.csv()?),
        ("results.json", json(&results.rows)?),
        ("cases.csv", cases.csv()?),
        ("cases.json", json(&cases.rows)?),
        ("packages.csv", Table::of(&tables.packages, PACKAGES)?.csv()?),
        ("session.json", json(&session(record))?),
    ])
}

pub fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value).map_err(internal)?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub fn session(record: &Record) -> Value {
    let mut session = json!(record.request.session);
    let times = json!({
        "started": utc(record.started),
        "resumed": Vec::from_iter(record.resumed.iter().copied().map(utc)),
        "ended": record.ended.map(utc),
        "finished": record.is_finished(),
    });
    if let (Value::Object(session), Value::Object(times)) = (&mut session, times) {
        session.extend(times);
        if !record.altered.is_empty() {
            session.insert("altered".into(), json!(record.altered));
        }
    }
    session
}

pub fn utc(seconds: f64) -> String {
    let time = jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub struct Table {
    columns: Vec<&'static str>,
    rows: Vec<Map<String, Value>>,
}

impl Table {
    pub fn of(rows: &[impl Serialize], columns: &'static str) -> Result<Self> {
        let columns = Vec::from_iter(columns.split(' '));
        let select = |mut row: Value| {
            let cells = columns.iter().map(|&name| match (name, row[name].take()) {
                ("started", time) => (name.into(), time.as_f64().map(utc).into()),
                (_, cell) => (name.into(), cell),
            });
            cells.collect()
        };
        let rows = rows.iter().map(|row| serde_json::to_value(row).map(select).map_err(internal));
        Ok(Self { rows: rows.collect::<Result<_>>()?, columns })
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let quoting = csv::QuoteStyle::NonNumeric;
        let mut out = csv::WriterBuilder::new().quote_style(quoting).from_writer(Vec::new());
        out.write_record(&self.columns).map_err(internal)?;
        for row in &self.rows {
            out.write_record(row.values().map(cell)).map_err(internal)?;
        }
        out.into_inner().map_err(internal)
    }
}

/// A spreadsheet would run text that starts like a formula. An apostrophe keeps it text.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => flag.to_string().to_uppercase(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
