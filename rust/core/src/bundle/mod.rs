//! Writes a run as a sealed folder that can be checked without trusting us, and checks one.

mod changes;
mod exports;
mod filed;
mod folder;
mod openssh;
mod reports;
mod seal;
mod signing;
mod templates;
mod trace;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

pub use changes::write_changes_page;
pub use filed::assess;
pub use folder::refuse_if_taken;
pub use reports::{describe_run, write_document};
pub use signing::{check_plan_signatures, check_signatures, list_signatures, sign};
pub use trace::TraceTables;

use self::filed::COVER;
use self::folder::Staging;
use crate::document::{self, Seal, Subject, html};
use crate::error::{AtPath, Error, Result};
use crate::library::installation::against_record;
use crate::model::{Attempt, Check, Cover, JOURNAL, Record, Request, Tables};
use crate::qualify::Log;
use crate::store::{journal, limits, read_record, signatures};
use crate::{digest, parallel};

const REPORT: &str = "report.html";

/// Returns the digest of `SHA256SUMS`, and the conclusion's title. `run` may be a bundle, whose
/// log is kept unless another is given.
pub fn write_bundle(
    run: &Path,
    path: &Path,
    log: Option<Log>,
    trace: Option<TraceTables>,
) -> Result<(String, String)> {
    let staging = Staging::new(path)?;
    let journal = fs::read(run.join(JOURNAL)).reading(run)?;
    let record = Record::fold(run, journal::parse(&journal, &run.join(JOURNAL))?)?;
    let tables = Tables::of(&record);
    let assessment = assess(&record, &tables)?;
    let conclusion = assessment.conclude(log.as_ref().or(Some(&assessment.filed_log)));

    let lists = record.file_lists().filter(|it| run.join(it).is_file());
    let logs = Vec::from_iter(logs_of(&record).into_iter().chain(lists));
    let folders = BTreeSet::from_iter(logs.iter().filter_map(|log| Path::new(log).parent()));
    folders.into_iter().try_for_each(|folder| staging.make_folder(folder))?;
    let copy = |log: &String| staging.put(log, &fs::read(run.join(log)).reading(&run.join(log))?);
    let mut sums = parallel::map(&logs, parallel::cores(), copy);

    let mut files = exports::all(&record, &tables)?;
    files.extend(filed::files(&assessment, &conclusion)?);
    let (of_trace, trace) = trace.map(|it| it.files()).transpose()?.unzip();
    files.extend(of_trace.into_iter().flatten());
    let of_plan = signing::of_plan(&record)?;
    for (name, text) in of_plan.iter().flat_map(signatures::files_of) {
        staging.make_folder(Path::new(signatures::OF_PLAN))?;
        sums.push(staging.put(&format!("{}/{name}", signatures::OF_PLAN), text.as_bytes()));
    }
    let signatures = signing::rows_of_plan(&record.request, &of_plan, None)?;
    signing::refuse_forged(run, &signatures)?;
    let subject = Subject {
        record: &record,
        tables: &tables,
        conclusion: &conclusion,
        trace,
        seal: Seal::Inside,
        signatures,
        cover: Cover::default(),
        logo: None,
        is_summary: false,
    };
    files.push((REPORT, html::page(&subject.describe(), "").into_bytes()));
    files.push((JOURNAL, journal));
    sums.extend(files.iter().map(|(name, bytes)| staging.put(name, bytes)));
    let sums = seal::write(sums.into_iter().collect::<Result<_>>()?);
    let (_, digest) = staging.put(seal::SUMS, sums.as_bytes())?;
    staging.finish()?;
    Ok((digest, conclusion.title))
}

/// Returns the digest of `SHA256SUMS`, or an error that names everything that is wrong.
pub fn verify_bundle(path: &Path, filed_digest: Option<&str>) -> Result<String> {
    let (digest, mut problems) = seal::check(path)?;
    if filed_digest.is_some_and(|filed| !filed.eq_ignore_ascii_case(&digest)) {
        problems
            .push(format!("changed: {} has the digest {digest}, not the one given", seal::SUMS));
    }
    if problems.is_empty() {
        problems = disagreements(path)?;
    }
    if problems.is_empty() {
        Ok(digest)
    } else {
        Err(Error::Tampered { path: path.into(), problems })
    }
}

/// For speed, only the journal is held against the seal. `now` describes this machine.
pub fn check_against_bundle(path: &Path, now: &Request) -> Result<Vec<Check>> {
    if filed::format_of(path)?.is_some() && !seal::covers(path, JOURNAL)? {
        return Err(Error::Tampered {
            path: path.into(),
            problems: vec![format!("changed: {JOURNAL}")],
        });
    }
    Ok(against_record(&read_record(path)?, now))
}

/// Catches an edit after which `SHA256SUMS` was written anew.
fn disagreements(path: &Path) -> Result<Vec<String>> {
    if filed::format_of(path)?.is_none() {
        return Ok(vec![format!("missing: {COVER}")]);
    }
    let record = read_record(path)?;
    let tables = Tables::of(&record);
    let expected = logs_of(&record).into_iter().chain([REPORT.into()]);
    let missing = expected.filter(|name| !path.join(name).is_file());
    let missing = missing.map(|name| format!("missing: {name}"));

    let (assessment, mut derived) = (assess(&record, &tables)?, exports::all(&record, &tables)?);
    let mut differing = Vec::new();
    if let Some(former) = &assessment.former {
        let holds = former.follows_from(&record, &tables, &assessment.filed_log);
        differing.extend((!holds).then_some(COVER));
    } else {
        let conclusion = assessment.conclude(None);
        derived.extend(filed::files(&assessment, &conclusion)?);
        if path.join(REPORT).is_file() {
            let page = limits::REPORT.read(&path.join(REPORT))?;
            let holds = String::from_utf8_lossy(&page)
                .contains(&html::fragment(&document::verdict(&conclusion)));
            differing.extend((!holds).then_some(REPORT));
        }
    }
    let digest_of = |name: &str| digest::of_file(&path.join(name)).ok();
    derived.retain(|(name, bytes)| digest_of(name) != Some(digest::of_bytes(bytes)));
    differing.extend(derived.iter().map(|(name, _)| name));
    let differing = differing.iter().map(|name| format!("disagrees with {JOURNAL}: {name}"));
    Ok(differing.chain(missing).collect())
}

fn logs_of(record: &Record) -> BTreeSet<String> {
    let attempts = record.batches.iter().flat_map(|batch| batch.attempts.values().flatten());
    attempts.flat_map(Attempt::files).collect()
}

fn internal(error: impl ToString) -> Error {
    Error::Internal(error.to_string())
}
