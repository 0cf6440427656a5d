//! Counts of calls by name, in a file that a child shares with its forks and with any R it starts.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};

use memmap2::MmapRaw;

/// Further names are not counted. The file is sparse, so only the rows in use take room.
const ROWS: usize = 1 << 16;
const LONGEST_NAME: usize = 256;

/// By column, so that looking for a name or for calls reads little memory.
#[repr(C)]
struct Columns {
    rows_used: AtomicUsize,
    hashes: [AtomicU64; ROWS],
    /// Indirect and direct.
    calls: [[AtomicU64; 2]; ROWS],
    /// Padded with zeros.
    names: [[AtomicU8; LONGEST_NAME]; ROWS],
}

pub struct Table(MmapRaw);

#[derive(Debug, PartialEq)]
pub struct Calls {
    pub row: usize,
    pub is_direct: bool,
    pub count: u64,
}

impl Table {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.set_len(size_of::<Columns>() as u64)?;
        MmapRaw::map_raw(&file).map(Self)
    }

    /// Two processes that add a name at once get a row each, which does no harm.
    pub fn row_of(&self, name: &str) -> Option<usize> {
        let Columns { rows_used, hashes, names, .. } = self.columns();
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(name);
        hashes[..self.len()].iter().position(|it| it.load(Acquire) == hash).or_else(|| {
            let row = rows_used.fetch_add(1, Relaxed);
            let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
            names.get(row)?.iter().zip(name.bytes()).for_each(|(to, byte)| to.store(byte, Relaxed));
            hashes[row].store(hash, Release);
            Some(row)
        })
    }

    /// Returns the number of such calls since they were last taken.
    pub fn count(&self, row: usize, is_direct: bool) -> u64 {
        self.columns().calls[row][usize::from(is_direct)].fetch_add(1, Release) + 1
    }

    /// The calls since the last time.
    pub fn take(&self) -> impl Iterator<Item = Calls> {
        let counts = self.columns().calls[..self.len()].as_flattened().iter().enumerate();
        counts.filter(|(_, count)| count.load(Relaxed) > 0).map(|(at, count)| Calls {
            row: at / 2,
            is_direct: at % 2 == 1,
            count: count.swap(0, Acquire),
        })
    }

    pub fn name(&self, row: usize) -> Vec<u8> {
        let bytes = self.columns().names.get(row).into_iter().flatten();
        bytes.map(|byte| byte.load(Relaxed)).take_while(|&byte| byte != 0).collect()
    }

    fn len(&self) -> usize {
        self.columns().rows_used.load(Relaxed).min(ROWS)
    }

    fn columns(&self) -> &Columns {
        // SAFETY: the mapping is aligned and of this size, and any bytes are valid atomics.
        unsafe { &*self.0.as_ptr().cast() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_users_of_one_file_share_rows_and_counts() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let [one, other] = [(); 2].map(|()| Table::open(file.path()).unwrap());
        for (table, name, is_direct) in
            [(&one, "f", true), (&other, "g", false), (&other, "f", true)]
        {
            table.count(table.row_of(name).unwrap(), is_direct);
        }
        let taken = Vec::from_iter(one.take().map(|it| (one.name(it.row), it.is_direct, it.count)));
        assert_eq!(taken, [(b"f".to_vec(), true, 2), (b"g".to_vec(), false, 1)]);
        assert_eq!(other.take().next(), None);
    }

    #[test]
    fn a_long_name_is_cut_between_characters() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let table = Table::open(file.path()).unwrap();
        let row = table.row_of(&"€".repeat(100)).unwrap();
        assert_eq!(table.name(row), "€".repeat(85).as_bytes());
    }
}
