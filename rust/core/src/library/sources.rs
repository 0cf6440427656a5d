//! Takes the tests, or what vignettes need, out of a source tarball.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::compression::decompress;
use crate::digest;
use crate::error::{AtPath, Error, Result};
use crate::model::Kind;

/// Where an installed package keeps its tests.
pub const INSTALLED_FOLDERS: [&str; 2] = ["tests", "tinytest"];

const MOST_BYTES: u64 = 8 << 30;
const MOST_ENTRIES: usize = 500_000;

/// The files and folders of a source package that these kinds of evidence need.
pub fn source_parts(kinds: &[Kind]) -> &'static [&'static str] {
    if kinds.contains(&Kind::Vignettes) {
        &[
            "DESCRIPTION",
            "NAMESPACE",
            "NEWS.md",
            "R",
            "README.md",
            "data",
            "demo",
            "inst",
            "man",
            "tests",
            "vignettes",
        ]
    } else {
        &["tests", "inst/tinytest"]
    }
}

/// Unpacks DESCRIPTION and the `parts` into `into`, below the archive's own top folder.
pub fn unpack_source(tarball: &Path, parts: &[&str], into: &Path) -> Result<()> {
    let open = || File::open(tarball).reading(tarball);
    let blame = |error: io::Error| match error.kind() {
        io::ErrorKind::StorageFull => Error::Write { path: into.into(), source: error },
        _ => Error::Archive { path: tarball.into(), problem: error.to_string() },
    };
    fs::create_dir_all(into).writing(into)?;
    let links =
        unpack(open()?, parts, into, |is_wanted, is_link| is_wanted && !is_link).map_err(blame)?;
    if links.is_empty() {
        return Ok(());
    }
    // A link may lead to any part of the package, and from there to others.
    unpack(open()?, parts, into, |_, _| true).map_err(blame)?;
    links.iter().try_for_each(|link| check_all_behind(link, into)).map_err(blame)
}

/// The digest of a tarball, or of those parts of a source folder.
pub fn source_digest(source: &Path, parts: &[&str]) -> Result<String> {
    if source.is_dir() { Ok(digest::of_folders(source, parts)) } else { digest::of_file(source) }
}

/// Unpacks the entries that `takes` accepts, by whether they are among the `parts` and whether they
/// are links. Returns the links among the `parts`.
fn unpack(
    file: File,
    parts: &[&str],
    into: &Path,
    takes: fn(bool, bool) -> bool,
) -> io::Result<Vec<PathBuf>> {
    let mut archive = tar::Archive::new(decompress(file)?);
    let (mut bytes, mut links) = (0_u64, Vec::new());
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        let (path, kind) = (entry.path()?.into_owned(), entry.header().entry_type());
        bytes = bytes.saturating_add(entry.size());
        if bytes > MOST_BYTES || count >= MOST_ENTRIES {
            return Err(io::Error::other("it holds more than 8 GiB or 500,000 files"));
        }
        if !stays_inside(&path) || path.components().any(|part| part == Component::ParentDir) {
            return Err(leaves_its_folder(&path));
        }
        let is_link = kind.is_symlink() || kind.is_hard_link();
        if is_link && is_among(&path, parts) {
            // A symbolic link starts from its own folder, and a hard link from the archive's root.
            let from = path.parent().filter(|_| kind.is_symlink()).unwrap_or(Path::new(""));
            if !stays_inside(&from.join(entry.link_name()?.unwrap_or_default())) {
                return Err(leaves_its_folder(&path));
            }
            links.push(path.clone());
        }
        if takes(is_among(&path, parts), is_link) && entry.unpack_in(into)? && kind.is_dir() {
            // With the archive's own permissions, a folder might be closed to its files.
            fs::set_permissions(into.join(&path), Permissions::from_mode(0o755))?;
        }
    }
    // The checksum of the whole stream comes after the last entry.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(|_| links)
}

/// A link that seems to stay inside can still leave by way of another. One that leads nowhere
/// is harmless.
fn check_all_behind(link: &Path, into: &Path) -> io::Result<()> {
    let root = into.canonicalize()?;
    for entry in WalkDir::new(root.join(link)).follow_links(true).into_iter().flatten() {
        if !entry.path().canonicalize()?.starts_with(&root) {
            return Err(leaves_its_folder(link));
        }
    }
    Ok(())
}

fn leaves_its_folder(path: &Path) -> io::Error {
    io::Error::other(format!("'{}' leaves its folder", path.display()))
}

