//! Compares two texts word by word, and the numbers in them as numbers.

use std::sync::LazyLock;

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices_by_key};
use valpack_outline::{NA_REAL, scale_of};

use super::comparer::{Comparer, Scales, difference};
use super::noise::Noise;
use crate::model::{ChangeKind, Excuse};

/// What only lays the text out comes first: colours, and the `[12]` that starts a line of a vector.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"-?\d+\.?\d*[eE][-+]\d+|-Inf|(-[\d.])?[\w.]+|-\d";
    Regex::new(&format!(r"\x1b\[[0-9;]*m|^ *\[\d+\] |{word}|\S")).expect("the pattern is valid")
});

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    line: usize,
}

impl Token<'_> {
    fn number(&self) -> Option<f64> {
        match self.text {
            "NA" => Some(NA_REAL),
            "TRUE" | "FALSE" => Some((self.text == "TRUE").into()),
            "NaN" | "Inf" | "-Inf" => self.text.parse().ok(),
            // The end of a sentence, an imaginary part, or R's mark for an integer.
            text => {
                let digits = text.trim_end_matches(['.', 'i', 'L']);
                digits.parse().ok().filter(|_| digits.ends_with(|it: char| it.is_ascii_digit()))
            }
        }
    }
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let of_line = |(line, text)| {
        TOKEN.find_iter(text).filter_map(move |found| match found.as_str() {
            layout if layout.starts_with('\x1b') || layout.ends_with("] ") => None,
            "‘" | "’" | "“" | "”" | "`" | "\"" => Some(Token { text: "'", line }),
            text => Some(Token { text, line }),
        })
    };
    text.lines().enumerate().flat_map(of_line).collect()
}

fn are_same(pair: &[Vec<Token>; 2]) -> bool {
    pair[0].iter().map(|it| it.text).eq(pair[1].iter().map(|it| it.text))
}

/// The number of lines that both start with, and the lines from there to those that both end with.
pub fn differing_stretch(texts: [&str; 2]) -> (usize, [Vec<&str>; 2]) {
    let [old, new] = texts.map(|text| Vec::from_iter(text.lines()));
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(old, new)| old == new).count();
    (start, [old, new].map(|lines| lines[start..lines.len() - end].into()))
}

impl Comparer<'_> {
    /// `place` names a line, which it gets from 0.
    pub fn texts(&mut self, texts: [&str; 2], place: &dyn Fn(usize) -> String) {
        if texts[0] == texts[1] {
            return;
        }
        let (start, lines) = differing_stretch(texts);
        let of_lines = |at: [Option<usize>; 2]| {
            let shown =
                [0, 1].map(|side| at[side].and_then(|at| lines[side].get(at)).map_or("", |it| *it));
            difference(ChangeKind::Text, place(start + at[1].or(at[0]).unwrap_or(0)), shown)
        };
        let mut stretch = lines.each_ref().map(|lines| lines.join("\n"));
        for excuse in [None, Some(Excuse::Circumstance), Some(Excuse::Clock)] {
            stretch = match excuse {
                None => stretch,
                Some(Excuse::Clock) if !self.rules.has_read_clock => break,
                Some(Excuse::Clock) => stretch.map(|text| Noise::without_times(&text)),
                Some(_) => stretch.map(|text| self.rules.noise.without_circumstances(&text)),
            };
            if are_same(&stretch.each_ref().map(|text| tokens(text))) {
                if excuse.is_some() || self.rules.minds_layout {
                    self.note(excuse, of_lines([Some(0); 2]));
                }
                return;
            }
        }

        let words = stretch.each_ref().map(|text| tokens(text));
        if lines[0].len() != lines[1].len() && have_same_numbers(&words) {
            let same = words[0].iter().zip(&words[1]).take_while(|(a, b)| a.text == b.text).count();
            return self.note(None, of_lines([0, 1].map(|side| Some(words[side].get(same)?.line))));
        }
        let whole = scale_of(tokens(texts[0]).iter().filter_map(Token::number));
        for [old, new] in replacements(&words) {
            let numbers = |tokens: &[Token<'_>]| {
                Vec::from_iter(
                    tokens.iter().enumerate().filter_map(|(at, it)| Some((at, it.number()?))),
                )
            };
            let pairs = Vec::from_iter(numbers(old).into_iter().zip(numbers(new)));
            for &((at_old, was), (at_new, is)) in &pairs {
                let scales = Scales { own: scale_of([was, is].into_iter()), whole };
                let describe = || {
                    (
                        place(start + new[at_new].line),
                        [old[at_old], new[at_new]].map(|it| it.text.into()),
                    )
                };
                let is_time = self.rules.has_read_clock && self.rules.noise.are_times([was, is]);
                let is_reformatted = was == is && self.rules.minds_layout && !is_time;
                if !self.numbers([was, is], scales, describe) && is_reformatted {
                    self.note(None, of_lines([old, new].map(|it| Some(it[0].line))));
                }
            }
            if pairs.len() < old.len().max(new.len()) {
                self.note(None, of_lines([old, new].map(|it| Some(it.first()?.line))));
            }
        }
    }
}

/// Each run of old tokens, with the new ones in its place.
fn replacements<'a>([old, new]: &'a [Vec<Token>; 2]) -> Vec<[&'a [Token<'a>]; 2]> {
    let is_alike =
        |(a, b): (&Token, &Token)| a.text == b.text || a.number().and(b.number()).is_some();
    if old.len() == new.len() && old.iter().zip(new).all(is_alike) {
        let pairs = old.chunks(1).zip(new.chunks(1)).map(<[_; 2]>::from);
        return pairs.filter(|[old, new]| old[0].text != new[0].text).collect();
    }
    let steps = capture_diff_slices_by_key(Algorithm::Myers, old, new, |it| it.text);
    let steps = steps.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
    steps.map(|(_, from, to)| [&old[from], &new[to]]).collect()
}

/// A table that is wrapped at another width has them in another order.
fn have_same_numbers(words: &[Vec<Token>; 2]) -> bool {
    let [old, new] = words.each_ref().map(|tokens| {
        let mut numbers = Vec::from_iter(tokens.iter().filter_map(Token::number).map(f64::to_bits));
        numbers.sort_unstable();
        numbers
    });
    old == new
}
