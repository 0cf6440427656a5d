//! Where a record falls short of its plan: in the installation, and in the requirements.

use super::conclusion::Outcome;
use super::deviation::{Deviation, Place, Problem};
use super::gap::Gap;
use super::remedy::Remedy;
use super::requirements::{Fulfilment, Matrix};
use super::wording::{agreeing, counted};
use crate::model::{Check, Record, Status};

/// Stands for the package in the place of a requirement.
const PLAN: &str = "(plan)";

pub fn deviations(record: &Record, matrix: &Matrix) -> Vec<Deviation> {
    let of_check = |check: &Check| {
        let (message, requested) = (check.sentence(), record.request.find_package(&check.package));
        let problem = match check.status {
            Status::Pass | Status::Skip => return None,
            Status::Fail => Problem::Breach { message, remedy: Remedy::MendInstallation },
            Status::Harness => Problem::Gap(Gap::UncheckedInstallation { message }),
        };
        let place = Place {
            package: check.package.clone(),
            version: requested
                .map(|at| record.request.packages[at].version.clone())
                .unwrap_or_default(),
            r#type: None,
            unit: "(installation)".into(),
            case: check.check.clone(),
        };
        Some(Deviation { place, problem })
    };
    let of_requirements = matrix.rows.iter().filter_map(|row| {
        let message = row.message.clone();
        let problem = match row.outcome {
            Fulfilment::Met => return None,
            Fulfilment::Failed => Problem::Breach { message, remedy: Remedy::MeetRequirement },
            Fulfilment::NoEvidence => Problem::Gap(Gap::NoEvidence { message }),
        };
        let place = Place { package: PLAN.into(), unit: row.id.into(), ..Place::default() };
        Some(Deviation { place, problem })
    });
    record.installation.iter().flatten().filter_map(of_check).chain(of_requirements).collect()
}

pub fn findings(record: &Record, matrix: &Matrix) -> Vec<String> {
    let share = |count, of, noun, verbs: [&str; 2]| {
        format!("{count} of {} {}.", counted(of, noun), agreeing(of, verbs[0], verbs[1]))
    };
    let installation = record.installation.as_ref().map(|checks| {
        let held = checks.iter().filter(|it| it.holds()).count();
        share(held, checks.len(), "installation check", ["held", "held"])
    });
    let met = matrix.rows.iter().filter(|it| it.outcome == Fulfilment::Met).count();
    let requirements = (!matrix.rows.is_empty())
        .then(|| share(met, matrix.rows.len(), "requirement", ["is met", "are met"]));
    installation.into_iter().chain(requirements).collect()
}

pub fn installation_outcome(checks: &[Check]) -> Outcome {
    let outcomes = checks.iter().map(|it| match it.status {
        Status::Pass | Status::Skip => Outcome::Qualified,
        Status::Harness => Outcome::Incomplete,
        Status::Fail => Outcome::Failures,
    });
    outcomes.max().unwrap_or(Outcome::Incomplete)
}