fn stays_inside(path: &Path) -> bool {
    let depth = path.components().try_fold(0_usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_some()
}

fn is_among(path: &Path, parts: &[&str]) -> bool {
    let inner = PathBuf::from_iter(path.components().filter(|&it| it != Component::CurDir).skip(1));
    inner == Path::new("DESCRIPTION") || parts.iter().any(|part| inner.starts_with(part))
}

#[cfg(test)]
mod tests {
    use flate2::{Compression, write::GzEncoder};
    use tar::EntryType;

    use super::*;

    /// Writes the names as they are, which `tar::Builder`'s own methods would refuse.
    fn tarball(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
        let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for &(name, kind, target) in entries {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
            header.set_entry_type(kind);
            header.set_mode(0o644);
            header.set_size(0);
            header.set_cksum();
            builder.append(&header, io::empty()).unwrap();
        }
        builder.into_inner().unwrap().finish().unwrap()
    }

    /// Returns the outcome, and every file that is then in or beside the target folder.
    fn unpacked(bytes: &[u8]) -> (Result<()>, Vec<String>) {
        let dir = tempfile::tempdir().unwrap();
        let source = tempfile::NamedTempFile::new().unwrap();
        fs::write(&source, bytes).unwrap();
        let outcome = unpack_source(source.path(), source_parts(&[]), &dir.path().join("a/b"));
        let files = walkdir::WalkDir::new(&dir).sort_by_file_name().into_iter().flatten();
        let files = files.filter(|file| !file.file_type().is_dir());
        let names = files.map(|file| file.path().strip_prefix(&dir).unwrap().display().to_string());
        (outcome, names.collect())
    }

    #[test]
    fn takes_only_the_description_and_the_tests() {
        let names = ["./p/DESCRIPTION", "p/R/a.R", "p/inst/tinytest/t.R", "p/tests/t.R"];
        let (outcome, files) =
            unpacked(&tarball(&names.map(|name| (name, EntryType::Regular, ""))));
        outcome.unwrap();
        assert_eq!(files, ["a/b/p/DESCRIPTION", "a/b/p/inst/tinytest/t.R", "a/b/p/tests/t.R"]);
    }

    #[test]
    fn refuses_paths_and_links_that_leave_the_folder() {
        let entries = [
            ("p/tests/../../../x", EntryType::Regular, ""),
            ("/p/tests/x", EntryType::Regular, ""),
            ("p/tests/x", EntryType::Symlink, "../../../x"),
            ("p/tests/x", EntryType::Symlink, "/tmp"),
            ("p/tests/x", EntryType::Link, "../x"),
        ];
        for entry in entries {
            let (outcome, files) = unpacked(&tarball(&[entry]));
            assert!(outcome.unwrap_err().to_string().contains("leaves its folder"), "{entry:?}");
            assert!(files.is_empty());
        }
    }

    #[test]
    fn refuses_a_link_that_leaves_by_way_of_another() {
        let ways = [
            [("p/tests/up", "../.."), ("p/tests/x", "up/..")],
            [("p/inst/out", "/tmp"), ("p/tests/x", "../inst/out")],
            [("p/inst/out", "/tmp"), ("p/tests/x", "../inst")],
        ];
        for links in ways {
            let entries = links.map(|(name, target)| (name, EntryType::Symlink, target));
            let error = unpacked(&tarball(&entries)).0.unwrap_err();
            assert!(error.to_string().contains("leaves its folder"), "{links:?}");
        }
    }

    #[test]
    fn a_link_that_the_tests_cannot_reach_may_lead_anywhere() {
        let (outcome, files) = unpacked(&tarball(&[
            ("p/inst/data", EntryType::Regular, ""),
            ("p/src/include", EntryType::Symlink, "/usr/include"),
            ("p/tests/data", EntryType::Link, "p/inst/data"),
        ]));
        outcome.unwrap();
        assert!(files.contains(&"a/b/p/tests/data".into()));
    }

    #[test]
    fn only_zeros_may_follow_the_last_stream() {
        let whole = tarball(&[("p/DESCRIPTION", EntryType::Regular, "")]);
        let followed_by = |rest: &[u8]| unpacked(&[&whole, rest].concat()).0.is_ok();
        assert!(followed_by(&[0]) && followed_by(&[0; 20_000]) && followed_by(&whole));
        assert!(!followed_by(b"\0\0 and other text"));
    }

    #[test]
    fn refuses_an_archive_that_is_cut_short() {
        let whole = tarball(&[("p/DESCRIPTION", EntryType::Regular, "")]);
        for cut in 1..whole.len() {
            assert!(matches!(unpacked(&whole[..cut]).0, Err(Error::Archive { .. })), "{cut}");
        }
    }
}
