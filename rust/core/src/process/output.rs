//! Collects what a unit prints, in bounded memory.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;
use valpack_outline::END_OF_EXPRESSION;

/// Bytes kept from each end of a unit's output.
const KEPT: usize = 128 * 1024;

/// The same, for output that has to be compared with saved output before it is cut.
const KEPT_TO_COMPARE: usize = 32 * 1024 * 1024;

const KEPT_IN_PIECES: usize = 8 * 1024 * 1024;

#[derive(Debug)]
pub struct Log {
    kept: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
    /// What may be the start of the mark that ends an expression's output.
    undecided: Vec<u8>,
    pieces: Pieces,
}

/// The output again, by expression.
#[derive(Debug, Default)]
struct Pieces {
    /// `None` for one that there was no room for.
    ended: Vec<Option<String>>,
    present: Vec<u8>,
    is_too_long: bool,
    size: usize,
}

impl Pieces {
    fn push(&mut self, bytes: &[u8]) {
        self.is_too_long |= self.size + self.present.len() + bytes.len() > KEPT_IN_PIECES;
        if !self.is_too_long {
            self.present.extend(bytes);
        }
    }

    fn end(&mut self) {
        let bytes = std::mem::take(&mut self.present);
        let is_whole = !std::mem::take(&mut self.is_too_long);
        self.size += if is_whole { bytes.len() } else { 0 };
        self.ended.push(is_whole.then(|| as_text(&bytes)));
    }
}

impl Default for Log {
    fn default() -> Self {
        let (head, tail, dropped, undecided, pieces) = Default::default();
        Self { kept: KEPT, head, tail, dropped, undecided, pieces }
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
        let joined = [&std::mem::take(&mut self.undecided), bytes].concat();
        let mut rest = &joined[..];
        while let Some(at) = memchr::memmem::find(rest, END_OF_EXPRESSION) {
            self.keep(&rest[..at]);
            self.pieces.end();
            rest = &rest[at + END_OF_EXPRESSION.len()..];
        }
        let begun =
            (0..END_OF_EXPRESSION.len()).rfind(|&n| rest.ends_with(&END_OF_EXPRESSION[..n]));
        let (decided, undecided) = rest.split_at(rest.len() - begun.unwrap_or(0));
        self.keep(decided);
        self.undecided = undecided.into();
    }

    /// What R echoed and printed for each expression that has ended.
    pub fn take_pieces(&mut self) -> Vec<Option<String>> {
        std::mem::take(&mut self.pieces).ended
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.pieces.push(bytes);
        let (head, rest) = bytes.split_at(bytes.len().min(self.kept - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.kept);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    /// Valid UTF-8 without NULs, which R strings cannot hold.
    pub fn into_text(mut self) -> String {
        let undecided = std::mem::take(&mut self.undecided);
        self.keep(&undecided);
        let Self { head: mut bytes, tail, dropped, .. } = self;
        if dropped > 0 {
            let gap = format!("\n[valpack left out {dropped} bytes of output here]\n");
            bytes.extend(gap.as_bytes());
        }
        bytes.extend(tail);
        as_text(&bytes)
    }
}

fn as_text(bytes: &[u8]) -> String {
    without_markers(&String::from_utf8_lossy(bytes)).replace('\0', "\u{FFFD}")
}

/// R echoes the script, so it also echoes what the worker added to the unit's code.
pub fn without_markers(text: &str) -> String {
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

    #[test]
    fn output_is_split_at_the_marks_however_it_arrives() {
        let output = [b"one\xff", END_OF_EXPRESSION, END_OF_EXPRESSION, b"rest\xff"].concat();
        for size in 1..=output.len() {
            let mut log = Log::default();
            output.chunks(size).for_each(|bytes| log.push(bytes));
            assert_eq!(log.take_pieces(), [Some("one\u{FFFD}".into()), Some(String::new())]);
            assert_eq!(log.into_text(), "one\u{FFFD}rest\u{FFFD}");
        }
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
