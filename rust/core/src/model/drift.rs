//! How the results of one batch differ from those in an earlier record.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Cell, ColumnType, UnitId};

/// A smaller relative change counts as none. It is that of R's `all.equal()`.
pub const TOLERANCE: f64 = 1.5e-8;

/// The cause of a change that follows from an expression which only one of the records has.
pub const EDITED: &str = "code that was edited";

/// In the place of a number of which only a sketch is left.
pub const NOT_KEPT: &str = "not kept";

/// The gravest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Numbers,
    Structure,
    Text,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub kind: ChangeKind,
    pub place: String,
    pub old: String,
    pub new: String,
    /// Relative, and only between two finite numbers.
    pub change: Option<f64>,
}

/// Why a difference says nothing of the package.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Excuse {
    /// A time or a duration, in an expression that read the clock.
    Clock,
    /// A folder, a temporary name, an address, the process, the user or the host.
    Circumstance,
    /// The code asked for the state of the machine, or used a variable that was made from that.
    Machine,
    /// The result was not the same when one of the runs repeated the unit.
    Random,
    /// Both numbers are as small as the rounding errors of their object.
    Rounding,
    /// One of the records did not keep this part.
    NotKept,
}

/// The gravest difference in the results of one expression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub expression: String,
    #[serde(flatten)]
    pub difference: Difference,
    /// Findings with the same cause are shown as one.
    pub cause: String,
    /// It used a variable that had changed before.
    pub follows: bool,
    /// The old and the new output around the first line that differs.
    pub output: Option<[String; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub expression: String,
    pub why: Excuse,
    #[serde(flatten)]
    pub difference: Difference,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnitDrift {
    pub unit: UnitId,
    /// In the order of the code.
    pub findings: Vec<Finding>,
    pub set_aside: Vec<SetAside>,
}

/// How much a comparison took in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub units: usize,
    /// Those of the units of which only the logs were compared.
    pub by_logs: usize,
    /// Units that have results in only one of the records.
    pub one_sided: usize,
    /// In the units that were compared.
    pub paired: usize,
    pub only_old: usize,
    pub only_new: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct BatchDrift {
    pub extent: Extent,
    /// What the batch used, and is not the same in both records.
    pub suspects: Vec<String>,
    /// Only those in which anything differs.
    pub units: Vec<UnitDrift>,
}

impl Difference {
    /// A number that became `NA` has changed more than any other.
    pub fn size(&self) -> f64 {
        self.change.unwrap_or(if self.kind == ChangeKind::Numbers { f64::INFINITY } else { 0.0 })
    }

    pub fn texts_mut(&mut self) -> [&mut String; 3] {
        [&mut self.place, &mut self.old, &mut self.new]
    }
}

impl UnitDrift {
    /// The findings that make it a gap.
    pub fn grave(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.difference.kind != ChangeKind::Text)
    }

    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts =
            Vec::from_iter(self.set_aside.iter_mut().flat_map(|it| it.difference.texts_mut()));
        for Finding { difference, cause, output, .. } in &mut self.findings {
            texts.extend(difference.texts_mut().into_iter().chain([cause]));
            texts.extend(output.iter_mut().flatten());
        }
        texts
    }
}

impl AddAssign for Extent {
    fn add_assign(&mut self, other: Self) {
        self.units += other.units;
        self.by_logs += other.by_logs;
        self.one_sided += other.one_sided;
        self.paired += other.paired;
        self.only_old += other.only_old;
        self.only_new += other.only_new;
    }
}

impl Cell for ChangeKind {
    const TYPE: ColumnType = ColumnType::Text;
}

impl Cell for Excuse {
    const TYPE: ColumnType = ColumnType::Text;
}

/// How a unit's output compares with what its package saved. The numbers count expressions.
#[derive(Debug, Default)]
pub struct SavedComparison {
    pub compared: usize,
    /// The saved output lacks their code.
    pub unsaved: usize,
    /// Those that differ.
    pub lines: Vec<String>,
}
