//! What a unit used of its package.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// As the worker reports it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeenReach {
    pub names: Vec<String>,
    pub hits: Vec<Hit>,
}

/// It travels as an array, since a file of tests can have millions.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Hit {
    /// A place in `names`.
    pub name: u32,
    /// Counts the unit's cases from 1. 0 is the code outside them.
    pub case: u32,
    /// The unit's own code made the call, and not a package's.
    pub is_direct: bool,
    /// It happened only in finding out whether other code was to run.
    pub is_asking: bool,
}

/// As the journal keeps it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    pub names: Vec<String>,
    pub parts: Vec<ReachOfCase>,
}

/// A name is in `direct` if any of its uses was. Both hold places in `names`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReachOfCase {
    /// As in [`Hit`].
    pub case: u32,
    pub direct: Vec<u32>,
    pub indirect: Vec<u32>,
}

impl Reach {
    /// `file` is one of the package's files that the unit read. It is kept if there is nothing else.
    pub fn of(seen: &SeenReach, file: Option<&str>) -> Self {
        let mut uses = BTreeMap::<_, bool>::new();
        for hit in &seen.hits {
            *uses.entry((hit.case, hit.name)).or_default() |= hit.is_direct;
        }
        let mut names = seen.names.clone();
        if let Some(file) = file.filter(|_| seen.hits.iter().all(|hit| hit.is_asking)) {
            uses.insert((0, names.len() as u32), true);
            names.push(file.into());
        }
        let mut parts: Vec<ReachOfCase> = Vec::new();
        for ((case, name), is_direct) in uses {
            let part = match parts.last_mut().filter(|last| last.case == case) {
                Some(last) => last,
                None => parts.push_mut(ReachOfCase { case, ..ReachOfCase::default() }),
            };
            if is_direct { &mut part.direct } else { &mut part.indirect }.push(name);
        }
        Self { names, parts }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether it points only at names and cases that are there.
    pub fn fits(&self, cases: usize) -> bool {
        self.parts.iter().all(|part| {
            part.case as usize <= cases && part.uses().all(|(name, _)| name < self.names.len())
        })
    }
}

impl ReachOfCase {
    /// Each place in `names`, and whether its use was direct.
    pub fn uses(&self) -> impl Iterator<Item = (usize, bool)> {
        let direct = self.direct.iter().map(|&name| (name as usize, true));
        direct.chain(self.indirect.iter().map(|&name| (name as usize, false)))
    }
}
