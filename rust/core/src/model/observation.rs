//! What was seen of a child process: facts only, and never anything that it printed.
//!
//! A report must have all its fields and no others. With defaults, a slip in the worker, such as a
//! misspelt `error`, would make a pass.

use serde::{Deserialize, Deserializer};

use super::{Expectation, Listing, SeenReach};

/// One line of JSON from the worker.
#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case", deny_unknown_fields)]
pub enum Report {
    Listed(Listing),
    /// The worker is ready, and what happens next is the package's doing.
    #[serde(deserialize_with = "no_fields")]
    Started,
    /// What the files were read for since the last such report. The worker waits for a ping.
    Read {
        motive: Motive,
    },
    /// The unit, or the attaching of the package, is over, and the worker lives on.
    Ended(Box<Account>),
    /// R is shutting down in the middle of a unit.
    Exiting(Box<Account>),
    Loaded(Loading),
    /// The template has finished its start.
    #[serde(deserialize_with = "no_fields")]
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

/// What came of loading a package's namespace.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loading {
    #[serde(deserialize_with = "required")]
    pub error: Option<String>,
    /// What its compiled code needs and the system lacks. `None` without any, or if nobody can tell.
    #[serde(deserialize_with = "required")]
    pub unresolved: Option<Vec<String>>,
}

/// Why a file was read. The best evidence of use comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Motive {
    Work,
    /// To find out whether other code was to run.
    Asking,
    /// To load or attach the package, which is no use of it.
    Loading,
}

/// The worker's account of one unit.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Account {
    /// The error that reached the top level.
    #[serde(deserialize_with = "required")]
    pub error: Option<SeenError>,
    pub warnings: u32,
    /// Guards whose condition was seen to be true, and those where it was false.
    pub true_guards: Vec<u32>,
    pub false_guards: Vec<u32>,
    pub unwatched_guards: Vec<UnwatchedGuard>,
    /// For a vignette whose engine shows them.
    #[serde(deserialize_with = "required")]
    pub chunks: Option<Chunks>,
    /// `None` if the package was not watched.
    #[serde(deserialize_with = "required")]
    pub reach: Option<SeenReach>,
    /// Only for base: the calls in the code that ran.
    #[serde(deserialize_with = "required")]
    pub calls: Option<SeenReach>,
    /// It has changed a setting of its process that stays so for the next unit.
    pub has_leftovers: bool,
    /// Packages that were looked for and not found: in the unit, and in its latest expression.
    pub not_found: Vec<String>,
    pub just_not_found: Vec<String>,
    /// The same, while the package was being attached.
    pub not_found_at_load: Vec<String>,
    /// R is exiting from a call of `quit()` that is the unit's last step.
    pub final_quit: bool,
    /// An error of the last expression that no handler saw. It may have been caught.
    #[serde(deserialize_with = "required")]
    pub last_error: Option<SeenError>,
    /// An error after which the unit's own `options(error)` made R go on.
    #[serde(deserialize_with = "required")]
    pub handled_error: Option<SeenError>,
    /// That option was still set at the end.
    pub handler_left_on: bool,
    pub package_attached: bool,
    /// Packages that the process has loaded or looked for since its last account.
    pub used: Vec<String>,
    /// What test frameworks recorded. `None` if none ran.
    #[serde(deserialize_with = "required")]
    pub cases: Option<Vec<SeenCase>>,
}

impl Account {
    /// As the framework sees it, and so whether or not an absent package excuses it.
    pub fn has_failed_test(&self) -> bool {
        let mut problems = self.cases.iter().flatten().flat_map(|case| &case.problems);
        problems.any(|it| matches!(it.kind, ProblemKind::Failure | ProblemKind::Error))
    }
}

/// A condition that kept code from running, and had no mark: a chunk's `eval`, or one that is sure
/// to have this outcome.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnwatchedGuard {
    pub condition: String,
    pub outcome: bool,
    /// The packages that it asks for by name.
    pub packages: Vec<String>,
}

/// Counts of R code in a vignette.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chunks {
    pub ran: u32,
    /// With `eval = FALSE` written out.
    pub withheld: u32,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeenCase {
    pub name: String,
    #[serde(deserialize_with = "required")]
    pub line: Option<u32>,
    #[serde(deserialize_with = "required")]
    pub elapsed: Option<f64>,
    pub passed: u32,
    pub problems: Vec<Problem>,
    pub not_found: Vec<String>,
    #[serde(deserialize_with = "required")]
    pub expectation: Option<Expectation>,
}

/// A result of a test that is not a passed assertion.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "ReportedProblem")]
pub struct Problem {
    pub kind: ProblemKind,
    pub error: SeenError,
}

/// Frameworks tell less of an error than R's top level does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReportedProblem {
    kind: ProblemKind,
    message: String,
    lacks: Vec<String>,
}

