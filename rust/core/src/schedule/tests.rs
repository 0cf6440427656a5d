//! The rules on attempts, held against the simulation.

use proptest::prelude::*;
use proptest::sample::Index;

use super::simulation::{Model, Simulation, Suite, UNIT_TIME};
use super::*;
use crate::model::{Code, Content, Entry, Reason, Unit, UnitId};

struct Summary {
    reasons: Vec<Reason>,
    attempts: usize,
    took: Duration,
}

fn simulate(models: &[Model], jobs: usize, timeout: Option<f64>) -> Summary {
    let suites = [Suite { units: models.into(), driver: None }];
    let run = Simulation::of(&suites, jobs, timeout);
    let attempts = run.journal.iter().filter(|it| matches!(it, Entry::Attempt(_))).count();
    let rows = run.journal.iter().filter(|it| matches!(it, Entry::Row { .. }));
    assert_eq!(rows.count(), models.len());
    Summary { reasons: reasons(&run, 0).0, attempts, took: run.took }
}

/// Those of the units, and that of the driver's row if there is one.
fn reasons(run: &Simulation, suite: usize) -> (Vec<Reason>, Option<Reason>) {
    let batch = &run.record().batches[suite];
    let reason = |unit| batch.rows.get(unit).map(|(row, _)| row.verdict.reason);
    (batch.units().map(|unit| reason(unit).unwrap()).collect(), reason(&UnitId::Driver))
}

#[test]
fn a_failure_that_passes_alone_is_inconsistent() {
    let run = simulate(&[Model::Passes, Model::HurtByFirst, Model::Fails], 1, None);
    assert_eq!(run.reasons, [Reason::Completed, Reason::Inconsistent, Reason::Error]);
    assert_eq!(run.attempts, 5);
}

#[test]
fn a_failure_that_was_alone_is_run_again_unwatched() {
    assert_eq!(simulate(&[Model::Fails], 1, None).attempts, 2);
}

#[test]
fn a_unit_gets_its_predecessors_back_after_a_crash() {
    let run = simulate(&[Model::Passes, Model::Crashes, Model::NeedsFirst], 1, None);
    assert_eq!(run.reasons, [Reason::Completed, Reason::Crash, Reason::Completed]);
}

#[test]
fn second_attempts_have_a_budget_of_their_own() {
    let models = [Model::Passes, Model::HurtByFirst, Model::Passes];
    let run = simulate(&models, 1, Some(2.0));
    assert_eq!(run.reasons, [Reason::Completed, Reason::Inconsistent, Reason::NotReached]);
}

#[test]
fn a_package_that_is_slow_to_load_starts_before_one_with_more_code() {
    let mut queue =
        Queue::new(0..2, Limits { timeout: None, unit_timeout: None }, Company::OtherLanes);
    for (batch, size, imports) in [(0, 2000, 0), (1, 100, 3)] {
        let content = Content::Code(Code { size, ..Code::default() });
        let units = vec![Unit { name: "a".to_string().into(), content }];
        queue.take_listing();
        let listing = Listing { units, imports, ..Listing::default() };
        queue.listed(batch, Some(listing), &BatchRecord::default());
    }
    assert!(matches!(queue.take_lane(Duration::ZERO), Some(Task::Lane(1, ..))));
}

#[test]
fn a_long_batch_is_shared_among_the_cores() {
    let run = simulate(&[Model::Passes; 400], 4, None);
    assert_eq!(run.attempts, 400);
    assert!(run.took < 105 * UNIT_TIME, "{:?}", run.took);
}

#[test]
fn the_cost_stays_linear() {
    let patterns = [&[Model::Fails][..], &[Model::Crashes], &[Model::Passes, Model::Crashes]];
    for (pattern, jobs) in patterns.into_iter().flat_map(|pattern| [(pattern, 1), (pattern, 4)]) {
        let models = Vec::from_iter(pattern.iter().copied().cycle().take(500));
        let run = simulate(&models, jobs, None);
        assert!(run.attempts <= 9 * 500, "{pattern:?}: {}", run.attempts);
        assert!(!run.reasons.contains(&Reason::NotReached), "{pattern:?}");
    }
}

