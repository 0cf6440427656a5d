//! Groups changed results, so that a reader faces tens of findings and not thousands.

use std::collections::{HashMap, HashSet};

use super::changes::ResultRow;
use crate::model::{ChangeKind, EDITED, Finding, NOT_KEPT, rows};

rows! {
    pub struct CauseRow {
        pub cause: String,
        pub kind: ChangeKind,
        pub units: usize,
        pub expressions: usize,
        /// Those of them whose output changed.
        pub printed: usize,
        pub change: Option<f64>,
        /// The row of the results that shows it best, from 1.
        pub row: usize,
    }
}

/// A change of structure that only one unit has joins the others of its package.
pub fn group(rows: &mut [ResultRow], findings: &[&Finding]) -> Vec<CauseRow> {
    let is_lone = |it: &CauseRow| it.kind == ChangeKind::Structure && it.units == 1;
    let lone = HashSet::<_>::from_iter(
        causes(rows, findings).into_iter().filter(is_lone).map(|it| it.cause),
    );
    for row in rows.iter_mut().filter(|row| lone.contains(&row.cause)) {
        row.cause = format!("other structure in {}", row.package);
    }
    let mut causes = causes(rows, findings);
    let size = |it: &CauseRow| {
        it.change.unwrap_or(if it.kind == ChangeKind::Numbers { f64::INFINITY } else { 0.0 })
    };
    let rank = |it: &CauseRow| (it.kind, it.cause == EDITED);
    causes.sort_by(|a, b| rank(a).cmp(&rank(b)).then(size(b).total_cmp(&size(a))));
    causes
}

/// Where a change began comes first, and then what was printed, which somebody may have quoted.
pub fn prominence(row: &ResultRow, finding: &Finding) -> impl Ord + use<> {
    (row.kind, finding.follows, finding.output.is_none(), row.old == NOT_KEPT)
}

fn causes(rows: &[ResultRow], findings: &[&Finding]) -> Vec<CauseRow> {
    let (mut causes, mut places, mut units) = (Vec::new(), HashMap::new(), HashSet::new());
    let prominence_of = |at: usize| prominence(&rows[at], findings[at]);
    for (at, row) in rows.iter().enumerate() {
        let place = *places.entry(&row.cause).or_insert_with(|| {
            let (units, expressions, printed, change) = Default::default();
            causes.push(CauseRow {
                cause: row.cause.clone(),
                kind: row.kind,
                units,
                expressions,
                printed,
                change,
                row: at + 1,
            });
            causes.len() - 1
        });
        let cause = &mut causes[place];
        cause.units += usize::from(units.insert((place, row.key())));
        cause.expressions += 1;
        cause.printed += usize::from(findings[at].output.is_some());
        cause.change = cause.change.into_iter().chain(row.change).reduce(f64::max);
        if prominence_of(at) < prominence_of(cause.row - 1) {
            cause.row = at + 1;
        }
    }
    causes
}
