//! Gathers the differences in one expression's results, and keeps the gravest.

use valpack_outline::{FLOOR, is_na, start_of};

use super::noise::Noise;
use crate::model::{ChangeKind, Difference, Excuse};

/// As a share of an object's largest number, which counts as no more than a thousand.
const ROUNDING_ERROR: f64 = 1e-13;
const LARGEST_SCALE: f64 = 1e3;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub tolerance: f64,
    pub noise: &'a Noise<'a>,
    pub has_read_clock: bool,
    /// White space and the shape of quotes.
    pub minds_layout: bool,
}

pub struct Comparer<'a> {
    pub rules: Rules<'a>,
    pub gravest: Option<Difference>,
    /// The first.
    pub set_aside: Option<(Excuse, Difference)>,
}

/// The largest size of a number in its own vector, and in the whole value or output.
#[derive(Clone, Copy)]
pub struct Scales {
    pub own: f64,
    pub whole: f64,
}

impl<'a> Comparer<'a> {
    pub fn new(rules: Rules<'a>) -> Self {
        Self { rules, gravest: None, set_aside: None }
    }

    pub fn note(&mut self, excuse: Option<Excuse>, found: Difference) {
        let rank = |it: &Difference| (std::cmp::Reverse(it.kind), it.size());
        match excuse {
            Some(excuse) => drop(self.set_aside.get_or_insert((excuse, found))),
            None if self.gravest.as_ref().is_some_and(|it| rank(it) >= rank(&found)) => {}
            None => self.gravest = Some(found),
        }
    }

    pub fn take_in(&mut self, other: Self) {
        other.set_aside.into_iter().for_each(|(excuse, found)| self.note(Some(excuse), found));
        other.gravest.into_iter().for_each(|found| self.note(None, found));
    }

    pub fn excuse_all(&mut self, excuse: Excuse) {
        self.set_aside =
            self.gravest.take().or(self.set_aside.take().map(|it| it.1)).map(|it| (excuse, it));
    }

    /// `describe` gives the place and the two numbers as text. Returns whether they differ.
    pub fn numbers(
        &mut self,
        pair: [f64; 2],
        scales: Scales,
        describe: impl FnOnce() -> (String, [String; 2]),
    ) -> bool {
        let change = relative_change(pair, scales.own);
        if change <= self.rules.tolerance {
            return false;
        }
        // A p-value can be as small, but then its first digits agree.
        let is_residue =
            change > 0.01 && pair.iter().all(|it| is_rounding_error(*it, scales.whole));
        let excuse = if self.rules.has_read_clock && self.rules.noise.are_times(pair) {
            Some(Excuse::Clock)
        } else if self.rules.noise.are_process_ids(pair) {
            Some(Excuse::Circumstance)
        } else {
            is_residue.then_some(Excuse::Rounding)
        };
        let (place, texts) = describe();
        self.note(excuse, of_numbers(place, texts, change));
        true
    }
}

pub fn is_rounding_error(number: f64, scale: f64) -> bool {
    number.abs() <= ROUNDING_ERROR * scale.min(LARGEST_SCALE)
}

pub fn relative_change([old, new]: [f64; 2], scale: f64) -> f64 {
    if old == new || old.is_nan() && new.is_nan() && is_na(old) == is_na(new) {
        0.0
    } else if old.is_finite() && new.is_finite() {
        (new - old).abs() / old.abs().max(FLOOR * scale).max(f64::MIN_POSITIVE)
    } else {
        f64::INFINITY
    }
}

pub fn difference(kind: ChangeKind, place: String, texts: [impl AsRef<str>; 2]) -> Difference {
    let [old, new] = texts.map(|it| start_of(it.as_ref(), 200));
    Difference { kind, place, old, new, change: None }
}

pub fn of_numbers(place: String, texts: [impl AsRef<str>; 2], change: f64) -> Difference {
    let change = change.is_finite().then_some(change);
    Difference { change, ..difference(ChangeKind::Numbers, place, texts) }
}

/// With seven digits, or as many more as tell them apart.
pub fn written(pair: [f64; 2]) -> [String; 2] {
    let write =
        |number: f64, digits: usize| match format!("{number:.0$e}", digits - 1).parse::<f64>() {
            _ if number.is_nan() => if is_na(number) { "NA" } else { "NaN" }.into(),
            _ if number.is_infinite() => if number > 0.0 { "Inf" } else { "-Inf" }.into(),
            Ok(rounded) if rounded != 0.0 && !(1e-4..1e15).contains(&rounded.abs()) => {
                format!("{rounded:e}")
            }
            rounded => rounded.unwrap_or(number).to_string(),
        };
    let with = |digits| pair.map(|number| write(number, digits));
    (7..=17).map(with).find(|[old, new]| old != new).unwrap_or_else(|| with(7))
}
