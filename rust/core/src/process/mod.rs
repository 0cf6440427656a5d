//! Child processes: starting them, and the protocol with the worker inside.

mod child;
mod confinement;
mod environment;
mod exchange;
mod launch;
mod output;
mod procfs;
mod results;
mod secrets;
mod template;
mod turn;

pub use child::{Child, Home, Purpose};
pub use confinement::{Enclosure, best_protection};
pub use environment::choose_variables;
pub use exchange::{Answer, Flow, Stop, TICK, ask, exceeded};
pub use launch::{Conditions, Launch};
pub use output::Log;
pub use results::collect_results;
pub use secrets::{Secrets, mask_secrets};
pub use template::Template;
pub use turn::Turn;
