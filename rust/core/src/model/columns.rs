//! A table's columns are the fields of its row. R's tibbles and a bundle's files follow from them.

use std::path::Path;

use serde::Serialize;

use super::{Evidence, Kind, Origin, Reason, Role, Status, UnitId};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnType {
    Text,
    Count,
    Number,
    Flag,
    Time,
}

/// Seconds since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Time(pub f64);

pub fn utc(seconds: f64) -> String {
    let time = jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub trait Cell {
    const TYPE: ColumnType;
}

/// A row, which knows its columns also where a table has no rows.
pub trait Tabular: Serialize {
    fn columns() -> Vec<(&'static str, ColumnType)>;
}

macro_rules! cells {
    ($($column:ident: $($cell:ty),+;)+) => {
        $($(impl Cell for $cell { const TYPE: ColumnType = ColumnType::$column; })+)+
    };
}

cells! {
    Text: str, String, Path, Evidence, Kind, Origin, Reason, Role, Status, UnitId;
    Count: u32, usize;
    Number: f64;
    Flag: bool;
    Time: Time;
}

impl<T: Cell> Cell for Option<T> {
    const TYPE: ColumnType = T::TYPE;
}

impl<T: Cell + ?Sized> Cell for &T {
    const TYPE: ColumnType = T::TYPE;
}

/// Declares structs, and makes each `Tabular`.
macro_rules! rows {
    ($(
        $(#[$about:meta])*
        pub struct $row:ident $(<$life:lifetime>)? {
            $($(#[$about_field:meta])* pub $field:ident: $cell:ty,)+
        }
    )+) => {$(
        $(#[$about])*
        #[derive(Debug, serde::Serialize)]
        pub struct $row $(<$life>)? {
            $($(#[$about_field])* pub $field: $cell,)+
        }

        impl $(<$life>)? $crate::model::Tabular for $row $(<$life>)? {
            fn columns() -> Vec<(&'static str, $crate::model::ColumnType)> {
                vec![$((
                    stringify!($field).trim_start_matches("r#"),
                    <$cell as $crate::model::Cell>::TYPE,
                )),+]
            }
        }
    )+};
}
pub(crate) use rows;
