//! Runs the queue against model packages, on a simulated clock.

use std::collections::HashSet;

use proptest::prelude::*;

use super::*;
use crate::model::{Code, Content, Reason, Row, Unit, Verdict};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Model {
    Passes,
    Fails,
    Crashes,
    /// Passes only if the first unit ran before it in the same process.
    NeedsFirst,
    /// Fails if the first unit ran before it in the same process.
    HurtByFirst,
}

struct Core {
    lane: LaneId,
    ran_here: HashSet<usize>,
    busy: Option<(Duration, Outcome)>,
}

struct Simulation {
    rows: Vec<Row>,
    attempts: usize,
    took: Duration,
}

const UNIT_TIME: Duration = Duration::from_secs(1);

fn outcome(model: Model, ran_here: &HashSet<usize>) -> Outcome {
    let reason = match (model, ran_here.contains(&0)) {
        (Model::Crashes, _) => Reason::Crash,
        (Model::Fails, _) | (Model::NeedsFirst, false) | (Model::HurtByFirst, true) => {
            Reason::Error
        }
        _ => Reason::Completed,
    };
    let survived = model != Model::Crashes;
    Outcome { verdict: Verdict::new(reason, ""), survived, elapsed: UNIT_TIME }
}

fn simulate(models: &[Model], jobs: usize, timeout: Option<f64>) -> Simulation {
    let code = Content::Code(Code { group: Some("all".into()), ..Code::default() });
    let units =
        (0..models.len()).map(|at| Unit { name: at.to_string().into(), content: code.clone() });
    let mut queue = Queue::new(0..1, Limits { timeout, unit_timeout: None }, Company::OtherLanes);
    assert!(matches!(queue.take_listing(), Some(Task::List(0))));
    queue.listed(
        0,
        Some(Listing { units: units.collect(), ..Listing::default() }),
        &BatchRecord::default(),
    );

    let mut run = Simulation { rows: Vec::new(), attempts: 0, took: Duration::ZERO };
    let mut cores: Vec<Core> = Vec::new();
    while !queue.is_done() {
        let now = run.took;
        if let Some(Task::Lane(_, lane, _)) =
            (cores.len() < jobs).then(|| queue.take_lane(now)).flatten()
        {
            cores.push(Core { lane, ran_here: HashSet::new(), busy: None });
        }
        let batch = queue.batch(0).unwrap();
        cores.retain_mut(|core| {
            if let Some((_, outcome)) = core.busy.take_if(|(until, _)| *until <= now) {
                batch.finished(core.lane, outcome);
            }
            if core.busy.is_none() {
                let Some(step) = batch.next(core.lane, now) else {
                    batch.close(core.lane);
                    return false;
                };
                batch.started_up(UNIT_TIME / 10);
                core.busy = Some((now + UNIT_TIME, outcome(models[step.unit], &core.ran_here)));
                core.ran_here.insert(step.unit);
                if models[step.unit] == Model::Crashes {
                    core.ran_here.clear();
                }
                run.attempts += 1;
            }
            true
        });
        run.rows.extend(batch.take_rows());
        run.took += UNIT_TIME / 4;
    }
    run.rows.sort_by_key(|row| row.unit.as_str().parse::<usize>().unwrap());
    run
}

fn reasons(run: &Simulation) -> Vec<Reason> {
    run.rows.iter().map(|row| row.verdict.reason).collect()
}

#[test]
fn a_failure_that_passes_alone_is_inconsistent() {
    let run = simulate(&[Model::Passes, Model::HurtByFirst, Model::Fails], 1, None);
    assert_eq!(reasons(&run), [Reason::Completed, Reason::Inconsistent, Reason::Error]);
    assert_eq!(run.attempts, 5);
}

#[test]
fn a_failure_that_was_alone_is_not_run_again() {
    assert_eq!(simulate(&[Model::Fails], 1, None).attempts, 1);
}

#[test]
fn a_unit_gets_its_predecessors_back_after_a_crash() {
    let run = simulate(&[Model::Passes, Model::Crashes, Model::NeedsFirst], 1, None);
    assert_eq!(reasons(&run), [Reason::Completed, Reason::Crash, Reason::Completed]);
}

#[test]
fn second_attempts_have_a_budget_of_their_own() {
    let models = [Model::Passes, Model::HurtByFirst, Model::Passes];
    let run = simulate(&models, 1, Some(2.0));
    assert_eq!(reasons(&run), [Reason::Completed, Reason::Inconsistent, Reason::NotReached]);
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
        assert!(!reasons(&run).contains(&Reason::NotReached), "{pattern:?}");
    }
}

fn any_package() -> impl Strategy<Value = Vec<Model>> {
    let model = prop_oneof![
        6 => Just(Model::Passes),
        2 => Just(Model::Fails),
        2 => Just(Model::NeedsFirst),
        1 => Just(Model::HurtByFirst),
        1 => Just(Model::Crashes),
    ];
    proptest::collection::vec(model, 0..30).prop_map(|rest| [vec![Model::Passes], rest].concat())
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn splits_and_restarts_cause_no_failure(models in any_package(), jobs in 1..5_usize) {
        let reasons = reasons(&simulate(&models, jobs, None));
        prop_assert_eq!(reasons.len(), models.len());
        for (model, reason) in models.iter().zip(reasons) {
            let allowed: &[Reason] = match model {
                Model::Passes | Model::NeedsFirst => &[Reason::Completed],
                Model::Fails => &[Reason::Error],
                Model::Crashes => &[Reason::Crash],
                Model::HurtByFirst => &[Reason::Inconsistent, Reason::Completed],
            };
            prop_assert!(allowed.contains(&reason), "{:?} gave {:?}", model, reason);
        }
    }

    #[test]
    fn every_unit_has_one_row_whatever_the_budget(
        models in any_package(),
        jobs in 1..5_usize,
        timeout in 0.1..30.0,
    ) {
        let run = simulate(&models, jobs, Some(timeout));
        let units = Vec::from_iter(run.rows.iter().map(|row| row.unit.to_string()));
        prop_assert_eq!(units, Vec::from_iter((0..models.len()).map(|at| at.to_string())));
        for (model, reason) in models.iter().zip(reasons(&run)) {
            prop_assert!(*model != Model::NeedsFirst || reason != Reason::Error);
            prop_assert!(*model != Model::Fails || reason != Reason::Completed);
        }
    }
}
