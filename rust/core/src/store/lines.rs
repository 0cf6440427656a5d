//! Entries as lines of JSON, none of them longer than the limit.
//!
//! An entry is one line. Only an attempt with too many cases for that has them on lines of their
//! own, just before it. It is then stored whole or not at all, like any other entry.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::journal::FORMAT;
use super::limits::LINE;
use crate::error::{AtPath, Error, Result};
use crate::model::{Attempt, Case, Entry};

/// The text of a case is cut at a few thousand characters, so this many always fit.
const CASES_IN_A_LINE: usize = 1000;

const START_OF_CASES: &[u8] = br#"{"entry":"cases","#;

#[derive(Serialize, Deserialize)]
#[serde(tag = "entry", rename = "cases")]
struct Cases<'a> {
    cases: Cow<'a, [Case]>,
}

/// `path` is only for errors.
pub fn encode(entry: &Entry, path: &Path) -> Result<Vec<u8>> {
    match (line_of(entry, path), entry) {
        (Err(Error::TooLarge { .. }), Entry::Attempt(attempt)) => {
            let parts = attempt.cases.chunks(CASES_IN_A_LINE);
            let parts = parts.map(|cases| line_of(&Cases { cases: cases.into() }, path));
            let rest = Entry::Attempt(Attempt { cases: Vec::new(), ..attempt.clone() });
            Ok(parts.chain([line_of(&rest, path)]).collect::<Result<Vec<_>>>()?.concat())
        }
        (line, _) => line,
    }
}

fn line_of(value: &impl Serialize, path: &Path) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value).map_err(io::Error::from).writing(path)?;
    line.push(b'\n');
    LINE.check(line.len() as u64, format_args!("An entry for '{}'", path.display()))?;
    Ok(line)
}

/// An entry at the end that was cut by a crash or a full disk is left out.
pub fn decode(source: impl BufRead, path: &Path) -> Result<Vec<Entry>> {
    let (mut entries, mut cases) = (Vec::new(), Vec::new());
    for_each_line(source, path, |number, line| {
        let damaged = |problem: String| Error::Damaged { path: path.into(), line: number, problem };
        let not_json = |error: serde_json::Error| damaged(error.to_string());
        if number == 1 {
            check_format(line, path)?;
        }
        if line.starts_with(START_OF_CASES) {
            let part: Cases = serde_json::from_slice(line).map_err(not_json)?;
            cases.extend(part.cases.into_owned());
            return Ok(());
        }
        let mut entry = serde_json::from_slice(line).map_err(not_json)?;
        match &mut entry {
            Entry::Attempt(attempt) => attempt.cases.append(&mut cases),
            _ if cases.is_empty() => {}
            _ => return Err(damaged("the cases before it have no attempt".into())),
        }
        entries.push(entry);
        Ok(())
    })?;
    Ok(entries)
}

/// The number of bytes up to the end of the last whole entry.
pub fn length_of_whole_entries(source: impl BufRead, path: &Path) -> Result<u64> {
    let (mut read, mut whole) = (0, 0);
    for_each_line(source, path, |_, line| {
        read += line.len() as u64;
        if !line.starts_with(START_OF_CASES) {
            whole = read;
        }
        Ok(())
    })?;
    Ok(whole)
}

/// Lines count from 1. A last one without its newline is left out.
fn for_each_line(
    mut source: impl BufRead,
    path: &Path,
    mut take: impl FnMut(usize, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        source.by_ref().take(LINE.bytes + 1).read_until(b'\n', &mut line).reading(path)?;
        LINE.check(line.len() as u64, format_args!("Line {number} of '{}'", path.display()))?;
        if !line.ends_with(b"\n") {
            break;
        }
        take(number, &line)?;
    }
    Ok(())
}

fn check_format(first_line: &[u8], path: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    match serde_json::from_slice(first_line) {
        Ok(Version { format: found }) if found > FORMAT => {
            Err(Error::NewerFormat { path: path.into(), found, known: FORMAT })
        }
        _ => Ok(()),
    }
}
