//! The functions for conclusions, deviation logs and comparisons.

use extendr_api::prelude::*;
use valpack_core::Assessment;
use valpack_core::compare::{Compared, Comparison};

use crate::convert::{from_json, from_r, rows_from_r, tibble, to_r};
use crate::{Outcome, answer};

#[extendr]
fn rs_conclude(assessment: Robj, log: Robj) -> List {
    answer(|| to_r(&from_json::<Assessment>(&assessment)?.conclude(from_r(&log)?)))
}

#[extendr]
fn rs_compare(old: Robj, new: Robj) -> List {
    answer(|| {
        let (old, new) = (compared(&old)?, compared(&new)?);
        let comparison = Comparison::of(&old, &new);
        let tables = list!(
            units = tibble(&comparison.units)?,
            labels = tibble(&comparison.labels)?,
            packages = tibble(&comparison.packages)?,
            environment = tibble(&comparison.environment)?
        );
        Ok(list!(tables = tables, outcome = to_r(&comparison.outcome())?).into())
    })
}

fn compared(parts: &Robj) -> Outcome<Compared> {
    let part = |name| parts.dollar(name).unwrap_or_default();
    Ok(Compared {
        units: rows_from_r(&part("units"))?,
        expectations: rows_from_r(&part("expectations"))?,
        packages: rows_from_r(&part("packages"))?,
        setting: from_r(&part("session"))?,
    })
}

extendr_module! {
    mod qualify;
    fn rs_conclude;
    fn rs_compare;
}
