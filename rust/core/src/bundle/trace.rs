//! A trace that is filed beside a record: which unit reached which function.
//!
//! It comes from a run of its own, so the journal says nothing of it. Only the seal covers it.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::exports::{File, Table};
use super::internal;
use crate::document::TraceSummary;
use crate::error::Result;
use crate::store::limits;

const FILES: [&str; 3] = ["trace-hits.csv", "trace-functions.csv", "trace-differences.csv"];
const HITS: &str = "package function exported topic type unit test direct calls";
const FUNCTIONS: &str = "package function kind topic reached directly units note";
const DIFFERENCES: &str = "package type unit traced untraced message";

/// R's tables, as rows.
#[derive(Debug, Deserialize)]
pub struct TraceTables {
    hits: Vec<Value>,
    functions: Vec<Value>,
    differences: Vec<Value>,
}

impl TraceTables {
    pub(super) fn files(&self) -> Result<(Vec<File>, TraceSummary)> {
        let csv = |rows: &[Value], columns: &str| {
            Table { columns: columns.split(' ').collect(), rows: rows.into() }.csv()
        };
        let tables = [
            csv(&self.hits, HITS)?,
            csv(&self.functions, FUNCTIONS)?,
            csv(&self.differences, DIFFERENCES)?,
        ];
        let summary = summary(&tables)?;
        Ok((FILES.into_iter().zip(tables).collect(), summary))
    }
}

pub fn filed_in(bundle: &Path) -> Result<Option<TraceSummary>> {
    if !bundle.join(FILES[0]).is_file() {
        return Ok(None);
    }
    let [hits, functions, differences] = FILES.map(|name| limits::REPORT.read(&bundle.join(name)));
    summary(&[hits?, functions?, differences?]).map(Some)
}

fn summary(tables: &[Vec<u8>; 3]) -> Result<TraceSummary> {
    TraceSummary::from_csv(tables.each_ref().map(Vec::as_slice)).map_err(internal)
}
