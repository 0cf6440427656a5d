//! Gathers what a document is about, from a bundle or a run, and writes its file.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{assess, filed, internal, signing, trace, verify_bundle};
use crate::document::{Document, Seal, Subject, html, pdf, word};
use crate::error::{AtPath, Error, Result};
use crate::model::{Cover, Tables};
use crate::qualify::Log;
use crate::store::plan::read_logo;
use crate::store::read_record;

#[derive(Deserialize)]
pub struct DocumentOptions {
    cover: Cover,
    is_summary: bool,
    signers: Option<PathBuf>,
}

/// With another `log` than a bundle was filed with, it is a draft.
pub fn describe_run(dir: &Path, options: DocumentOptions, log: Option<&Log>) -> Result<Document> {
    let DocumentOptions { cover, is_summary, signers } = options;
    let digest = filed::format_of(dir)?.map(|_| verify_bundle(dir, None)).transpose()?;
    let record = read_record(dir)?;
    let tables = Tables::of(&record);
    let assessment = assess(&record, &tables)?;
    let log = log.filter(|&it| *it != assessment.filed_log);
    let (seal, signatures) = match digest.filter(|_| log.is_none()) {
        Some(digest) => {
            let rows = signing::rows_of_bundle(&record, &digest, signers.as_deref())?;
            (Seal::Digest(digest), rows)
        }
        None => (
            Seal::Draft,
            signing::rows_of_plan(
                &record.request,
                &signing::of_plan(&record)?,
                signers.as_deref(),
            )?,
        ),
    };
    signing::refuse_forged(dir, &signatures)?;
    let (logo, trace) = (cover.logo.as_deref().map(read_logo).transpose()?, trace::filed_in(dir)?);
    let (record, tables, conclusion) = (&record, &tables, &assessment.conclude(log));
    Ok(Subject { record, tables, conclusion, trace, seal, signatures, cover, logo, is_summary }
        .describe())
}

/// It is written whole or not at all, and never over a file. For a PDF, returns why it is no PDF/A.
pub fn write_document(
    document: &Document,
    dir: &Path,
    path: &Path,
    typst: &[String],
) -> Result<Option<String>> {
    let folder = path.parent().unwrap_or(path).canonicalize().writing(path)?;
    if folder.starts_with(dir) && filed::format_of(dir)?.is_some() {
        return Err(Error::Argument("A document inside its bundle would break the seal".into()));
    }
    let (bytes, objection) =
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "docx" => (word::file(document).map_err(internal)?, None),
            "pdf" => pdf::compile(document, typst)?,
            _ => (html::page(document, &way_to(dir, &folder)).into_bytes(), None),
        };
    let mut draft = tempfile::Builder::new();
    let mut file =
        draft.permissions(Permissions::from_mode(0o666)).tempfile_in(folder).writing(path)?;
    file.write_all(&bytes).writing(path)?;
    file.persist_noclobber(path).map_err(|it| it.error).writing(path).map(|_| objection)
}

/// For a page's links to the logs, which then hold if the two are moved together.
fn way_to(dir: &Path, from: &Path) -> String {
    let shared = dir.iter().zip(from).take_while(|(one, other)| one == other).count();
    let down = dir.iter().skip(shared).map(|it| html::in_url(&it.to_string_lossy()) + "/");
    "../".repeat(from.iter().count() - shared) + &String::from_iter(down)
}