impl From<ReportedProblem> for Problem {
    fn from(ReportedProblem { kind, message, lacks }: ReportedProblem) -> Self {
        Self { kind, error: SeenError { message, lacks, ..SeenError::default() } }
    }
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
#[serde(deny_unknown_fields)]
pub struct SeenError {
    pub message: String,
    #[serde(deserialize_with = "required")]
    pub call: Option<String>,
    pub classes: Vec<String>,
    /// The name of the function in `call`.
    #[serde(deserialize_with = "required")]
    pub raised_by: Option<String>,
    /// The last warning of the same expression. R gives the cause of a failed connection there.
    #[serde(deserialize_with = "required")]
    pub warning: Option<String>,
    /// Packages that the condition object gives as missing, or whose absence the `if` around
    /// the `stop()` tested.
    pub lacks: Vec<String>,
    /// What a vignette needed that is not installed with its code.
    #[serde(deserialize_with = "required")]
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
    /// One of the package's own files that the unit read.
    pub file_read: Option<(Motive, String)>,
}

/// A field that may be `null`, but not absent.
pub(super) fn required<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    Option::deserialize(field)
}

/// serde would let a variant without fields have any.
fn no_fields<'de, D: Deserializer<'de>>(fields: D) -> Result<(), D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Nothing {}

    Nothing::deserialize(fields).map(drop)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Report;

    /// One of each kind, with every part filled in.
    fn reports() -> Vec<Value> {
        let error = json!({
            "message": "m", "call": "f()", "classes": ["error"], "raised_by": "f", "warning": null,
            "lacks": [], "missing_input": null
        });
        let case = json!({
            "name": "n", "line": 1, "elapsed": null, "passed": 0, "not_found": [],
            "problems": [{"kind": "skip", "message": "m", "lacks": []}],
            "expectation": {"label": "l", "description": null, "expected": "1", "observed": "2"}
        });
        let account = |event| {
            json!({
                "event": event, "error": error, "warnings": 0, "true_guards": [],
                "false_guards": [], "not_found": [], "just_not_found": [], "not_found_at_load": [],
                "final_quit": false, "last_error": null, "handled_error": null,
                "handler_left_on": false, "package_attached": true, "used": [], "cases": [case],
                "has_leftovers": false, "chunks": {"ran": 1, "withheld": 0},
                "unwatched_guards": [{"condition": "a", "outcome": false, "packages": []}],
                "reach": {"names": ["f"], "hits": [[0, 1, true, false]]}, "calls": null
            })
        };
        let guard = json!({
            "id": 1, "condition": "a", "packages": [], "misses_when_true": false,
            "misses_when_false": true
        });
        let code = json!({
            "name": "a", "content": "code", "group": null, "size": 1, "has_unguarded_code": true,
            "guards": [guard], "withheld": null, "attaches_itself": false,
            "driven": false, "only_defines": false, "output_file": null,
            "saved_output": null
        });
        let units = json!([code, {"name": "b", "content": "empty", "note": "n"}]);
        vec![
            json!({
                "event": "listed", "units": units, "absent_suggests": [], "origin": null,
                "left_out": 0, "exports": [], "namespaces": []
            }),
            json!({"event": "started"}),
            json!({"event": "read", "motive": "loading"}),
            account("ended"),
            account("exiting"),
            json!({"event": "loaded", "error": null, "unresolved": []}),
            json!({"event": "pong"}),
            json!({"event": "forked", "warden": 1}),
            json!({"event": "trouble", "message": "m"}),
        ]
    }

    /// Every way to take one field out of a value or to add one, at any depth.
    fn slips(value: &Value) -> Vec<Value> {
        let mut found = Vec::new();
        let mut edit = |change: &dyn Fn(&mut Value)| {
            let mut copy = value.clone();
            change(&mut copy);
            found.push(copy);
        };
        if let Value::Object(fields) = value {
            edit(&|copy| copy["stray"] = json!(1));
            for (name, field) in fields {
                edit(&|copy| drop(copy.as_object_mut().unwrap().remove(name)));
                slips(field).iter().for_each(|slip| edit(&|copy| copy[name] = slip.clone()));
            }
        }
        for (at, item) in value.as_array().into_iter().flatten().enumerate() {
            slips(item).iter().for_each(|slip| edit(&|copy| copy[at] = slip.clone()));
        }
        found
    }

    #[test]
    fn no_field_of_a_report_may_be_missing_or_unknown() {
        let read = |report: &Value| serde_json::from_str::<Report>(&report.to_string());
        for report in reports() {
            read(&report).unwrap();
            slips(&report).iter().for_each(|slip| assert!(read(slip).is_err(), "{slip}"));
        }
    }
}
