//! The deviation log: the table in which people accept failures and gaps.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::deviation::Place;
use super::wording::listed;
use crate::error::{Error, Result};
use crate::model::Kind;

const COLUMNS: [&str; 11] = [
    "package",
    "version",
    "type",
    "unit",
    "case",
    "problem",
    "remedy",
    "id",
    "justification",
    "by",
    "date",
];
const REQUIRED: [&str; 6] = ["package", "version", "type", "unit", "justification", "by"];

/// The column in which a draft says what became of the last log's entry. It is not read back.
pub const PREVIOUSLY: &str = "previously";

/// As the package, it accepts one kind of gap in all of them.
pub const ANY_PACKAGE: &str = "*";

/// A table as a data frame, a CSV file or a sheet holds it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct TextTable {
    pub columns: Vec<String>,
    pub rows: Vec<TextRow>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct TextRow {
    /// The one by which a user would find it.
    #[serde(skip)]
    pub number: usize,
    pub cells: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// The user's own columns, such as a CAPA number.
    pub further_columns: Vec<String>,
    pub entries: Vec<LogEntry>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LogEntry {
    #[serde(flatten)]
    pub place: Place,
    pub problem: String,
    pub remedy: String,
    pub id: String,
    pub justification: String,
    pub by: String,
    pub date: String,
    pub further: Vec<String>,
}

fn column_name(cell: &str) -> String {
    cell.trim().to_lowercase()
}

/// Whatever is above this row is a title.
pub fn is_header(cells: &[String]) -> bool {
    ["package", "unit"].iter().all(|name| cells.iter().any(|cell| column_name(cell) == *name))
}

impl Log {
    pub fn from_table(table: &TextTable) -> Result<Self> {
        let names = Vec::from_iter(table.columns.iter().map(|cell| column_name(cell)));
        check_columns(&names)?;
        let known = COLUMNS.map(|column| names.iter().position(|name| name == column));
        let is_further = |&at: &usize| {
            !COLUMNS.contains(&&*names[at]) && !["", PREVIOUSLY].contains(&&*names[at])
        };
        let further = Vec::from_iter((0..names.len()).filter(is_further));

        let mut entries = Vec::new();
        for row in &table.rows {
            let refuse =
                |problem| Error::DeviationLog(format!("Row {} of the log {problem}", row.number));
            let cell = |at: usize| row.cells.get(at).map_or("", |cell| cell.trim()).to_owned();
            let is_stray = |&at: &usize| names.get(at).is_none_or(String::is_empty);
            if let Some(text) =
                (0..row.cells.len()).filter(is_stray).map(cell).find(|it| !it.is_empty())
            {
                return Err(refuse(format!("has '{text}' in a column without a name")));
            }
            let cells = known.map(|at| at.map(cell).unwrap_or_default());
            if cells.iter().any(|cell| !cell.is_empty()) {
                let further = further.iter().copied().map(cell).collect();
                entries.push(LogEntry::from_cells(cells, further).map_err(refuse)?);
            }
        }
        let further_columns = further.iter().map(|&at| table.columns[at].trim().into()).collect();
        Ok(Self { further_columns, entries })
    }

    pub fn to_table(&self) -> TextTable {
        self.table_of(&self.entries)
    }

    /// Other entries, under this log's columns.
    pub fn table_of<'a>(&self, entries: impl IntoIterator<Item = &'a LogEntry>) -> TextTable {
        let columns = COLUMNS.map(String::from).into_iter().chain(self.further_columns.clone());
        let columns = Vec::from_iter(columns);
        let row = |(entry, number): (&LogEntry, _)| {
            let mut cells = entry.cells();
            cells.resize(columns.len(), String::new());
            TextRow { number, cells }
        };
        TextTable { rows: entries.into_iter().zip(1..).map(row).collect(), columns }
    }
}

impl TextTable {
    pub fn insert_column(&mut self, at: usize, name: &str, cells: impl Iterator<Item = String>) {
        self.columns.insert(at, name.into());
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.cells.insert(at, cell));
    }
}

fn check_columns(names: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(name.as_str())) {
        return Err(Error::DeviationLog(format!("The log has the column {name} twice")));
    }
    match Vec::from_iter(REQUIRED.into_iter().filter(|name| !seen.contains(name)))[..] {
        [] => Ok(()),
        ref absent => Err(Error::DeviationLog(format!("The log has no column {}", listed(absent)))),
    }
}

impl LogEntry {
    pub fn is_signed(&self) -> bool {
        !self.justification.is_empty() && !self.by.is_empty()
    }

    /// An error completes the sentence "Row 3 of the log ...".
    fn from_cells(cells: [String; 11], further: Vec<String>) -> std::result::Result<Self, String> {
        let [package, version, kind, unit, case, problem, remedy, id, justification, by, date] =
            cells;
        let r#type = Kind::ALL.into_iter().find(|one| kind.eq_ignore_ascii_case(one.as_str()));
        let place = Place { package, version, r#type, unit, case };
        let entry = Self { place, problem, remedy, id, justification, by, date, further };

        let Place { package, version, .. } = &entry.place;
        let is_number = |part: &str| part.parse::<u64>().is_ok();
        let is_version = version.contains(['.', '-']) && version.split(['.', '-']).all(is_number);
        if !entry.is_signed() {
            Ok(entry)
        } else if package.is_empty() {
            Err("has no package".into())
        } else if r#type.is_none() && !["", "*"].contains(&&*kind) {
            Err(format!(
                "has the type '{kind}'. The types are {}",
                listed(&Kind::ALL.map(Kind::as_str))
            ))
        } else if !is_version && !version.is_empty() && package != ANY_PACKAGE {
            Err(format!(
                "has the version '{version}'. A spreadsheet may have taken it for a number or a \
                 date. Format that column as text"
            ))
        } else {
            Ok(entry)
        }
    }

    fn cells(&self) -> Vec<String> {
        let Self { place, problem, remedy, id, justification, by, date, further } = self;
        let Place { package, version, r#type, unit, case } = place;
        let kind = &r#type.map(|kind| kind.to_string()).unwrap_or_default();
        let known =
            [package, version, kind, unit, case, problem, remedy, id, justification, by, date];
        known.into_iter().chain(further).cloned().collect()
    }
}
