//! What was seen of a child process: facts only, and never anything that it printed.

use serde::Deserialize;

use super::{Expectation, Listing};

/// One line of JSON from the worker.
#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Report {
    Listed(Listing),
    /// The worker is ready, and what happens next is the package's doing.
    Started,
    /// The unit, or the attaching of the package, is over, and the worker lives on.
    Ended(Box<Account>),
    /// R is shutting down in the middle of a unit.
    Exiting(Box<Account>),
    /// The template has finished its start.
    Pong,
    /// The template has made a child, whose warden has this process id.
    Forked {
        warden: u32,
    },
    /// The worker's own code failed.
    Trouble {
        message: String,
    },
}

/// The worker's account of one unit.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Account {
    /// The error that reached the top level.
    pub error: Option<SeenError>,
    pub warnings: u32,
    /// Guards whose condition was seen to be true, and those where it was false.
    pub true_guards: Vec<u32>,
    pub false_guards: Vec<u32>,
    /// Packages that were looked for and not found: in the unit, and in its latest expression.
    pub not_found: Vec<String>,
    pub just_not_found: Vec<String>,
    /// The same, while the package was being attached.
    pub not_found_at_load: Vec<String>,
    /// R is exiting from a call of `quit()` that is the unit's last step.
    pub final_quit: bool,
    /// An error of the last expression that no handler saw. It may have been caught.
    pub last_error: Option<SeenError>,
    /// An error after which the unit's own `options(error)` made R go on.
    pub handled_error: Option<SeenError>,
    /// That option was still set at the end.
    pub handler_left_on: bool,
    pub package_attached: bool,
    /// Packages that the process has loaded or looked for since its last account.
    pub used: Vec<String>,
    /// What test frameworks recorded. `None` if none ran.
    pub cases: Option<Vec<SeenCase>>,
    /// The answer to a comparison with saved output.
    pub output_differs: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct SeenCase {
    pub name: String,
    pub line: Option<u32>,
    pub elapsed: Option<f64>,
    pub passed: u32,
    pub problems: Vec<Problem>,
    pub not_found: Vec<String>,
    #[serde(flatten)]
    pub expectation: Option<Expectation>,
}

/// A result of a test that is not a passed assertion.
#[derive(Debug, Clone, Deserialize)]
pub struct Problem {
    pub kind: ProblemKind,
    #[serde(flatten)]
    pub error: SeenError,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    Failure,
    Error,
    Skip,
    /// Nothing was compared: an empty test, or a snapshot that was only created.
    Unchecked,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct SeenError {
    pub message: String,
    pub call: Option<String>,
    pub classes: Vec<String>,
    /// The name of the function in `call`.
    pub raised_by: Option<String>,
    /// The last warning of the same expression. R gives the cause of a failed connection there.
    pub warning: Option<String>,
    /// Packages that the condition object gives as missing, or whose absence the `if` around
    /// the `stop()` tested.
    pub lacks: Vec<String>,
    /// R could not find a function or an object that the unit names.
    pub unbound_name: bool,
    /// What a vignette needed that is not installed with its code.
    pub missing_input: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    /// The worker said that the unit is over.
    Reported,
    Exited(i32),
    Signalled(i32),
    /// valpack ended the process, because the named limit ran out.
    TimedOut(String),
    /// valpack lost track of the process, or could not start it.
    Trouble(String),
}

#[derive(Debug, Clone)]
pub struct Observation {
    /// Whether the worker got as far as handing control to the package.
    pub started: bool,
    pub ending: Ending,
    pub account: Account,
}
