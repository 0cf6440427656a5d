//! Child processes: starting them, and the protocol with the worker inside.

mod child;
mod exchange;
mod output;
mod procfs;
mod template;

pub use child::{Child, Home, Launch, Purpose};
pub use exchange::{Answer, Flow, Stop, TICK, ask, exceeded};
pub use output::Log;
pub use template::Template;