#[test]
fn a_failure_beside_others_is_judged_without_them() {
    let suites = vec![Suite { units: vec![Model::TakesPort], driver: None }; 2];
    let run = Simulation::of(&suites, 2, None);
    assert_eq!(reasons(&run, 1), (vec![Reason::Completed], None));
    let attempts = run.record().batches[1].attempts.clone().into_values().flatten();
    let attempts = Vec::from_iter(attempts.map(|it| it.verdict.reason));
    assert_eq!(attempts, [Reason::Error, Reason::Completed, Reason::Completed]);
}

fn any_package() -> impl Strategy<Value = Vec<Model>> {
    let model = prop_oneof![
        6 => Just(Model::Passes),
        2 => Just(Model::Fails),
        2 => Just(Model::NeedsFirst),
        2 => Just(Model::TakesPort),
        1 => Just(Model::HurtByFirst),
        1 => Just(Model::Crashes),
    ];
    proptest::collection::vec(model, 0..30).prop_map(|rest| [vec![Model::Passes], rest].concat())
}

/// A driver's failure has a row only if its files have none to show for it.
fn any_suite() -> impl Strategy<Value = Suite> {
    use Model::{Fails, NeedsAll, Passes, TakesPort};
    use proptest::sample::select;
    let files = proptest::collection::vec(select(&[Passes, Passes, TakesPort][..]), 1..8);
    prop_oneof![
        any_package().prop_map(|units| Suite { units, driver: None }),
        (files, select(&[Passes, Fails, TakesPort, NeedsAll][..]))
            .prop_map(|(units, driver)| Suite { units, driver: Some(driver) }),
    ]
}

fn check_verdicts(run: &Simulation, suites: &[Suite]) -> Result<(), TestCaseError> {
    for (at, suite) in suites.iter().enumerate() {
        let (units, driver) = reasons(run, at);
        prop_assert_eq!(driver, (suite.driver == Some(Model::Fails)).then_some(Reason::Error));
        for (model, reason) in suite.units.iter().zip(units) {
            let allowed: &[Reason] = match model {
                Model::Passes | Model::NeedsFirst | Model::NeedsAll | Model::TakesPort => {
                    &[Reason::Completed]
                }
                Model::Fails => &[Reason::Error],
                Model::Crashes => &[Reason::Crash],
                Model::HurtByFirst => &[Reason::Inconsistent],
            };
            prop_assert!(allowed.contains(&reason), "{:?} gave {:?}", model, reason);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn splits_restarts_and_other_units_cause_no_verdict(
        suites in proptest::collection::vec(any_suite(), 1..4),
        jobs in 1..5_usize,
    ) {
        check_verdicts(&Simulation::of(&suites, jobs, None), &suites)?;
    }

    #[test]
    fn a_resume_changes_no_verdict_wherever_the_cut_came(
        suites in proptest::collection::vec(any_suite(), 1..4),
        jobs in 1..5_usize,
        cut in any::<Index>(),
    ) {
        let whole = Simulation::of(&suites, jobs, None);
        let entries = 1 + cut.index(whole.journal.len());
        check_verdicts(&whole.resumed_after(entries), &suites)?;
    }

    #[test]
    fn every_unit_has_one_row_whatever_the_budget(
        models in any_package(),
        jobs in 1..5_usize,
        timeout in 0.1..30.0,
    ) {
        for (model, reason) in models.iter().zip(simulate(&models, jobs, Some(timeout)).reasons) {
            prop_assert!(*model != Model::NeedsFirst || reason != Reason::Error);
            prop_assert!(*model != Model::Fails || reason != Reason::Completed);
        }
    }
}
