//! A hundred bytes that stand for any number of numbers.
//!
//! On a logarithmic scale, a relative change is a step of the same size wherever it happens. A sum
//! with random weights moves by the whole of one such step, while the rounding noise of `n`
//! numbers only adds up to the square root of `n` times its size.

use serde::{Deserialize, Serialize};

use crate::is_na;

/// A number below this share of its vector's largest is judged as if it had that size.
pub const FLOOR: f64 = 1e-5;

const SAMPLES: usize = 6;

/// The sums are integers, so that adding up brings no rounding of its own.
const ONE: f64 = (1u64 << 42) as f64;
const LEAST_WEIGHT: i64 = 1 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// The largest size of a finite number.
    pub scale: f64,
    /// Those at [`sampled_places`].
    pub sample: Vec<f64>,
    pub sums: Sums,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    pub count: u64,
    /// A digest of which numbers are `NA`, `NaN` or infinite.
    pub specials: u64,
    /// With two sets of weights, and with the first of them times the place.
    totals: [i128; 3],
}

/// How two [`Sums`] differ, as a relative change.
#[derive(Debug, PartialEq)]
pub struct Shift {
    pub change: f64,
    /// If one number accounts for it.
    pub place: Option<u64>,
}

pub fn sampled_places(length: usize) -> impl Iterator<Item = usize> {
    (0..SAMPLES).map(move |at| at * length.saturating_sub(1) / (SAMPLES - 1))
}

pub fn scale_of(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.map(f64::abs).fold(0.0, |most, it| if it > most && it.is_finite() { it } else { most })
}

impl Sketch {
    /// `length` is at least 1.
    pub fn of(length: usize, number: impl Fn(usize) -> f64) -> Self {
        let (scale, mut sums) = (scale_of((0..length).map(&number)), Sums::default());
        sums.add_all((0..length).map(&number), scale);
        Self { scale, sample: sampled_places(length).map(number).collect(), sums }
    }
}

impl Sums {
    pub fn add_all(&mut self, numbers: impl Iterator<Item = f64>, scale: f64) {
        let per_floor = 1.0 / (scale * FLOOR).max(f64::MIN_POSITIVE);
        for number in numbers {
            if number.is_finite() {
                self.add_step((1.0 + number.abs() * per_floor).ln().copysign(number));
            } else {
                let kind = if number.is_nan() { is_na(number).into() } else { number.to_bits() };
                self.specials = scramble(self.specials ^ kind).wrapping_add(self.count);
                self.count += 1;
            }
        }
    }

    /// Adds a number that is on the logarithmic scale already.
    #[inline]
    pub fn add_step(&mut self, step: f64) {
        self.add_exact(((step * ONE) as i64).into());
    }

    /// Adds other sums, as if they were one number.
    pub fn add_sums(&mut self, other: &Self) {
        self.specials = scramble(self.specials ^ other.specials);
        self.add_exact(other.totals[0] / i128::from(LEAST_WEIGHT));
    }

    #[inline]
    fn add_exact(&mut self, step: i128) {
        let ([one, other], [first, second, placed]) = (weights(self.count), &mut self.totals);
        let term = step.wrapping_mul(one.into());
        *first = first.wrapping_add(term);
        *second = second.wrapping_add(step.wrapping_mul(other.into()));
        *placed = placed.wrapping_add(term.wrapping_mul(self.count.into()));
        self.count += 1;
    }

    pub fn shift_to(&self, new: &Self) -> Shift {
        if self.specials != new.specials {
            return Shift { change: f64::INFINITY, place: None };
        }
        let [first, second, placed] =
            [0, 1, 2].map(|at| new.totals[at].wrapping_sub(self.totals[at]) as f64 / ONE);
        let place = (placed / first).round() as u64;
        let [step, check] =
            [(first, 0), (second, 1)].map(|(sum, at)| sum / weights(place)[at] as f64);
        if place < self.count && (step - check).abs() < 1e-3 * step.abs() {
            return Shift { change: step.abs().exp_m1(), place: Some(place) };
        }
        Shift { change: first.abs().max(second.abs()) / LEAST_WEIGHT as f64, place: None }
    }
}

/// Each is between one and two times the least, with either sign.
#[inline]
fn weights(place: u64) -> [i64; 2] {
    let bits = scramble(place);
    let weight = |bits: i64| (LEAST_WEIGHT + (bits & (LEAST_WEIGHT - 1))) * (bits >> 63 | 1);
    [weight(bits as i64), weight(bits.rotate_right(32) as i64)]
}

#[inline]
fn scramble(number: u64) -> u64 {
    crate::digest(&number.to_le_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENGTH: usize = 200_000;

    fn wave(at: usize) -> f64 {
        (at as f64).sin() * 1e3
    }

    fn shift(changed: impl Fn(usize) -> f64) -> Shift {
        Sketch::of(LENGTH, wave).sums.shift_to(&Sketch::of(LENGTH, changed).sums)
    }

    #[test]
    fn a_change_in_one_number_is_found_and_measured() {
        for (place, size) in [(1, 1e-3), (12_345, 3e-8), (LENGTH - 1, 0.5)] {
            let found = shift(|at| wave(at) / if at == place { 1.0 + size } else { 1.0 });
            assert_eq!(found.place, Some(place as u64));
            assert!((found.change / size - 1.0).abs() < 0.01, "{found:?}");
        }
    }

    #[test]
    fn rounding_in_every_number_stays_small() {
        let found = shift(|at| wave(at) * (1.0 + 1e-13 * (at as f64 * 7.0).cos()));
        assert!(found.change < 1e-9, "{found:?}");
    }

    #[test]
    fn a_swap_or_a_missing_value_is_a_change() {
        assert!(shift(|at| wave(if at == 4 || at == 5 { at ^ 1 } else { at })).change > 0.01);
        assert_eq!(shift(|at| if at == 7 { f64::NAN } else { wave(at) }).change, f64::INFINITY);
    }
}
