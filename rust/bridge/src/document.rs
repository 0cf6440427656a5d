//! The functions for documents and signatures.

use std::path::PathBuf;

use extendr_api::prelude::*;
use valpack_core::{Assessment, conclusion_alone, describe_run};

use crate::convert::{from_json, from_r, tibble, to_r};
use crate::qualify::log_from_r;
use crate::{answer, path};

#[extendr]
fn rs_write_document(dir: Robj, options: Robj, log: Robj, file: Robj, typst: Robj) -> List {
    answer(|| {
        let (dir, typst): (_, Vec<String>) = (path(&dir)?, from_r(&typst)?);
        let document = describe_run(&dir, from_r(&options)?, log_from_r(&log)?.as_ref())?;
        to_r(&valpack_core::write_document(&document, &dir, &path(&file)?, &typst)?)
    })
}

#[extendr]
fn rs_describe_run(dir: Robj, options: Robj, log: Robj) -> List {
    answer(|| to_r(&describe_run(&path(&dir)?, from_r(&options)?, log_from_r(&log)?.as_ref())?))
}

#[extendr]
fn rs_describe_conclusion(assessment: Robj, log: Robj) -> List {
    answer(|| {
        let (assessment, log): (Assessment, _) = (from_json(&assessment)?, log_from_r(&log)?);
        to_r(&conclusion_alone(&assessment.conclude(log.as_ref())))
    })
}

#[extendr]
fn rs_sign(subject: Robj, signing: Robj) -> List {
    answer(|| to_r(&valpack_core::sign(&path(&subject)?, from_r(&signing)?)?))
}

#[extendr]
fn rs_list_signatures(subject: Robj, signers: Robj) -> List {
    answer(|| {
        let signers: Option<PathBuf> = from_r(&signers)?;
        tibble(&valpack_core::list_signatures(&path(&subject)?, signers.as_deref())?)
    })
}

#[extendr]
fn rs_check_signatures(bundle: Robj, digest: &str, signers: Robj) -> List {
    answer(|| {
        let signers: Option<PathBuf> = from_r(&signers)?;
        tibble(&valpack_core::check_signatures(&path(&bundle)?, digest, signers.as_deref())?)
    })
}

extendr_module! {
    mod document;
    fn rs_write_document;
    fn rs_describe_run;
    fn rs_describe_conclusion;
    fn rs_sign;
    fn rs_list_signatures;
    fn rs_check_signatures;
}
