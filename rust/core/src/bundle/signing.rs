//! Signs a bundle or a plan, and says what each signature is worth. `docs/signatures.md` has the rules.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::openssh::{self, Checker};
use super::{assess, filed, verify_bundle};
use crate::error::{Error, Result};
use crate::model::{
    Meaning, Record, Request, SignatureFiles, SignatureRow, SignatureState, Statement, Tables,
    Time, utc,
};
use crate::qualify::{Outcome, plain};
use crate::store::plan::read_plan;
use crate::store::read_record;
use crate::store::signatures::{self, OF_BUNDLE, OF_PLAN, folder_of_plan};
use crate::{digest, host};

#[derive(Deserialize)]
pub struct Signing {
    key: PathBuf,
    name: String,
    meaning: Meaning,
    comment: Option<String>,
}

/// `path` is a bundle, or a plan's file. Returns the file of the statement.
pub fn sign(path: &Path, Signing { key, name, meaning, comment }: Signing) -> Result<PathBuf> {
    let (name, comment) =
        (name.trim().to_owned(), plain(comment.as_deref().unwrap_or_default().trim()));
    if name.is_empty() || name.contains(char::is_control) {
        return Err(Error::Argument("The signer's name must be one line of text".into()));
    }
    let (of, digest, folder) = match path.is_dir() {
        true => ("bundle", verify_bundle(path, None)?, path.join(OF_BUNDLE)),
        false => ("plan", read_plan(path)?.1, folder_of_plan(path)),
    };
    if path.is_dir() && meaning == Meaning::Approved && comment.is_empty() {
        refuse_unless_qualified(&read_record(path)?)?;
    }
    let time = utc(host::now());
    let stem = format!("{}-{}", time.replace(['-', ':'], ""), meaning.as_str());
    let statement = Statement { of: of.into(), digest, name, meaning, time, comment }.to_text();
    let signature = openssh::sign(&statement, &key)?;
    let name = format!("{stem}-{}.txt", &digest::of_bytes(&signature)[..6]);
    let file = folder.join(&name);
    signatures::write(&folder, &SignatureFiles { name, statement, signature }).map(|()| file)
}

fn refuse_unless_qualified(record: &Record) -> Result<()> {
    let assessment = assess(record, &Tables::of(record))?;
    let conclusion = assessment.conclude(None);
    if conclusion.outcome == Outcome::Qualified {
        return Ok(());
    }
    let title = conclusion.title;
    Err(Error::Argument(format!("The conclusion is \"{title}\", so an approval needs a comment")))
}

/// Of a bundle, which is verified first, and its plan. Or of a plan's file.
pub fn list_signatures(path: &Path, signers: Option<&Path>) -> Result<Vec<SignatureRow>> {
    if path.is_dir() {
        let digest = verify_bundle(path, None)?;
        return rows_of_bundle(&read_record(path)?, &digest, signers);
    }
    let (digest, (found, _)) = (read_plan(path)?.1, signatures::read(&folder_of_plan(path))?);
    found.iter().map(|it| row(it, ("plan", &digest), signers)).collect()
}

/// For a bundle that is known to have this digest. With `signers`, it has to be signed.
pub fn check_signatures(
    path: &Path,
    digest: &str,
    signers: Option<&Path>,
) -> Result<Vec<SignatureRow>> {
    if signers.is_none() && ![OF_BUNDLE, OF_PLAN].iter().any(|it| path.join(it).exists()) {
        return Ok(Vec::new());
    }
    let record = read_record(path)?;
    let rows = rows_of_bundle(&record, digest, signers)?;
    let mut problems = Vec::from_iter(rows.iter().filter_map(objection));
    if signers.is_some() {
        let own = Vec::from_iter(rows.iter().filter(|it| it.of == "bundle"));
        problems.extend(own.is_empty().then(|| "missing: any signature".into()));
        let roles = record.plan.iter().flat_map(|it| it.cover.must_sign.iter().flatten());
        let is_missing = |role: &&Meaning| {
            !own.iter().any(|it| it.meaning == Some(**role) && it.state.is_sound())
        };
        let missing = roles.filter(is_missing).map(|it| it.as_str());
        problems.extend(
            missing.map(|it| format!("missing: the signature \"{it}\", which the plan asks for")),
        );
    }
    if problems.is_empty() {
        Ok(rows)
    } else {
        Err(Error::Signatures { path: path.into(), problems })
    }
}

