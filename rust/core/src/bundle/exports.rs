//! The tables of a bundle. They follow from the journal alone, byte for byte, which is how they
//! are checked against it.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use super::internal;
use crate::error::Result;
use crate::model::{ColumnType, Record, Tables, Tabular, utc};
use crate::qualify::Matrix;
use crate::qualify::cell::guard_formula;
use crate::sheet::to_csv;

pub type File = (&'static str, Vec<u8>);

pub fn all(record: &Record, tables: &Tables) -> Result<Vec<File>> {
    let results = Table::of(&tables.details)?;
    let cases = Table::of(&tables.cases)?;
    let mut files = vec![
        ("results.csv", results.csv()?),
        ("results.json", json(&results.rows)?),
        ("cases.csv", cases.csv()?),
        ("cases.json", json(&cases.rows)?),
        ("packages.csv", Table::of(&tables.packages)?.csv()?),
        ("junit.xml", super::templates::junit(tables)?.into_bytes()),
        ("session.json", json(&session(record))?),
    ];
    // A run of format 1 has none.
    if !tables.exports.is_empty() {
        files.push(("exports.csv", Table::of(&tables.exports)?.csv()?));
    }
    files.extend(record.request.plan.iter().map(|it| ("plan.yml", it.text.clone().into_bytes())));
    if let Some(checks) = &record.installation {
        files.push(("installation.csv", Table::of(checks)?.csv()?));
    }
    if let Some(matrix) = Matrix::of(record) {
        files.push(("requirements.csv", Table::of(&matrix.rows)?.csv()?));
        files.push(("requirement-links.csv", Table::of(&matrix.links)?.csv()?));
    }
    files.extend(super::changes::files(record)?);
    Ok(files)
}

pub fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value).map_err(internal)?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn session(record: &Record) -> Value {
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

pub struct Table<'a> {
    pub columns: Vec<&'a str>,
    pub rows: Cow<'a, [Value]>,
}

impl Table<'_> {
    pub fn of<T: Tabular>(rows: &[T]) -> Result<Self> {
        let columns = T::columns();
        let as_written = |row: &T| {
            let mut row = serde_json::to_value(row).map_err(internal)?;
            for (name, _) in columns.iter().filter(|(_, kind)| *kind == ColumnType::Time) {
                row[name] = row[name].as_f64().map(utc).into();
            }
            Ok(row)
        };
        let rows = rows.iter().map(as_written).collect::<Result<_>>()?;
        Ok(Self {
            rows: Cow::Owned(rows),
            columns: columns.iter().map(|&(name, _)| name).collect(),
        })
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let header = Vec::from_iter(self.columns.iter().map(ToString::to_string));
        let cells = |row: &Value| self.columns.iter().map(|name| cell(&row[name])).collect();
        to_csv([header].into_iter().chain(self.rows.iter().map(cells)).map(Vec::into_iter))
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => flag.to_string().to_uppercase(),
        Value::String(text) => guard_formula(text),
        other => other.to_string(),
    }
}
