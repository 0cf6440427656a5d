//! A plan's file.

use std::io;
use std::path::Path;

use super::{limits, signatures};
use crate::digest;
use crate::error::{AtPath, Error, Result};
use crate::model::{Plan, PlanFile, Session};

/// Returns the plan, and the digest of its file.
pub fn read_plan(path: &Path) -> Result<(Plan, String)> {
    let text = read_text(path)?;
    Ok((Plan::parse(&text, path)?, digest::of_bytes(text)))
}

/// The session's plan with all that belongs to it, for the journal.
pub fn plan_file(session: &Session) -> Result<Option<PlanFile>> {
    let Some(path) = &session.plan else { return Ok(None) };
    let text = read_text(path)?;
    if Some(digest::of_bytes(&text)) != session.plan_sha256 {
        return Err(Error::Changed(vec![format!(
            "the plan '{}' has just changed",
            path.display()
        )]));
    }
    let logo = Plan::parse(&text, path)?.cover.logo.map(|it| read_logo(&it)).transpose()?;
    let signatures = signatures::of_plan(path, &digest::of_bytes(&text))?;
    Ok(Some(PlanFile { text, logo: logo.unwrap_or_default(), signatures }))
}

pub fn read_logo(path: &Path) -> Result<Vec<u8>> {
    let bytes = limits::PLAN.read(path)?;
    match imagesize::blob_size(&bytes) {
        Ok(_) => Ok(bytes),
        Err(_) => Err(io::Error::other("a logo must be a PNG or JPEG image")).reading(path),
    }
}

fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(limits::PLAN.read(path)?).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = before.split(|&it| it == b'\n').count();
        Error::Plan { path: path.into(), line, problem: "it is not UTF-8. Save it as that".into() }
    })
}
