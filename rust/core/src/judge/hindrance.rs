//! A failure that valpack or a limit of the machine may have caused says nothing of the package.

use std::collections::BTreeSet;
use std::path::PathBuf;

use valpack_confine::{Access, Shortage};

use crate::model::{Account, Protection, Reason, Status, Verdict};

/// What stood in the way of an attempt.
#[derive(Debug, PartialEq)]
pub enum Hindrance {
    Refusal(PathBuf),
    /// Nothing watched the process, and its error is the one that a refusal gives.
    LikelyRefusal(String),
    Shortage(Shortage),
}

impl Hindrance {
    /// `refused` holds the paths that the lane could not write, in this attempt or before it.
    pub fn seen(accesses: &[Access], refused: &BTreeSet<PathBuf>) -> Option<Self> {
        let shortage = accesses.iter().find_map(|access| match access {
            Access::Lacked(shortage) => Some(Self::Shortage(*shortage)),
            _ => None,
        });
        let touched = accesses.iter().filter_map(Access::path).flat_map(|path| path.ancestors());
        let refusal = || touched.filter_map(|path| refused.get(path)).min().cloned();
        shortage.or_else(|| refusal().map(Self::Refusal))
    }

    /// Where the system lets nobody watch, the error is all there is to go by.
    pub fn inferred(protection: Protection, verdict: &Verdict, account: &Account) -> Option<Self> {
        let wording = match protection {
            Protection::Namespaces => "Read-only file system",
            Protection::Landlock => "Permission denied",
            Protection::None => return None,
        };
        let problems = account.cases.iter().flatten().flat_map(|case| &case.problems);
        let errors = problems.map(|it| &it.error).chain(&account.error).chain(&account.last_error);
        let mut texts = errors.flat_map(|error| &error.warning).chain([&verdict.message]);
        texts.find(|text| text.contains(wording)).cloned().map(Self::LikelyRefusal)
    }

    /// Takes the blame for a failure. Any other verdict stands.
    pub fn excuse(&self, verdict: &mut Verdict) {
        if verdict.status() != Status::Fail {
            return;
        }
        let (reason, cause) = match self {
            Self::Refusal(path) => {
                (Reason::Confined, format!("valpack refused a write to '{}'.", path.display()))
            }
            Self::LikelyRefusal(text) => {
                (Reason::Confined, format!("valpack seems to have refused a write: {text}."))
            }
            Self::Shortage(shortage) => {
                let cause = match shortage {
                    Shortage::Disk => "The scratch disk was full.",
                    Shortage::Memory => "The limit on memory (ulimit -v) was reached.",
                    Shortage::Processes => "The limit on processes (ulimit -u) was reached.",
                };
                (Reason::Internal, cause.into())
            }
        };
        *verdict = Verdict::new(reason, format!("{cause} {}", verdict.message));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_refusal_excuses_only_a_unit_that_goes_there() {
        let refused = BTreeSet::from(["/data/cache".into()]);
        let after = |path: &str| Hindrance::seen(&[Access::Read(path.into())], &refused);
        assert_eq!(after("/data/cache/a"), Some(Hindrance::Refusal("/data/cache".into())));
        assert_eq!(after("/data"), None);
        assert_eq!(after("/data/cache2"), None);
    }

    #[test]
    fn only_a_failure_is_excused() {
        use Reason::*;
        for (before, after) in
            [(Error, Confined), (Crash, Confined), (Guard, Guard), (Completed, Completed)]
        {
            let mut verdict = Verdict::new(before, "");
            Hindrance::Refusal("/a".into()).excuse(&mut verdict);
            assert_eq!(verdict.reason, after);
        }
    }
}
