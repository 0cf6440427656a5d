//! The machine, and the fingerprints of all that was used.

use std::collections::BTreeSet;

use super::{Subject, code, headed, joined, word};
use crate::document::{Block, Style, Text};
use crate::model::utc;

pub fn section(Subject { record, tables, .. }: &Subject) -> Vec<Block> {
    let (session, machine) = (&record.request.session, &record.request.session.machine);
    let hosts = tables.details.iter().filter_map(|it| it.host);
    let hosts = BTreeSet::from_iter(hosts.chain(machine.host.iter().map(String::as_str)));
    let variables = session.env.iter().flatten().map(|(name, value)| format!("{name}={value}"));
    let facts = Block::facts([
        ("R", format!("{}, {}", machine.r_version, machine.platform).into()),
        ("Operating system", machine.os.as_deref().unwrap_or_default().into()),
        ("BLAS", (&machine.blas).into()),
        ("LAPACK", (&machine.lapack).into()),
        ("Libraries", joined(machine.lib_paths.iter().map(|it| it.display())).into()),
        ("Locale", machine.locale.replace(';', "; ").into()),
        ("Time zone", (&machine.time_zone).into()),
        ("Hosts", joined(hosts).into()),
        ("User", joined(machine.user.iter()).into()),
        ("Engine", joined(session.engine.iter().flat_map(|it| &it.0).map(word)).into()),
        ("Jobs", joined(session.jobs.iter().flat_map(|it| &it.0)).into()),
        ("Merged from shares", joined(session.shares).into()),
        ("Started", utc(record.started).into()),
        ("Resumed", joined(record.resumed.iter().copied().map(utc)).into()),
        (
            "Ended",
            record.ended.filter(|_| record.is_finished()).map_or("not finished".into(), utc).into(),
        ),
        (
            "valpack",
            Text::from(&machine.valpack_version).below(Style::Code, &machine.valpack_sha256),
        ),
        ("Variables", code(Vec::from_iter(variables).join("\n"))),
    ]);
    let packages = tables.packages.iter().map(|it| {
        let name =
            Text::styled(if it.requested { Style::Strong } else { Style::Plain }, it.package);
        let name = name.and(Style::Plain, format!(" {}", it.version.unwrap_or_default()));
        let built = it.built.unwrap_or_default().split(';').next().unwrap_or_default();
        [
            name.below(Style::Alarm, if it.changed { "changed during the run" } else { "" }),
            Text::from(it.origin.unwrap_or("unknown")).below(Style::Muted, built),
            Text::from(it.path.to_string_lossy()).below(Style::Code, it.sha256),
        ]
    });
    let suites = tables.suites.iter().map(|it| {
        [
            it.package.into(),
            word(it.origin).into(),
            Text::from(it.path.to_string_lossy()).below(Style::Code, it.sha256),
        ]
    });
    let columns = [("Package", 20), ("Origin", 14), ("Path, and SHA-256 of the files", 66)];
    let mut blocks = vec![facts];
    blocks.extend(headed("The packages, and all that they used", Block::table(columns, packages)));
    blocks.extend(headed("Where tests and expectations came from", Block::table(columns, suites)));
    blocks
}