/// A forged one would go into the journal, and keep every bundle of the run from verifying.
pub fn check_plan_signatures(request: &Request) -> Result<()> {
    let (Some(plan), Some(path)) = (&request.plan, &request.session.plan) else { return Ok(()) };
    refuse_forged(path, &rows_of_plan(request, &plan.signatures, None)?)
}

pub fn refuse_forged(path: &Path, rows: &[SignatureRow]) -> Result<()> {
    let problems =
        rows.iter().filter(|it| it.state != SignatureState::Unlisted).filter_map(objection);
    match Vec::from_iter(problems) {
        none if none.is_empty() => Ok(()),
        problems => Err(Error::Signatures { path: path.into(), problems }),
    }
}

fn objection(row: &SignatureRow) -> Option<String> {
    let SignatureRow { of, file, name, key, .. } = row;
    let why = match row.state {
        SignatureState::Valid | SignatureState::Unconfirmed => return None,
        SignatureState::Invalid => "is not what was signed".into(),
        SignatureState::OtherDigest => format!("is for another {of}"),
        SignatureState::Unlisted => format!("is by a key that is not listed, {}", key.as_deref()?),
    };
    Some(plain(&format!("{file}, in the name of {}, {why}", name.as_deref().unwrap_or("nobody"))))
}

pub fn rows_of_bundle(
    record: &Record,
    digest: &str,
    signers: Option<&Path>,
) -> Result<Vec<SignatureRow>> {
    let mut rows = rows_of_plan(&record.request, &of_plan(record)?, signers)?;
    for files in signatures::read(&record.dir.join(OF_BUNDLE))?.0 {
        let own = row(&files, ("bundle", digest), signers)?;
        rows.push(SignatureRow { file: format!("{OF_BUNDLE}/{}", own.file), ..own });
    }
    Ok(rows)
}

/// A run also has those that its plan has got since the start. A bundle has what it was sealed with.
pub fn of_plan(record: &Record) -> Result<Vec<SignatureFiles>> {
    let (request, session) = (&record.request, &record.request.session);
    let (Some(plan), Some(path), Some(digest)) =
        (&request.plan, &session.plan, &session.plan_sha256)
    else {
        return Ok(Vec::new());
    };
    if filed::format_of(&record.dir)?.is_some() {
        return Ok(signatures::read(&record.dir.join(OF_PLAN))?.0);
    }
    let at_start =
        plan.signatures.iter().filter(|it| signatures::is_statement_name(&it.name)).cloned();
    let mut all =
        Vec::from_iter(BTreeSet::from_iter(at_start.chain(signatures::of_plan(path, digest)?)));
    all.dedup_by(|one, other| one.name == other.name);
    Ok(all)
}

pub fn rows_of_plan(
    request: &Request,
    all: &[SignatureFiles],
    signers: Option<&Path>,
) -> Result<Vec<SignatureRow>> {
    let digest = request.session.plan_sha256.as_deref().unwrap_or_default();
    let of_files = |files: &SignatureFiles| {
        let own = row(files, ("plan", digest), signers)?;
        // The journal's first line shows that, whatever the signer's clock said.
        let before_run = request.plan.as_ref().map(|it| it.signatures.contains(files));
        Ok(SignatureRow { file: format!("{OF_PLAN}/{}", own.file), before_run, ..own })
    };
    all.iter().map(of_files).collect()
}

fn row(
    files: &SignatureFiles,
    (of, digest): (&str, &str),
    signers: Option<&Path>,
) -> Result<SignatureRow> {
    let (stated, checker) = (Statement::parse(&files.statement), Checker::new(files)?);
    let time = stated.as_ref().and_then(|it| it.time.parse::<jiff::Timestamp>().ok());
    let (key, mut principal) = (checker.key()?, None);
    let state = match (stated.as_ref().filter(|_| key.is_some() && time.is_some()), signers) {
        (None, _) => SignatureState::Invalid,
        (Some(stated), _) if (&*stated.of, &*stated.digest) != (of, digest) => {
            SignatureState::OtherDigest
        }
        (Some(_), None) => SignatureState::Unconfirmed,
        (Some(stated), Some(signers)) => {
            principal = checker.principal(signers, &stated.time)?;
            if principal.is_some() { SignatureState::Valid } else { SignatureState::Unlisted }
        }
    };
    Ok(SignatureRow {
        of: of.into(),
        name: stated.as_ref().map(|it| it.name.clone()),
        meaning: stated.as_ref().map(|it| it.meaning),
        time: time.map(|it| Time(it.as_second() as f64)),
        comment: stated.map(|it| it.comment).filter(|it| !it.is_empty()),
        key,
        principal,
        state,
        before_run: None,
        file: files.name.clone(),
    })
}
