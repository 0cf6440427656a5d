//! Counts the hits of instrumented R code, and logs their order.
//!
//! Everything lives in memory that forks share, so a fork's hits need no handing back.

use std::num::NonZeroUsize;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous, munmap};

use crate::error::{Error, Result};

/// A logged hit is one word. These are the bits for its site and for its test; the depth has the
/// other 20, and R allows at most 500,000 frames.
const BITS: u32 = 22;
const MASK: u64 = (1 << BITS) - 1;
/// Each test keeps a call stack in R, which costs far more than a hit.
const MAX_TESTS: u64 = 1_000_000;

/// The words before the counts: how many hits were offered to the log, and how many tests begun.
const OFFERED: usize = 0;
const TESTS: usize = 1;
const HEADER: usize = 2;

pub struct Trace {
    memory: SharedWords,
    sites: usize,
}

/// Sites count from 0, and the rest from 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub site: usize,
    pub test: u32,
    pub depth: u32,
    /// Its place among the hits of its test.
    pub order: u32,
}

impl Trace {
    /// Memory for the log is only taken as it fills.
    pub fn new(sites: usize, max_hits: usize) -> Result<Self> {
        if sites as u64 > MASK {
            return Err(Error::Internal(format!("cannot trace more than {MASK} expressions.")));
        }
        Ok(Self { memory: SharedWords::new(HEADER + sites + max_hits)?, sites })
    }

    pub fn count(&self, site: usize) {
        if let Some(count) = self.counts().get(site) {
            count.fetch_add(1, Relaxed);
        }
    }

    /// Numbers a new test. `None` says that recording has stopped.
    pub fn begin_test(&self) -> Option<u32> {
        let test = self.memory.words()[TESTS].fetch_add(1, Relaxed) + 1;
        (!self.is_cut_short()).then_some(test as u32)
    }

    /// Counts a hit, and logs it unless a limit has been reached.
    pub fn record(&self, site: usize, test: u32, depth: u32) {
        self.count(site);
        let at = self.memory.words()[OFFERED].fetch_add(1, Relaxed);
        if let Some(word) = self.log().get(at as usize) {
            let (site, test, depth) = (site as u64, u64::from(test), u64::from(depth));
            word.store(site | test << BITS | depth << (2 * BITS), Relaxed);
        }
    }

    pub fn is_cut_short(&self) -> bool {
        self.header(OFFERED) > self.log().len() as u64 || self.header(TESTS) > MAX_TESTS
    }

    pub fn totals(&self) -> impl ExactSizeIterator<Item = u64> {
        self.counts().iter().map(|count| count.load(Relaxed))
    }

    /// In the order in which they happened.
    pub fn hits(&self) -> impl Iterator<Item = Hit> {
        let mut orders = vec![0; self.header(TESTS).min(MAX_TESTS) as usize];
        self.logged().filter_map(move |word| {
            let word = word.load(Relaxed);
            let test = (word >> BITS & MASK) as u32;
            // Test 0 is a hit after recording stopped, or a word that a killed fork never wrote.
            let order = orders.get_mut((test as usize).checked_sub(1)?)?;
            *order += 1;
            let (site, depth) = ((word & MASK) as usize, (word >> (2 * BITS)) as u32);
            (site < self.sites).then_some(Hit { site, test, depth, order: *order })
        })
    }

    pub fn clear(&self) {
        let used = self.logged().chain(&self.memory.words()[..HEADER + self.sites]);
        used.for_each(|word| word.store(0, Relaxed));
    }

    fn header(&self, index: usize) -> u64 {
        self.memory.words()[index].load(Relaxed)
    }

    fn counts(&self) -> &[AtomicU64] {
        &self.memory.words()[HEADER..HEADER + self.sites]
    }

    fn log(&self) -> &[AtomicU64] {
        &self.memory.words()[HEADER + self.sites..]
    }

    fn logged(&self) -> impl Iterator<Item = &AtomicU64> {
        self.log().iter().take(self.header(OFFERED) as usize)
    }
}

/// Zeroed words that this process shares with its forks.
struct SharedWords(NonNull<[AtomicU64]>);

impl SharedWords {
    fn new(count: usize) -> Result<Self> {
        let bytes = NonZeroUsize::new(count * size_of::<u64>()).expect("there is a header");
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        let flags = MapFlags::MAP_SHARED | MapFlags::MAP_NORESERVE;
        // SAFETY: the kernel chooses the address, so the mapping replaces nothing.
        let start = unsafe { mmap_anonymous(None, bytes, access, flags) }.map_err(|error| {
            Error::Internal(format!("cannot reserve {bytes} bytes for a trace: {error}."))
        })?;
        Ok(Self(NonNull::slice_from_raw_parts(start.cast(), count)))
    }

    fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is aligned and zeroed, lasts as long as `self`, and every process
        // reaches it through atomics only.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for SharedWords {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and no borrow of it outlives `self`.
        let _ = unsafe { munmap(self.0.cast(), size_of_val(self.words())) };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(100))]

        #[test]
        fn counts_every_hit_and_logs_those_within_the_limit(
            offered in prop::collection::vec((0..5usize, 1..4u32, 1..500_000u32), 0..60),
        ) {
            let trace = Trace::new(5, 40).unwrap();
            for _round in 0..2 {
                prop_assert_eq!([(); 3].map(|()| trace.begin_test()), [1, 2, 3].map(Some));
                offered.iter().for_each(|&(site, test, depth)| trace.record(site, test, depth));

                let expected = offered.iter().take(40).enumerate().map(|(at, &(site, test, depth))| {
                    let order = offered[..=at].iter().filter(|hit| hit.1 == test).count() as u32;
                    Hit { site, test, depth, order }
                });
                prop_assert_eq!(Vec::from_iter(trace.hits()), Vec::from_iter(expected));
                prop_assert_eq!(trace.totals().sum::<u64>(), offered.len() as u64);
                prop_assert_eq!(trace.is_cut_short(), offered.len() > 40);
                trace.clear();
            }
        }
    }

    #[test]
    fn stops_numbering_tests_at_the_limit() {
        let trace = Trace::new(1, 1).unwrap();
        assert_eq!(std::iter::from_fn(|| trace.begin_test()).count() as u64, MAX_TESTS);
        assert!(trace.is_cut_short());
    }
}
