//! Tells whether a child is asleep, so that its core can be lent to another.
//!
//! It reads Linux's `/proc`. Elsewhere no child ever seems to sleep.

use std::fs;
use std::time::{Duration, Instant};

/// Ten of the kernel's clock ticks: long enough to tell waiting from working.
const WINDOW: Duration = Duration::from_millis(100);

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
    let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).ok()?;
    let below = children.split_whitespace().map(|child| tree_ticks(child.parse().ok()?));
    own.map(|ticks| ticks.parse().ok()).chain(below).sum()
}
