//! Whether a library is still, byte for byte, the one that a record is about.

use super::{ABSENT, Description, Library, files};
use crate::model::{Check, Dependency, Identity, Record, Request, file_list_of};
use crate::store::logs::read_log;
use crate::{digest, parallel};

/// `now` describes this machine and its libraries.
pub fn against_record(record: &Record, now: &Request) -> Vec<Check> {
    let (library, machines) =
        (Library::new(now), [&record.request, now].map(|it| &it.session.machine));
    let of_r = [
        ("version", machines.map(|it| &*it.r_version)),
        ("platform", machines.map(|it| &*it.platform)),
        ("BLAS", machines.map(|it| &*it.blas)),
        ("LAPACK", machines.map(|it| &*it.lapack)),
    ];
    let of_r = of_r.map(|(check, texts)| Check::new("R", check, texts, texts[0] == texts[1]));
    let known = record.identities.iter().filter_map(|(it, then)| Some((it, then.as_ref()?)));
    let check = |&(dependency, then): &(&Dependency, &Identity)| match dependency {
        Dependency::Package(name) => package(record, &library, name, then),
        Dependency::Library(path) => {
            let found = digest::of_file(path).unwrap_or(ABSENT.into());
            let name = path.display().to_string();
            vec![Check::new(&name, "fingerprint", [&then.sha256, &found], found == then.sha256)]
        }
    };
    let others = parallel::map(&Vec::from_iter(known), parallel::cores(), check);
    of_r.into_iter().chain(others.into_iter().flatten()).collect()
}

fn package(record: &Record, library: &Library, name: &str, then: &Identity) -> Vec<Check> {
    let (found, expected) = (library.find(name), then.version.as_deref().unwrap_or("unknown"));
    let version = found.as_ref().map_or(ABSENT, Description::version);
    let mut checks = vec![Check::new(name, "version", [expected, version], expected == version)];
    let Some(found) = found else { return checks };
    let list = digest::file_list(&found.path, &[""]);
    let is_same = digest::of_bytes(&list) == then.sha256;
    let shown = if is_same { then.sha256.clone() } else { changes(record, name, then, &list) };
    checks.push(Check::new(name, "fingerprint", [&then.sha256, &shown], is_same));
    checks.extend(library.hiding(name, |copy| match copy.path == found.path {
        true => is_same,
        false => digest::of_folders(&copy.path, &[""]) == then.sha256,
    }));
    checks
}

/// The fingerprint is the digest of the stored list, so that needs no other proof.
fn changes(record: &Record, name: &str, then: &Identity, list: &str) -> String {
    let stored = read_log(&record.dir.join(file_list_of(name))).ok();
    match stored.filter(|it| digest::of_bytes(it) == then.sha256) {
        Some(stored) => files::differences(&files::parse(&stored), &files::parse(list)),
        None => format!("{}; the record has no list of the files", digest::of_bytes(list)),
    }
}
