//! A trace that is filed beside a record: which unit reached which function.
//!
//! It comes from a run of its own, so the journal says nothing of it. Only the seal covers it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::exports::{File, Table};
use crate::error::Result;

const HITS: &str = "package function exported topic type unit test direct calls";
const FUNCTIONS: &str = "package function kind topic reached directly units note";
const DIFFERENCES: &str = "package type unit traced untraced message";

/// The report names so many units for each function.
const UNITS_SHOWN: usize = 8;

/// R's tables, as rows.
#[derive(Debug, Deserialize)]
pub struct TraceTables {
    hits: Vec<Value>,
    functions: Vec<Value>,
    differences: Vec<Value>,
}

#[derive(Default, Serialize)]
struct PackageReach<'a> {
    exports: usize,
    unreached: Vec<&'a str>,
    reached: Vec<Value>,
    note: Option<&'a str>,
}

fn text<'a>(row: &'a Value, column: &str) -> &'a str {
    row[column].as_str().unwrap_or_default()
}

impl TraceTables {
    pub(super) fn files(&self) -> Result<Vec<File>> {
        let csv = |rows: &[Value], columns: &str| {
            Table { columns: columns.split(' ').collect(), rows: rows.into() }.csv()
        };
        Ok(vec![
            ("trace-hits.csv", csv(&self.hits, HITS)?),
            ("trace-functions.csv", csv(&self.functions, FUNCTIONS)?),
            ("trace-differences.csv", csv(&self.differences, DIFFERENCES)?),
        ])
    }

    pub(super) fn for_report(&self) -> Value {
        let mut units = BTreeMap::<_, BTreeSet<_>>::new();
        for hit in &self.hits {
            // A class is reached through its methods.
            let function = text(hit, "function");
            let export = function.rsplit_once('$').map_or(function, |(class, _)| class);
            for name in [function, export] {
                units.entry((text(hit, "package"), name)).or_default().insert(text(hit, "unit"));
            }
        }
        let mut packages = BTreeMap::<_, PackageReach>::new();
        for row in &self.functions {
            let (package, function) = (text(row, "package"), text(row, "function"));
            let reach = packages.entry(package).or_default();
            match (row["kind"].as_str(), row["reached"].as_bool()) {
                (None, _) => reach.note = row["note"].as_str(),
                (Some("export"), Some(false)) => reach.unreached.push(function),
                (Some("export"), Some(true)) => {
                    let units = units.get(&(package, function)).into_iter().flatten();
                    let shown = Vec::from_iter(units.take(UNITS_SHOWN));
                    reach.reached.push(json!({ "row": row, "shown": shown }));
                }
                _ => {}
            }
            reach.exports = reach.reached.len() + reach.unreached.len();
        }
        json!({ "packages": packages, "differences": self.differences })
    }
}
