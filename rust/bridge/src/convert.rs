//! R values to and from anything that serde can handle.
//!
//! A named list is an object and a list without names is an array. A data frame is an array of
//! its rows. A vector of length one is a scalar, so R passes `as.list(x)` where an array is wanted.
//! `NULL`, `NA` and `Inf` are null.

use extendr_api::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use valpack_core::{ColumnType, Error, Tabular, TextRow, TextTable};

use crate::Outcome;

fn internal(error: impl ToString) -> Error {
    Error::Internal(error.to_string())
}

/// Strings must be valid UTF-8 already. `engine()` in R sees to that.
pub fn from_r<T: DeserializeOwned>(object: &Robj) -> Outcome<T> {
    serde_json::from_value(value_of(object)?).map_err(internal)
}

pub fn to_r(value: &impl Serialize) -> Outcome<Robj> {
    Ok(object_of(&serde_json::to_value(value).map_err(internal)?))
}

/// For a value that R only keeps, to hand it back.
pub fn to_json(value: &impl Serialize) -> Outcome<Robj> {
    Ok(serde_json::to_string(value).map_err(internal)?.into())
}

pub fn from_json<T: DeserializeOwned>(text: &Robj) -> Outcome<T> {
    serde_json::from_str(text.as_str().unwrap_or_default()).map_err(internal)
}

/// Like `from_r()` for a data frame, with only one row at a time held as an object.
pub fn rows_from_r<T: DeserializeOwned>(table: &Robj) -> Outcome<Vec<T>> {
    let list = table.as_list().ok_or_else(|| internal("a table is not a list"))?;
    let columns = list.values().map(|column| value_of(&column)).collect::<Outcome<_>>()?;
    let names = Vec::from_iter(table.names().into_iter().flatten());
    rows_of(&names, columns).map(|row| serde_json::from_value(row).map_err(internal)).collect()
}

/// Turns rows into a named list of vectors. No rows give an empty list.
pub fn columns(rows: &[impl Serialize]) -> Outcome<Robj> {
    let (names, cells) = transposed(rows)?;
    let vectors = cells.iter().map(|column| vector_of(column));
    Ok(List::from_pairs(Vec::from_iter(names.iter().zip(vectors))).into())
}

/// Each column has its declared type, also if it is empty or all `NA`.
pub fn tibble<T: Tabular>(rows: &[T]) -> Outcome<Robj> {
    let mut cells = transposed(rows)?.1.into_iter();
    let vector = |(name, kind)| Ok((name, typed_vector(&cells.next().unwrap_or_default(), kind)?));
    as_tibble(T::columns().into_iter().map(vector).collect::<Outcome<_>>()?, rows.len())
}

/// A data frame whose columns are all text. `NA` is an empty cell.
pub fn text_table(frame: &Robj) -> Outcome<TextTable> {
    let mut table = TextTable::default();
    for (name, column) in frame.as_list().ok_or_else(|| internal("a table is not a list"))?.iter() {
        let cells = column.as_str_iter().ok_or_else(|| internal("a column is not text"))?;
        table.columns.push(name.into());
        table.rows.resize_with(column.len(), TextRow::default);
        for ((row, cell), number) in table.rows.iter_mut().zip(cells).zip(1..) {
            row.number = number;
            row.cells.push(if cell.is_na() { String::new() } else { cell.into() });
        }
    }
    Ok(table)
}

pub fn text_tibble(TextTable { columns, rows }: &TextTable) -> Outcome<Robj> {
    let column =
        |at: usize| strings(&Vec::from_iter(rows.iter().map(|it| it.cells[at].as_str().into())));
    let names = Vec::from_iter(columns.iter().map(|name| name.replace('\0', "")));
    as_tibble(
        names.iter().enumerate().map(|(at, name)| (&**name, column(at))).collect(),
        rows.len(),
    )
}

fn as_tibble(columns: Vec<(&str, Robj)>, row_count: usize) -> Outcome<Robj> {
    let mut table = Robj::from(List::from_pairs(columns));
    table.set_class(["tbl_df", "tbl", "data.frame"]).map_err(internal)?;
    // R's short form of the row names 1 to n.
    let row_names = [Rint::na(), Rint::from(-(row_count as i32))];
    table.set_attrib("row.names", Integers::from_values(row_names)).map_err(internal)?;
    Ok(table)
}

