//! This machine's name and clock.

use std::time::{Duration, SystemTime};

pub fn name() -> String {
    nix::unistd::gethostname().unwrap_or_default().to_string_lossy().into_owned()
}

/// Seconds since 1970, to the millisecond.
pub fn now() -> f64 {
    seconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

pub fn seconds(duration: Duration) -> f64 {
    duration.as_millis() as f64 / 1000.0
}
