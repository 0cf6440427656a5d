//! `.xlsx`. Every cell is written as text, so nothing in it is a formula, a number or a date.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, DataType, Reader, Xlsx};
use rust_xlsxwriter::{Format, FormatAlign, Workbook, XlsxError};

use super::{NO_HEADER, Parsed, table_in};
use crate::qualify::{TextRow, TextTable};

/// A cell further out than this is a slip, and would make every row as long.
const MOST_COLUMNS: u32 = 256;

/// Takes the first sheet that has the header.
pub fn parse(bytes: &[u8]) -> Parsed {
    let damaged = |error| format!("it is not an .xlsx file, or it is damaged ({error})");
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    for name in workbook.sheet_names() {
        let mut cells = match workbook.worksheet_cells_reader(&name) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(damaged)?,
        };
        let mut rows = BTreeMap::<u32, Vec<String>>::new();
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let ((row, column), text) = (cell.get_position(), text_of(cell.get_value()));
            if !text.is_empty() {
                let (row, at) = (rows.entry(row).or_default(), column.min(MOST_COLUMNS) as usize);
                row.resize(row.len().max(at + 1), String::new());
                row[at] = text;
            }
        }
        let rows = rows.into_iter().map(|(at, cells)| TextRow { number: at as usize + 1, cells });
        if let Some(table) = table_in(rows) {
            return Ok(table);
        }
    }
    Err(NO_HEADER.into())
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        DataRef::DateTimeIso(text) => text.clone(),
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        other => other.as_string().unwrap_or_default(),
    }
}

pub fn write(table: &TextTable) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Deviations")?;
    let text = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
    let header = text.clone().set_bold();
    for (name, column) in table.columns.iter().zip(0..) {
        let width = match &**name {
            "problem" => 60,
            "remedy" | "justification" | "previously" => 40,
            "unit" | "case" => 26,
            _ => 13,
        };
        // What people type into the empty cells stays text too.
        sheet.set_column_width(column, width)?.set_column_format(column, &text)?;
        sheet.write_string_with_format(0, column, name, &header)?;
    }
    for (TextRow { cells, .. }, row) in table.rows.iter().zip(1..) {
        for (cell, column) in cells.iter().zip(0..).filter(|(cell, _)| !cell.is_empty()) {
            sheet.write_string_with_format(row, column, cell, &text)?;
        }
    }
    sheet.set_freeze_panes(1, 0)?;
    workbook.save_to_buffer()
}
