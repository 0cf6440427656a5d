//! What a user can do about a deviation or a skip, as one sentence for all that it would mend.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::wording::{counted, listed};
use crate::model::Kind;

/// With more packages than this, a sentence only counts them.
const PACKAGES_NAMED: usize = 3;

/// In the order in which they are shown.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Remedy {
    FinishRun,
    RunAgain,
    MendInstallation,
    CheckAgain,
    MendFailure,
    MeetRequirement,
    WriteStarter,
    Connect,
    MendLoading,
    GiveSources,
    GiveInstalledVersion,
    AllTopics,
    MoreTime,
    Resume,
    FreeMemory,
    AllowWriting,
    ReadLog,
    RenameFolder(Option<String>),
    WriteExpectations,
    CompleteExpectations,
    MendBadOutcome,
    ReadDifference,
    ReviewChanges,
    CloseOtherGaps,
    FindOtherEvidence,
    /// A journal of format 1 does not say which.
    Install(Vec<String>),
    NotCran,
    Donttest,
}

/// What a sentence counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Noun {
    Case(Kind),
    Unit(Kind),
    Failure,
    Requirement,
}

impl Noun {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Case(Kind::Expectations | Kind::Reference) => "expectation",
            Self::Case(_) => "test",
            Self::Unit(Kind::Examples) => "example",
            Self::Unit(Kind::Tests) => "test file",
            Self::Unit(Kind::Vignettes) => "vignette",
            Self::Unit(Kind::Expectations) => "expectation file",
            Self::Unit(Kind::Reference) => "reference file",
            Self::Failure => "failure",
            Self::Requirement => "requirement",
        }
    }
}

/// A remedy, and how much of one package it would mend.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub remedy: Remedy,
    /// `None` for the package as a whole.
    pub amount: Option<(Noun, usize)>,
}

impl Remedy {
    pub fn for_package(self) -> Vec<Step> {
        vec![Step { remedy: self, amount: None }]
    }

    pub fn for_one(self, noun: Noun) -> Vec<Step> {
        vec![Step { remedy: self, amount: Some((noun, 1)) }]
    }

    fn sentence(&self, scope: &Scope) -> String {
        let packages = scope.packages();
        let (these, more) = (scope.amounts(""), scope.amounts("more "));
        let requirements = counted(scope.amounts.values().sum(), "requirement");
        match self {
            Self::FinishRun => "Finish the run with `oq_resume()`.".into(),
            Self::RunAgain => "Run again, while nothing installs or writes packages.".into(),
            Self::MendFailure => format!("Find the cause of {these} with `oq_log()`, and fix it."),
            Self::MendInstallation => {
                format!("Install {packages} as the plan says, or repair that.")
            }
            Self::CheckAgain => format!("Remove what kept {packages} from loading, and run again."),
            Self::MeetRequirement => format!("Fix the units that fail {requirements}."),
            Self::WriteStarter => format!(
                "Write expectations for {requirements}: `oq_starter(oq, \"expectations\")` starts the files."
            ),
            Self::Connect => format!("Let the run reach the network, to fix {these}."),
            Self::MendLoading => format!("Repair the installation, to run {more}."),
            Self::GiveSources => format!("Give `sources` for the tests of {packages}."),
            Self::GiveInstalledVersion => {
                format!("Give `sources` of the installed version for the tests of {packages}.")
            }
            Self::AllTopics => format!("Leave out `max_topics` to run all topics of {packages}."),
            Self::MoreTime => format!("Raise `timeout` or `unit_timeout` to finish {these}."),
            Self::Resume => format!("Use `oq_resume()` to run {more}."),
            Self::FreeMemory => format!("Free memory, and use `oq_resume()` to run {more}."),
            Self::AllowWriting => format!("Name the refused folder in `writable` to run {more}."),
            Self::ReadLog => format!("Read why {these} could not be judged, with `oq_log()`."),
            Self::RenameFolder(Some(nearest)) => {
                format!("Rename the folder of expectations {packages} to {nearest}.")
            }
            Self::RenameFolder(None) => {
                format!("Install {packages}, or name each folder of expectations for its package.")
            }
            Self::WriteExpectations => {
                "Put .R files of `E()` calls into `expectations`, in a folder for each package."
                    .into()
            }
            Self::CompleteExpectations => format!("Make every `E()` count in {these}."),
            Self::MendBadOutcome => format!("Review the outcome that is labelled bad in {these}."),
            Self::ReadDifference => {
                format!("Review the difference from saved output in {these}, with `oq_log()`.")
            }
            Self::ReviewChanges => format!("Review the changes from the baseline in {these}."),
            Self::CloseOtherGaps => {
                format!("Close the other gaps of {packages}, so that code runs.")
            }
            Self::FindOtherEvidence => {
                format!("Get other evidence for {packages}, such as `expectations` of your own.")
            }
            Self::Install(absent) if absent.is_empty() => {
                format!("Install the packages that the skips name, to run {more}.")
            }
            Self::Install(absent) => format!("Install {} to run {more}.", listed(absent)),
            Self::NotCran => format!("Set `not_cran = TRUE` to run {more}."),
            Self::Donttest => format!("Set `donttest = TRUE` to run more code in {these}."),
        }
    }
}

#[derive(Default)]
struct Scope<'a> {
    packages: BTreeSet<&'a str>,
    amounts: BTreeMap<Noun, usize>,
}

impl Scope<'_> {
    fn packages(&self) -> String {
        match self.packages.len() {
            ..=PACKAGES_NAMED => listed(&Vec::from_iter(self.packages.iter().copied())),
            many => counted(many, "package"),
        }
    }

    /// "717 more tests and 2 more examples of admiral".
    fn amounts(&self, adjective: &str) -> String {
        let amount =
            |(noun, &count): (&Noun, _)| counted(count, &format!("{adjective}{}", noun.as_str()));
        let amounts = Vec::from_iter(self.amounts.iter().map(amount));
        format!("{} of {}", listed(&amounts), self.packages())
    }
}

/// The steps of any number of packages, grouped by their remedy.
#[derive(Default)]
pub struct Advice<'a>(BTreeMap<Remedy, Scope<'a>>);

impl<'a> Advice<'a> {
    pub fn add(&mut self, package: &'a str, steps: impl IntoIterator<Item = Step>) {
        for Step { remedy, amount } in steps {
            let scope = self.0.entry(remedy).or_default();
            scope.packages.insert(package);
            if let Some((noun, count)) = amount {
                *scope.amounts.entry(noun).or_default() += count;
            }
        }
    }

    pub fn has(&self, remedy: &Remedy) -> bool {
        self.0.contains_key(remedy)
    }

    /// What to install comes last, since it can be a long list, with the greatest gain first.
    pub fn sentences(&self) -> Vec<String> {
        let mut groups = Vec::from_iter(&self.0);
        groups.sort_by_key(|(remedy, scope)| {
            let gain = Reverse(scope.amounts.values().sum::<usize>());
            matches!(remedy, Remedy::Install(_)).then_some(gain)
        });
        groups.into_iter().map(|(remedy, scope)| remedy.sentence(scope)).collect()
    }
}
