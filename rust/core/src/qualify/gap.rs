//! Evidence that was asked for and is missing, or that needs a person's look.
//!
//! A new kind of gap is a variant here and a rule in `survey`. Every interface then shows it.

use serde::{Deserialize, Serialize};

use super::remedy::{Noun, Remedy, Step};
use super::wording::{counted, listed};
use crate::model::{Kind, Reason, Verdict};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Gap {
    Unfinished,
    Changed {
        names: Vec<String>,
    },
    NotJudged {
        kind: Kind,
        verdict: Verdict,
        remedy: Remedy,
    },
    NothingExecuted {
        steps: Vec<Step>,
    },
    /// `supplied` is the version of a source that did not fit.
    NoTests {
        supplied: Option<String>,
    },
    AllSkipped {
        steps: Vec<Step>,
    },
    AbsentPackages {
        absent: Vec<String>,
        stopped: usize,
        of: usize,
        noun: Noun,
        steps: Vec<Step>,
    },
    TopicsLeftOut {
        kept: u32,
    },
    NoExpectations,
    StrayFolder {
        nearest: Option<String>,
    },
    UncheckedExpectations {
        message: String,
        steps: Vec<Step>,
    },
    BadOutcome {
        observed: String,
    },
    OutputDiffers {
        kind: Kind,
        message: String,
    },
    ResultsChanged {
        kind: Kind,
        message: String,
    },
    UncheckedInstallation {
        message: String,
    },
    /// For a requirement.
    NoEvidence {
        message: String,
    },
    /// `least` is the share that the plan asks for.
    TooLittleRan {
        executed: usize,
        of: usize,
        least: f64,
        steps: Vec<Step>,
    },
}

impl Gap {
    /// Deviation logs know the kind of gap by this, so it must stay as it is.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unfinished => "unfinished run",
            Self::Changed { .. } => "changed library",
            Self::NotJudged { verdict, .. } => match verdict.reason {
                Reason::Timeout => "timeout",
                Reason::NotReached => "not reached",
                Reason::Quit => "quit",
                Reason::Killed => "killed",
                Reason::Inconsistent => "inconsistent",
                Reason::Confined => "confined",
                _ => "not judged",
            },
            Self::NothingExecuted { .. } => "nothing executed",
            Self::NoTests { .. } => "no tests",
            Self::AllSkipped { .. } => "all skipped",
            Self::AbsentPackages { .. } => "absent packages",
            Self::TopicsLeftOut { .. } => "topics left out",
            Self::NoExpectations => "no expectations",
            Self::StrayFolder { .. } => "stray folder",
            Self::UncheckedExpectations { .. } => "unchecked expectations",
            Self::BadOutcome { .. } => "bad outcome",
            Self::OutputDiffers { .. } => "output differs",
            Self::ResultsChanged { .. } => "results changed",
            Self::UncheckedInstallation { .. } => "unchecked installation",
            Self::NoEvidence { .. } => "no evidence",
            Self::TooLittleRan { .. } => "too little ran",
        }
    }

    pub fn detail(&self) -> String {
        match self {
            Self::Unfinished => "The run did not finish.".into(),
            Self::Changed { names } => format!("{} changed during the run.", listed(names)),
            Self::NotJudged { verdict, .. } => verdict.message.clone(),
            Self::NothingExecuted { .. } => "No code of this package ran.".into(),
            Self::NoTests { supplied: None } => "None are installed or supplied.".into(),
            Self::NoTests { supplied: Some(version) } => {
                format!("None are installed, and the source is of version {version}.")
            }
            Self::AllSkipped { .. } => "No unit of this type was executed.".into(),
            Self::AbsentPackages { absent, stopped, of, noun, .. } => {
                let lack = if absent.is_empty() { "them".into() } else { listed(absent) };
                format!("The lack of {lack} stopped {stopped} of {}.", counted(*of, noun.as_str()))
            }
            Self::TopicsLeftOut { kept } => {
                format!("The run stopped after {}.", counted(*kept as usize, "help topic"))
            }
            Self::NoExpectations => "They were asked for, and no file holds any.".into(),
            Self::StrayFolder { .. } => {
                "No installed package has the name of this folder of expectations.".into()
            }
            Self::UncheckedExpectations { message, .. }
            | Self::OutputDiffers { message, .. }
            | Self::ResultsChanged { message, .. }
            | Self::UncheckedInstallation { message }
            | Self::NoEvidence { message } => message.clone(),
            Self::TooLittleRan { executed, of, least, .. } => format!(
                "{executed} of {} with code ran, and the plan asks for {}%.",
                counted(*of, "unit"),
                (least * 1e4).round() / 1e2
            ),
            Self::BadOutcome { observed } => format!("The outcome was {observed}"),
        }
    }

    pub fn steps(&self) -> Vec<Step> {
        match self {
            Self::Unfinished => Remedy::FinishRun.for_package(),
            Self::Changed { .. } => Remedy::RunAgain.for_package(),
            Self::NotJudged { kind, remedy, .. } => remedy.clone().for_one(Noun::Unit(*kind)),
            Self::NothingExecuted { steps }
            | Self::AllSkipped { steps }
            | Self::TooLittleRan { steps, .. }
                if steps.is_empty() =>
            {
                Remedy::FindOtherEvidence.for_package()
            }
            Self::UncheckedExpectations { steps, .. } if steps.is_empty() => {
                Remedy::CompleteExpectations.for_one(Noun::Unit(Kind::Expectations))
            }
            Self::NothingExecuted { steps }
            | Self::AllSkipped { steps }
            | Self::AbsentPackages { steps, .. }
            | Self::TooLittleRan { steps, .. }
            | Self::UncheckedExpectations { steps, .. } => steps.clone(),
            Self::NoTests { supplied: None } => Remedy::GiveSources.for_package(),
            Self::NoTests { .. } => Remedy::GiveInstalledVersion.for_package(),
            Self::TopicsLeftOut { .. } => Remedy::AllTopics.for_package(),
            Self::NoExpectations => Remedy::WriteExpectations.for_package(),
            Self::StrayFolder { nearest } => Remedy::RenameFolder(nearest.clone()).for_package(),
            Self::BadOutcome { .. } => {
                Remedy::MendBadOutcome.for_one(Noun::Case(Kind::Expectations))
            }
            Self::OutputDiffers { kind, .. } => Remedy::ReadDifference.for_one(Noun::Unit(*kind)),
            Self::ResultsChanged { kind, .. } => Remedy::ReviewChanges.for_one(Noun::Unit(*kind)),
            Self::UncheckedInstallation { .. } => Remedy::CheckAgain.for_package(),
            Self::NoEvidence { .. } => Remedy::WriteStarter.for_one(Noun::Requirement),
        }
    }

    /// Of these two, nobody can say what they hide.
    pub fn is_acceptable(&self) -> bool {
        !matches!(self, Self::Unfinished | Self::Changed { .. })
    }
}
