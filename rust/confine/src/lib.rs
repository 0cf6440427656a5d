//! Keeps a child's writes from the disk, and watches what it reads.
//!
//! This guards against careless code. Code that sets out to escape can.
//!
//! - The engine writes a [`Setup`] into the child's home.
//! - A *holder* process builds the namespaces that the children of one lane share: [`hold`].
//! - The child joins them before it runs any package: [`enter`].
//! - Its warden looks at each system call that names a file or an address, and sends the engine a
//!   [`Notice`]: [`Watcher`].

mod disk;
mod notice;
mod setup;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
mod system;

pub use disk::{allows_programs, is_disk_full};
pub use notice::{Access, End, Notice, Shortage};
pub use setup::{Bounds, Setup, without_dots};
pub use system::{Watcher, enter, has_landlock, hold, mount_points};
