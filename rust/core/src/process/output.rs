//! Collects what a unit prints, in bounded memory.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

/// Bytes kept from each end of a unit's output.
const KEPT: usize = 128 * 1024;

/// The same, for output that has to be compared with saved output before it is cut.
const KEPT_TO_COMPARE: usize = 32 * 1024 * 1024;

#[derive(Debug)]
pub struct Log {
    kept: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Default for Log {
    fn default() -> Self {
        Self { kept: KEPT, head: Vec::new(), tail: VecDeque::new(), dropped: 0 }
    }
}

impl Log {
    pub fn for_comparison() -> Self {
        Self { kept: KEPT_TO_COMPARE, ..Self::default() }
    }

    pub fn cut(text: &str) -> String {
        let mut log = Self::default();
        log.push(text.as_bytes());
        log.into_text()
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(self.kept - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.kept);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    /// Valid UTF-8 without NULs, which R strings cannot hold.
    pub fn into_text(self) -> String {
        let Self { head: mut bytes, tail, dropped, .. } = self;
        if dropped > 0 {
            let gap = format!("\n[valpack left out {dropped} bytes of output here]\n");
            bytes.extend(gap.as_bytes());
        }
        bytes.extend(tail);
        without_markers(&String::from_utf8_lossy(&bytes)).replace('\0', "\u{FFFD}")
    }
}

/// R echoes the script, so it also echoes what the worker added to the unit's code.
fn without_markers(text: &str) -> String {
    static MARKERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"\.valpack_if_\d+ <<- if \(\.valpack_if_\d+\) |(> \n)?[^\n]{0,2}\.valpack_next\(\)\n",
        )
        .expect("the pattern is valid")
    });
    MARKERS.replace_all(text, "").into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text_of(bytes: &[u8]) -> String {
        let mut log = Log::default();
        log.push(bytes);
        log.into_text()
    }

    #[test]
    fn shows_the_code_as_its_author_wrote_it() {
        let echoed = b"> if (.valpack_if_12 <<- if (.valpack_if_12) interactive()) f()\n> \n> .valpack_next()\n";
        assert_eq!(text_of(echoed), "> if (interactive()) f()\n");
    }

    #[test]
    fn any_bytes_become_text() {
        assert_eq!(text_of(b"a\xff\0b"), "a\u{FFFD}\u{FFFD}b");
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn keeps_both_ends_and_counts_the_rest(size in 0..3 * KEPT, chunk in 1000..2 * KEPT) {
            let output: Vec<u8> = (0..size).map(|i| b'a' + (i % 23) as u8).collect();
            let mut log = Log::default();
            output.chunks(chunk).for_each(|bytes| log.push(bytes));
            let text = log.into_text();
            if size <= 2 * KEPT {
                prop_assert_eq!(text.as_bytes(), output);
            } else {
                prop_assert!(text.as_bytes().starts_with(&output[..KEPT]));
                prop_assert!(text.as_bytes().ends_with(&output[size - KEPT..]));
                let gap = format!("left out {} bytes", size - 2 * KEPT);
                prop_assert!(text.contains(&gap));
            }
        }
    }
}
