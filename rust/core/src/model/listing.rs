//! The units of one batch, as a worker found them by reading the package.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::UnitId;
use super::observation::required;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    /// In the order in which they are to run.
    pub units: Vec<Unit>,
    /// Packages that are declared in Suggests or Enhances and are not installed.
    pub absent_suggests: Vec<String>,
    /// Those that the process has loaded by now.
    pub namespaces: Vec<String>,
    #[serde(deserialize_with = "required")]
    pub origin: Option<Origin>,
    /// The number of help topics past `max_topics`.
    pub left_out: u32,
    /// Empty for a package that cannot be watched.
    pub exports: Vec<String>,
    /// How many other packages are loaded with this one. The engine fills it in.
    #[serde(skip)]
    pub imports: usize,
}

/// Where tests, or the files of vignettes, were taken from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Installed,
    Source,
    /// The user's folder of expectations.
    Expectations,
    /// valpack's own.
    Reference,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Unit {
    pub name: UnitId,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "content", rename_all = "snake_case", deny_unknown_fields)]
pub enum Content {
    Code(Code),
    /// There is nothing to run, and `note` says why.
    Empty {
        note: String,
    },
    /// There is only code that its author excluded from checks.
    Withheld {
        note: String,
    },
    /// No test suite is installed or supplied.
    NoSuite {
        note: String,
    },
    /// Its test framework is not installed.
    NoFramework {
        framework: String,
        note: String,
    },
    /// The package's own code failed while it produced this unit.
    Broken {
        note: String,
    },
    /// That code was killed from outside.
    Killed {
        note: String,
    },
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Code {
    /// Neighbours in one group share a process. A unit in no group gets its own.
    #[serde(deserialize_with = "required")]
    pub group: Option<String>,
    /// Bytes of code: a guess at the running time, for ordering only.
    pub size: u64,
    /// Some statement outside every guard does more than set the scene. This counts only where the
    /// package cannot be watched.
    pub has_unguarded_code: bool,
    pub guards: Vec<Guard>,
    /// What holds code that is excluded from checks, such as `\dontrun`.
    #[serde(deserialize_with = "required")]
    pub withheld: Option<String>,
    /// It attaches the package itself, perhaps after setting something up. So we must not.
    pub attaches_itself: bool,
    /// It is a framework's file, and the code at the top level is that of its driver.
    pub driven: bool,
    /// It is a test script, and all its statements are definitions.
    pub only_defines: bool,
    /// The file that R CMD check writes its output to, if there is saved output to compare with.
    #[serde(deserialize_with = "required")]
    pub output_file: Option<String>,
    /// That output, in the scratch folder.
    #[serde(deserialize_with = "required")]
    pub saved_output: Option<PathBuf>,
}

/// An `if` statement whose outcome the worker watches.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    pub id: u32,
    pub condition: String,
    /// The packages that the condition asks for by name.
    pub packages: Vec<String>,
    /// Whether part of the unit stays unrun when the condition is so.
    pub misses_when_true: bool,
    pub misses_when_false: bool,
}

impl Listing {
    /// Test files have their rows in the order of their names, whichever of them starts first.
    pub fn names_of_rows(&self) -> Vec<UnitId> {
        let mut names = Vec::from_iter(self.units.iter().map(|unit| unit.name.clone()));
        if self.has_driver() {
            names.sort_by(|one, other| one.as_str().cmp(other.as_str()));
        }
        names
    }

    pub fn has_driver(&self) -> bool {
        self.units.iter().filter_map(Unit::code).any(|code| code.driven)
    }
}

impl Unit {
    pub fn code(&self) -> Option<&Code> {
        match &self.content {
            Content::Code(code) => Some(code),
            _ => None,
        }
    }
}
