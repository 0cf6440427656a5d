//! The long lists, which a summary leaves out.

use super::planned::check_table;
use super::results::{expectation_table, is_plainly_met};
use super::{Subject, headed, joined, status, word};
use crate::document::{Block, Link, Row, Style, Table, Text};
use crate::model::{Detail, ExportsOfPackage, utc};

pub fn units(Subject { tables, .. }: &Subject) -> Vec<Block> {
    let mut hosts = tables.details.iter().filter_map(|it| it.host);
    let has_many_hosts = hosts.next().is_some_and(|first| hosts.any(|it| it != first));
    let (mut blocks, mut places) = (Vec::new(), 0..);
    for rows in tables.details.chunk_by(|a, b| (a.package, a.r#type) == (b.package, b.r#type)) {
        let heading = format!("{} {}: {}", rows[0].package, rows[0].version, rows[0].r#type);
        let rows = rows
            .iter()
            .zip(&mut places)
            .map(|(row, place)| Row { cells: unit(row, has_many_hosts).into(), unit: Some(place) });
        let columns = vec![("Unit", 28), ("Status", 9), ("Reason", 16), ("Message", 47)];
        blocks.extend(headed(&heading, [Block::Table(Table { columns, rows: rows.collect() })]));
    }
    blocks
}

fn unit(row: &Detail, shows_host: bool) -> [Text; 4] {
    let ran = row.started.map(|it| format!(", and ran {}", utc(it.0))).unwrap_or_default();
    let reused = row.reused.then(|| format!("reused{ran}"));
    let host = row.host.filter(|_| shows_host).map(|it| format!("on {it}"));
    [
        Text::from(row.unit.as_str()).linked(row.log.map(|it| Link::File(it.into()))),
        status(row.status),
        word(row.reason).into(),
        Text::from(&row.message).below(Style::Muted, joined(reused.into_iter().chain(host))),
    ]
}

pub fn expectations(subject: &Subject) -> Vec<Block> {
    Vec::from_iter(expectation_table(subject.tables.cases.iter().filter(|it| is_plainly_met(it))))
}

pub fn checks(subject: &Subject) -> Vec<Block> {
    Vec::from_iter(check_table(subject.record.installation.iter().flatten()))
}

pub fn exports(subject: &Subject) -> Vec<Block> {
    let of_package = |it: ExportsOfPackage| {
        let kinds = [("Checked", it.checked), ("Run", it.run), ("Not reached", it.not_reached)];
        headed(it.package, [Block::facts(kinds.map(|(kind, names)| (kind, joined(names).into())))])
    };
    ExportsOfPackage::all(&subject.tables.exports).into_iter().flat_map(of_package).collect()
}
