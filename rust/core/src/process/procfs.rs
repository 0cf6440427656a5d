//! What Linux's `/proc` tells of a child. Elsewhere no child seems to sleep or to load a library.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Ten of the kernel's clock ticks: long enough to tell waiting from working.
const WINDOW: Duration = Duration::from_millis(100);

/// Tells whether a child is asleep, so that its core can be lent to another.
pub struct Activity {
    pid: u32,
    sampled: Instant,
    ticks: Option<u64>,
}

impl Activity {
    pub fn of(pid: u32) -> Self {
        Self { pid, sampled: Instant::now(), ticks: None }
    }

    /// Whether the process and its descendants used no processor since the last sample. `None`
    /// if it is too early for another.
    pub fn was_asleep(&mut self) -> Option<bool> {
        if self.sampled.elapsed() < WINDOW {
            return None;
        }
        let before = std::mem::replace(&mut self.ticks, tree_ticks(self.pid));
        self.sampled = Instant::now();
        Some(before.is_some() && before == self.ticks)
    }
}

fn tree_ticks(pid: u32) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // After the name: utime, stime, cutime and cstime are fields 14 to 17 of proc(5).
    let own = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(4);
    let below = children(pid)?.into_iter().map(tree_ticks);
    own.map(|ticks| ticks.parse().ok()).chain(below).sum()
}

fn children(pid: u32) -> Option<Vec<u32>> {
    let list = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).ok()?;
    list.split_whitespace().map(|child| child.parse().ok()).collect()
}

/// The files that the children of `pid` have mapped as code.
pub fn libraries_of_children(pid: u32) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for child in children(pid).unwrap_or_default() {
        let maps = fs::read(format!("/proc/{child}/maps")).unwrap_or_default();
        let maps = String::from_utf8_lossy(&maps);
        let code = maps.lines().filter(|line| line.contains(" r-xp "));
        files.extend(code.filter_map(|line| Some(PathBuf::from(&line[line.find('/')?..]))));
    }
    files
}
