//! Namespaces, Landlock and seccomp.

mod calls;
mod enter;
mod filter;
mod mounts;
mod process;
mod refusal;
mod shortage;
mod watcher;

pub use enter::{enter, has_landlock};
pub use mounts::{hold, mount_points};
pub use watcher::Watcher;

/// A lane has this to itself in namespaces. Otherwise it is shared, since it is not on a disk.
const SHARED_MEMORY: &str = "/dev/shm";
