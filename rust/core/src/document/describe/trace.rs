//! A trace that was filed beside the record, from its CSV files.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Subject, headed, joined};
use crate::document::{Block, Style, Text};

/// For each function.
const UNITS_SHOWN: usize = 8;

pub struct TraceSummary {
    hits: Vec<Hit>,
    functions: Vec<Function>,
    differences: Vec<Difference>,
}

#[derive(Deserialize)]
struct Hit {
    package: String,
    function: String,
    unit: String,
}

#[derive(Deserialize)]
struct Function {
    package: String,
    function: String,
    kind: String,
    reached: String,
    directly: String,
    note: String,
}

#[derive(Deserialize)]
struct Difference {
    package: String,
    r#type: String,
    unit: String,
    traced: String,
    untraced: String,
}

impl TraceSummary {
    pub fn from_csv([hits, functions, differences]: [&[u8]; 3]) -> csv::Result<Self> {
        fn rows<T: DeserializeOwned>(bytes: &[u8]) -> csv::Result<Vec<T>> {
            csv::Reader::from_reader(bytes).into_deserialize().collect()
        }
        Ok(Self { hits: rows(hits)?, functions: rows(functions)?, differences: rows(differences)? })
    }
}

pub fn section(subject: &Subject) -> Vec<Block> {
    let Some(TraceSummary { hits, functions, differences }) = &subject.trace else {
        return Vec::new();
    };
    let mut units = BTreeMap::<_, BTreeSet<_>>::new();
    for Hit { package, function, unit } in hits {
        // A class is reached through its methods.
        for name in [&**function, function.rsplit_once('$').map_or(&**function, |it| it.0)] {
            units.entry((package, name)).or_default().insert(unit);
        }
    }
    let is_export = |it: &&Function| it.kind == "export";
    let packages = functions.chunk_by(|a, b| a.package == b.package).map(|own| {
        let unreached =
            Vec::from_iter(own.iter().filter(is_export).filter(|it| it.reached == "FALSE"));
        let reached = own.iter().filter(is_export).filter(|it| it.reached == "TRUE").count();
        let note = own.iter().find(|it| it.kind.is_empty()).map_or("", |it| &it.note);
        let count = format!("{reached} of {}", reached + unreached.len());
        let names = Text::from(joined(unreached.iter().map(|it| &it.function)));
        [(&own[0].package).into(), count.into(), names.below(Style::Muted, note)]
    });
    let reached = functions.iter().filter(is_export).filter(|it| it.reached == "TRUE").map(|it| {
        let own = units.get(&(&it.package, &*it.function)).into_iter().flatten();
        let more = own.clone().count().checked_sub(UNITS_SHOWN).filter(|&it| it > 0);
        let shown = own
            .take(UNITS_SHOWN)
            .map(|it| it.to_string())
            .chain(more.map(|it| format!("and {it} more")));
        let how = if it.directly == "TRUE" { "directly" } else { "indirectly" };
        [format!("{}::{}", it.package, it.function).into(), how.into(), joined(shown).into()]
    });
    let different = differences.iter().map(|it| {
        let untraced = if it.untraced.is_empty() { "absent" } else { &it.untraced };
        [
            format!("{}/{}/{}", it.package, it.r#type, it.unit).into(),
            (&it.traced).into(),
            untraced.into(),
        ]
    });
    let mut blocks = vec![Block::note(
        "This is from a separate run with tracing on, which gave no verdicts. Only R code is \
         traced. trace-hits.csv has every call, and trace-functions.csv every export and method.",
    )];
    blocks.extend(Block::table(
        [("Package", 20), ("Exports reached", 20), ("Not reached", 60)],
        packages,
    ));
    let columns = [("Unit", 60), ("Traced", 20), ("In this record", 20)];
    blocks.extend(headed("Different when traced", Block::table(columns, different)));
    blocks.extend(headed(
        "Reached",
        Block::table([("Export", 30), ("Called", 12), ("By the units", 58)], reached),
    ));
    blocks
}
