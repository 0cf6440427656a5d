//! A deviation log as a file that people fill in: `.xlsx` or CSV.

mod delimited;
#[cfg(test)]
mod tests;
mod workbook;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

pub use delimited::{guard_formula, log_as_csv, to_csv};

use crate::error::{AtPath, Error, Result};
use crate::qualify::{Log, TextRow, TextTable, is_header};
use crate::store::limits;

const NO_HEADER: &str =
    "it has no header with the columns package, version, type, unit, justification and by";

/// An error completes the sentence "Cannot read 'log.csv': ...".
type Parsed = std::result::Result<TextTable, String>;

pub fn read_deviation_log(path: &Path) -> Result<Log> {
    let bytes = limits::DEVIATIONS.read(path)?;
    let table = match &*extension(path) {
        "xlsx" => workbook::parse(&bytes),
        "xls" | "ods" => Err("save it as .xlsx or as CSV".into()),
        _ => delimited::parse(&bytes),
    };
    let unreadable =
        |problem| Error::DeviationLog(format!("Cannot read '{}': {problem}", path.display()));
    Log::from_table(&table.map_err(unreadable)?)
}

/// Never writes over a file, which may hold somebody's justifications.
pub fn write_deviation_log(table: &TextTable, path: &Path) -> Result<()> {
    let refuse =
        |problem| Error::DeviationLog(format!("Cannot write '{}': {problem}", path.display()));
    let bytes = match &*extension(path) {
        "xlsx" => workbook::write(table).map_err(|error| refuse(error.to_string()))?,
        "csv" => log_as_csv(table)?,
        _ => return Err(refuse("the name of a log ends in .xlsx or .csv".into())),
    };
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let advice = "it exists. Choose a new name, and give this file as `accepted`";
            return Err(refuse(advice.into()));
        }
        file => file.writing(path)?,
    };
    file.write_all(&bytes).inspect_err(|_| drop(fs::remove_file(path))).writing(path)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The rows below the header, if there is one.
fn table_in(rows: impl IntoIterator<Item = TextRow>) -> Option<TextTable> {
    let mut rows = rows.into_iter();
    let header = rows.find(|row| is_header(&row.cells))?;
    // Logs that were joined repeat it.
    let rows = rows.filter(|row| row.cells != header.cells).collect();
    Some(TextTable { columns: header.cells, rows })
}
