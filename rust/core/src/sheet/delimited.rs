//! CSV, as spreadsheets and people write it.

use std::borrow::Cow;

use csv::{QuoteStyle, ReaderBuilder, WriterBuilder};

use super::{NO_HEADER, Parsed, table_in};
use crate::error::{Error, Result};
use crate::model::Kind;
use crate::qualify::{TextRow, TextTable};

const SEPARATORS: [u8; 4] = *b",;\t|";

pub fn parse(bytes: &[u8]) -> Parsed {
    let text = std::str::from_utf8(bytes)
        .map_err(|_| "it is not in UTF-8. Save it as \"CSV UTF-8\", or as .xlsx")?;
    let with = |separator| Some((table_in(rows(text, separator))?, char::from(separator)));
    let (table, separator) = SEPARATORS.into_iter().find_map(with).ok_or(NO_HEADER)?;

    let filled =
        || table.rows.iter().filter(|row| row.cells.iter().any(|it| !it.trim().is_empty()));
    let width = table.columns.len();
    if let Some(row) = filled().find(|row| has_open_quote(row, &table.columns, separator)) {
        return Err(format!(
            "a quote in row {} is not closed. Write \"\" for \" inside quotes",
            row.number
        ));
    }
    // A separator at the end of every row shifts nothing.
    let usual = filled().map(|row| row.cells.len()).min().unwrap_or_default().max(width);
    let is_shifted = |row: &&TextRow| {
        row.cells.len() > usual || row.cells.iter().skip(width).any(|it| !it.trim().is_empty())
    };
    if let Some(TextRow { number, .. }) = filled().find(is_shifted) {
        return Err(format!(
            "row {number} has more cells than the header. Text that holds {separator:?} must be in \
             double quotes"
        ));
    }
    Ok(table)
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = TextRow> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator);
    // Text that is in memory and valid gives no errors.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    records.zip(1..).map(|(record, number)| TextRow {
        number,
        cells: record.iter().map(|cell| unguarded(cell).into()).collect(),
    })
}

/// Such a quote takes in the rest of the file, or the next rows up to another quote.
fn has_open_quote(TextRow { cells, .. }: &TextRow, columns: &[String], separator: char) -> bool {
    let is_type = |text: &str| Kind::ALL.iter().any(|kind| text.trim_matches('"') == kind.as_str());
    let holds_row = |cell: &str| {
        cell.lines()
            .skip(1)
            .any(|line| line.contains(separator) && line.split(separator).any(is_type))
    };
    // A package's error can look like anything.
    let mut typed = cells.iter().zip(columns).filter(|(_, column)| *column != "problem");
    cells.len() < columns.len() && cells.last().is_some_and(|cell| cell.contains('\n'))
        || typed.any(|(cell, _)| holds_row(cell))
}

pub fn log_as_csv(table: &TextTable) -> Result<Vec<u8>> {
    let guard = |cell: &String| if is_guarded(cell) { format!("'{cell}") } else { cell.clone() };
    let rows = table.rows.iter().map(|row| &row.cells);
    let rows = [&table.columns].into_iter().chain(rows).map(|cells| cells.iter().map(guard));
    let csv = to_csv(rows)?;
    // Excel takes a file to be UTF-8 only by this mark. A program that does not know the mark takes
    // it to be part of the first cell, which therefore has no quotes.
    Ok(match csv.strip_prefix(b"\"package\"") {
        Some(rest) if !csv.is_ascii() => ["\u{feff}package".as_bytes(), rest].concat(),
        _ => csv,
    })
}

pub fn to_csv(rows: impl Iterator<Item = impl Iterator<Item = String>>) -> Result<Vec<u8>> {
    let internal = |error: &dyn std::error::Error| Error::Internal(error.to_string());
    let mut out = WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
    for row in rows {
        out.write_record(row).map_err(|error| internal(&error))?;
    }
    out.into_inner().map_err(|error| internal(&error))
}

/// A spreadsheet would run text that starts like a formula. An apostrophe keeps it text.
pub fn guard_formula(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// A log comes back from the spreadsheet, which would also turn 1.10 into 1.1 and 1.2.3 into a date.
fn is_guarded(text: &str) -> bool {
    let is_numeric = text.bytes().all(|byte| byte.is_ascii_digit() || b".,-/:".contains(&byte));
    is_formula(text) || is_numeric && !text.is_empty()
}

fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_guarded(text)).unwrap_or(cell)
}
