//! Holds a pass against the output that its package has saved.

use std::path::Path;

use super::Context;
use crate::error::AtPath;
use crate::model::{BatchId, Status, Verdict};
use crate::process::{Flow, Log};
use crate::{drift, judge};

/// `log` has the whole output. It is cut to the usual size, and gets the lines that differ.
pub fn compare(
    run: &Context,
    batch: BatchId,
    verdict: Verdict,
    saved: &Path,
    log: &mut String,
) -> Flow<Verdict> {
    let output = std::mem::replace(log, Log::cut(log));
    if verdict.status() != Status::Pass {
        return Ok(verdict);
    }
    let saved = run.control.or_fail(std::fs::read(saved).reading(saved))?;
    let kind = run.request.batch(batch).1;
    let found = drift::compare_with_saved(kind, &output, &String::from_utf8_lossy(&saved));
    if !found.lines.is_empty() {
        log.push_str("\n[Where this output (<) differs from the saved output (>)]\n");
        log.push_str(&Log::cut(&(found.lines.join("\n") + "\n")));
    }
    Ok(judge::compared(verdict, &found))
}
