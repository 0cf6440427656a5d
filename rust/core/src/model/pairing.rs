//! Pairs the items of an old and a new list by a key.

use std::collections::HashMap;
use std::hash::Hash;

pub struct Pair<'a, T> {
    pub old: Option<&'a T>,
    pub new: Option<&'a T>,
    pub latest: &'a T,
}

/// The new rows, and then those that have gone. Rows with one key are paired in their order.
pub fn paired<'a, T, K: Eq + Hash>(
    old: &'a [T],
    new: &'a [T],
    key: fn(&'a T) -> K,
) -> Vec<Pair<'a, T>> {
    let mut places = HashMap::<K, Vec<usize>>::new();
    for (place, row) in old.iter().enumerate().rev() {
        places.entry(key(row)).or_default().push(place);
    }
    let mut unpaired = Vec::from_iter(old.iter().map(Some));
    let mut pairs = Vec::from_iter(new.iter().map(|row| {
        let place = places.get_mut(&key(row)).and_then(Vec::pop);
        Pair { old: place.and_then(|place| unpaired[place].take()), new: Some(row), latest: row }
    }));
    pairs.extend(unpaired.into_iter().flatten().map(|row| Pair {
        old: Some(row),
        new: None,
        latest: row,
    }));
    pairs
}