/// The names of the fields, and the cells of each.
fn transposed(rows: &[impl Serialize]) -> Outcome<(Vec<String>, Vec<Vec<Value>>)> {
    let (mut names, mut cells) = (Vec::new(), Vec::new());
    for row in rows {
        let Value::Object(fields) = serde_json::to_value(row).map_err(internal)? else {
            return Err(internal("a row is not a struct"));
        };
        if names.is_empty() {
            names = fields.keys().cloned().collect();
            cells = vec![Vec::new(); names.len()];
        }
        cells.iter_mut().zip(fields).for_each(|(column, (_, cell))| column.push(cell));
    }
    Ok((names, cells))
}

fn typed_vector(items: &[Value], kind: ColumnType) -> Outcome<Robj> {
    Ok(match kind {
        ColumnType::Text => strings(items),
        ColumnType::Count => integers(items),
        ColumnType::Number => doubles(items),
        ColumnType::Flag => logicals(items),
        ColumnType::Time => {
            let mut times = doubles(items);
            times.set_class(["POSIXct", "POSIXt"]).map_err(internal)?;
            times.set_attrib("tzone", "UTC").map_err(internal)?;
            times
        }
    })
}

fn value_of(object: &Robj) -> Outcome<Value> {
    let mut items: Vec<Value> = if object.is_null() {
        return Ok(Value::Null);
    } else if let Some(list) = object.as_list() {
        let items = list.values().map(|item| value_of(&item)).collect::<Outcome<Vec<_>>>()?;
        return Ok(match object.names() {
            Some(names) if object.inherits("data.frame") => {
                rows_of(&Vec::from_iter(names), items).collect()
            }
            Some(names) => names.zip(items).collect(),
            None => items.into(),
        });
    } else if let Some(strings) = object.as_str_iter() {
        strings.map(|text| (!text.is_na()).then_some(text).into()).collect()
    } else if let Some(flags) = object.as_logical_slice() {
        flags.iter().map(|flag| (!flag.is_na()).then_some(flag.is_true()).into()).collect()
    } else if let Some(integers) = object.as_integer_slice() {
        integers.iter().map(|&integer| (!integer.is_na()).then_some(integer).into()).collect()
    } else if let Some(reals) = object.as_real_slice() {
        reals.iter().map(|&real| real.into()).collect()
    } else {
        return Err(internal(format!("cannot convert a value of type {:?}", object.rtype())));
    };
    Ok(if items.len() == 1 { items.remove(0) } else { items.into() })
}

fn rows_of(names: &[&str], columns: Vec<Value>) -> impl Iterator<Item = Value> {
    let cells = |column| match column {
        Value::Array(cells) => cells.into_iter(),
        only => vec![only].into_iter(),
    };
    let mut columns = Vec::from_iter(columns.into_iter().map(cells));
    let count = columns.first().map_or(0, ExactSizeIterator::len);
    (0..count).map(move |_| {
        names.iter().copied().zip(columns.iter_mut().filter_map(Iterator::next)).collect()
    })
}

fn object_of(value: &Value) -> Robj {
    match value {
        Value::Null => ().into(),
        Value::Array(items) => vector_of(items),
        Value::Object(fields) => {
            let pairs = fields.iter().map(|(name, field)| (name, object_of(field)));
            List::from_pairs(pairs.collect::<Vec<_>>()).into()
        }
        scalar => vector_of(std::slice::from_ref(scalar)),
    }
}

/// An atomic vector if the items allow it, or else a list.
fn vector_of(items: &[Value]) -> Robj {
    let all = |is_kind: fn(&Value) -> bool| items.iter().all(|v| v.is_null() || is_kind(v));
    if all(Value::is_boolean) {
        logicals(items)
    } else if all(|item| integer(item).is_some()) {
        integers(items)
    } else if all(Value::is_number) {
        doubles(items)
    } else if all(Value::is_string) {
        strings(items)
    } else {
        List::from_values(items.iter().map(object_of)).into()
    }
}

fn logicals(items: &[Value]) -> Robj {
    let flag = |item: &Value| item.as_bool().map_or(Rbool::na(), Rbool::from);
    items.iter().map(flag).collect::<Logicals>().into()
}

fn integer(item: &Value) -> Option<i32> {
    item.as_i64().and_then(|wide| i32::try_from(wide).ok())
}

fn integers(items: &[Value]) -> Robj {
    items.iter().map(|item| Rint::from(integer(item))).collect::<Integers>().into()
}

fn doubles(items: &[Value]) -> Robj {
    items.iter().map(|item| Rfloat::from(item.as_f64())).collect::<Doubles>().into()
}

fn strings(items: &[Value]) -> Robj {
    let mut strings = Strings::new(items.len());
    for (index, item) in items.iter().enumerate() {
        let text = item.as_str().map(|text| Rstr::from(text.replace('\0', "\u{FFFD}")));
        strings.set_elt(index, text.unwrap_or_else(Rstr::na));
    }
    strings.into()
}
