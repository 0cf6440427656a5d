//! What the engine tells a worker to do. `inst/worker/channel.R` reads these.

use std::fmt::{self, Display};

use super::BatchId;

/// A `unit` is a place in its batch's listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    /// Find the batch's units.
    List(BatchId),
    /// Load the package with this place in the scratch folder's file `loads`.
    Load(usize),
    /// Answer once R has started. After a report of why files were read: go on.
    Ping,
    /// For the template: make a child.
    Fork,
    /// Get ready for the batch's units, which attach the package themselves.
    Prepare { batch: BatchId, is_watched: bool },
    /// The same, and attach the package.
    Attach { batch: BatchId, is_watched: bool },
    /// Run a unit of the batch that the worker is ready for.
    Run { unit: usize, attempt: u32 },
    /// End R, after the rest of a driver if one is running.
    Exit,
}

/// The line that the worker reads, without its newline.
impl Display for Command {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::List(batch) => write!(out, "list {batch}"),
            Self::Load(package) => write!(out, "load {package}"),
            Self::Ping => write!(out, "ping"),
            Self::Fork => write!(out, "fork"),
            Self::Prepare { batch, is_watched } => {
                write!(out, "prepare {batch} {}", u8::from(*is_watched))
            }
            Self::Attach { batch, is_watched } => {
                write!(out, "attach {batch} {}", u8::from(*is_watched))
            }
            Self::Run { unit, attempt } => write!(out, "run {unit} {attempt}"),
            Self::Exit => write!(out, "exit"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Command::*;

    #[test]
    fn each_is_a_verb_and_its_numbers() {
        let lines = [
            (List(1), "list 1"),
            (Load(3), "load 3"),
            (Ping, "ping"),
            (Fork, "fork"),
            (Prepare { batch: 2, is_watched: false }, "prepare 2 0"),
            (Attach { batch: 2, is_watched: true }, "attach 2 1"),
            (Run { unit: 1, attempt: 2 }, "run 1 2"),
            (Exit, "exit"),
        ];
        lines.iter().for_each(|(command, line)| assert_eq!(command.to_string(), *line));
    }
}
