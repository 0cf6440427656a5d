//! What a batch used that is not the same in two records.

use std::collections::BTreeSet;

use crate::model::{BatchId, Dependency, Identity, Record};

/// The batch's own package comes first, and then R and its BLAS.
pub fn suspects(sides: [(&Record, BatchId); 2]) -> Vec<String> {
    let package = &sides[1].0.request.batch(sides[1].1).0.name;
    let [was, is] = sides.map(|(record, _)| &record.request.session.machine);
    let is_other_r = was.r_version != is.r_version;
    let used = sides.iter().flat_map(|(record, id)| {
        record.needs_of(package).into_iter().chain(record.batches[*id].uses.iter().cloned())
    });

    let mut names = Vec::new();
    if is_other_r {
        let [was, is] = [was, is].map(|it| it.r_version.split(' ').nth(2).unwrap_or(&it.r_version));
        names.push(format!("R {was} -> {is}"));
    }
    if (&was.blas, &was.lapack) != (&is.blas, &is.lapack) {
        names.push("BLAS".into());
    }
    for one in BTreeSet::from_iter(used) {
        let [Some(was), Some(is)] = sides.map(|(record, _)| record.identities.get(&one)) else {
            continue;
        };
        let is_part_of_r = [was, is].into_iter().flatten().any(Identity::is_part_of_r);
        let Some(name) = describe(&one, [was, is].map(Option::as_ref)) else { continue };
        match one {
            _ if is_other_r && is_part_of_r => {}
            Dependency::Package(own) if own == *package => names.insert(0, name),
            _ => names.push(name),
        }
    }
    names
}

fn describe(dependency: &Dependency, pair: [Option<&Identity>; 2]) -> Option<String> {
    if pair[0].map(|it| &it.sha256) == pair[1].map(|it| &it.sha256) {
        return None;
    }
    let [was, is] =
        pair.map(|it| it.map_or("absent", |it| it.version.as_deref().unwrap_or_default()));
    Some(match dependency {
        Dependency::Library(path) => path.file_name()?.display().to_string(),
        Dependency::Package(name) if was == is => format!("{name} (other files)"),
        Dependency::Package(name) => format!("{name} {was} -> {is}"),
    })
}
