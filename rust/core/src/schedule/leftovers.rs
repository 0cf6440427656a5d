//! A unit that passes without its predecessors might fail after them. So its verdict waits until
//! they are known to leave nothing behind.

use std::collections::BTreeSet;

use super::progress::Runnable;

#[derive(Debug, Default)]
pub struct Leftovers {
    /// So many units, from the first, have run and left nothing.
    clean: usize,
    /// The first unit that is known to leave something.
    first: Option<usize>,
    /// How many units from the first each went without, and the unit.
    waiting: BTreeSet<(usize, usize)>,
}

impl Leftovers {
    pub fn note(&mut self, unit: usize) {
        self.first = Some(self.first.map_or(unit, |first| first.min(unit)));
    }

    pub fn are_known(&self) -> bool {
        self.first.is_some()
    }

    pub fn hold(&mut self, unit: usize, went_without: usize) {
        self.waiting.insert((went_without, unit));
    }

    /// A unit that need wait no longer, and whether its verdict stands.
    pub fn release(&mut self, units: &[Runnable]) -> Option<(usize, bool)> {
        let end = self.first.unwrap_or(units.len());
        self.clean = self.clean.min(end);
        self.clean +=
            units[self.clean..end].iter().take_while(|it| !it.progress.is_waiting()).count();
        if self.waiting.first()?.0 <= self.clean {
            self.waiting.pop_first().map(|(_, unit)| (unit, true))
        } else if self.waiting.last()?.0 > end {
            self.waiting.pop_last().map(|(_, unit)| (unit, false))
        } else {
            None
        }
    }
}
