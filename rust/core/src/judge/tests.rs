use proptest::prelude::*;

use super::*;
use crate::model::{
    Account, Chunks, Guard, Hit, Problem, ProblemKind, SeenCase, SeenError, SeenReach,
};

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| item.to_string()).collect()
}

fn plain_code() -> Code {
    Code { has_unguarded_code: true, ..Code::default() }
}

fn guarded_code(works_outside: bool) -> Code {
    let guard = Guard {
        id: 1,
        condition: "interactive()".into(),
        misses_when_false: true,
        ..Guard::default()
    };
    Code { has_unguarded_code: works_outside, guards: vec![guard], ..Code::default() }
}

fn failing(message: &str) -> Account {
    let error = SeenError { message: message.into(), ..SeenError::default() };
    Account { error: Some(error), ..Account::default() }
}

/// The package suggests DBI, which is absent.
fn judge(code: &Code, ending: Ending, account: Account) -> Verdict {
    attempt(
        code,
        &strings(&["DBI"]),
        &Observation { started: true, ending, account, file_read: None },
    )
    .0
}

fn reason_of(account: Account) -> Reason {
    judge(&plain_code(), Ending::Reported, account).reason
}

#[test]
fn each_ending_has_its_reason() {
    let cases = [
        (Ending::Reported, Reason::Completed),
        (Ending::Exited(0), Reason::Quit),
        (Ending::Exited(3), Reason::ExitStatus),
        (Ending::Signalled(Signal::SIGSEGV as i32), Reason::Crash),
        (Ending::Signalled(Signal::SIGABRT as i32), Reason::Crash),
        (Ending::Signalled(Signal::SIGKILL as i32), Reason::Killed),
        (Ending::Signalled(Signal::SIGTERM as i32), Reason::Killed),
        (Ending::TimedOut("a limit".into()), Reason::Timeout),
        (Ending::Trouble("a bug".into()), Reason::Internal),
    ];
    for (ending, reason) in cases {
        assert_eq!(judge(&plain_code(), ending, Account::default()).reason, reason);
    }
}

#[test]
fn quitting_as_the_last_step_is_an_end() {
    let account = Account { final_quit: true, ..Account::default() };
    assert_eq!(judge(&plain_code(), Ending::Exited(0), account.clone()).reason, Reason::Completed);
    assert_eq!(judge(&plain_code(), Ending::Exited(1), account).reason, Reason::ExitStatus);
}

#[test]
fn an_unseen_error_counts_only_if_r_halted() {
    let account = Account { last_error: failing("C stack usage").error, ..Account::default() };
    let halted = judge(&plain_code(), Ending::Exited(1), account.clone());
    assert_eq!(halted, Verdict::new(Reason::Error, "Error: C stack usage"));
    assert_eq!(judge(&plain_code(), Ending::Exited(0), account).reason, Reason::Quit);
}

#[test]
fn unwatched_a_false_guard_is_a_skip_unless_other_code_worked() {
    let was_false = Account { false_guards: vec![1], ..Account::default() };
    let was_true = Account { true_guards: vec![1], ..Account::default() };
    let lacked = Account { not_found: strings(&["DBI"]), ..was_false.clone() };
    let reason = |works, account| judge(&guarded_code(works), Ending::Reported, account).reason;
    assert_eq!(reason(false, was_false.clone()), Reason::Guard);
    assert_eq!(reason(true, was_false), Reason::Partial);
    assert_eq!(reason(false, was_true), Reason::Completed);
    assert_eq!(reason(false, lacked), Reason::MissingSuggests);
}

/// A watched unit with at most one hit, which may be in a guard's condition.
fn using(is_asking: Option<bool>) -> Account {
    let hits = is_asking.map(|is_asking| Hit { name: 0, case: 0, is_direct: true, is_asking });
    let reach = SeenReach { names: strings(&["f"]), hits: Vec::from_iter(hits) };
    Account { reach: Some(reach), ..Account::default() }
}

#[test]
fn a_watched_unit_passes_only_if_it_used_its_package() {
    let (unused, used, asked) = (using(None), using(Some(false)), using(Some(true)));
    let guard = |account: &Account| Account { false_guards: vec![1], ..account.clone() };
    let chunks = |ran, withheld| Account { chunks: Some(Chunks { ran, withheld }), ..using(None) };
    for (account, reason) in [
        (unused.clone(), Reason::PackageUnused),
        (used.clone(), Reason::Completed),
        (Account { true_guards: vec![1], ..asked.clone() }, Reason::Completed),
        (guard(&unused), Reason::Guard),
        (guard(&asked), Reason::Guard),
        (guard(&used), Reason::Partial),
        (Account { not_found: strings(&["DBI"]), ..unused.clone() }, Reason::PackageUnused),
        (Account { not_found: strings(&["DBI"]), ..guard(&unused) }, Reason::MissingSuggests),
        (Account { reach: unused.reach.clone(), ..tests_with(1, &[]) }, Reason::Completed),
        (Account { reach: unused.reach.clone(), ..tests_with(0, &[]) }, Reason::NoAssertions),
        (chunks(1, 0), Reason::PackageUnused),
        (chunks(1, 1), Reason::Dontrun),
        (chunks(0, 0), Reason::NoCode),
    ] {
        let verdict = judge(&guarded_code(true), Ending::Reported, account.clone());
        assert_eq!(verdict.reason, reason, "{account:?}");
    }
    let file_read = Some((crate::model::Motive::Work, "extdata/a.csv".into()));
    let seen = Observation { started: true, ending: Ending::Reported, account: unused, file_read };
    assert_eq!(attempt(&plain_code(), &[], &seen).0.reason, Reason::Completed);
}

#[test]
fn an_error_is_excused_only_when_tied_to_a_look_up() {
    let looked = |message| Account { just_not_found: strings(&["DBI"]), ..failing(message) };
    assert_eq!(reason_of(looked("Paket 'DBI' fehlt.")), Reason::MissingSuggests);
    assert_eq!(reason_of(looked("subscript out of bounds")), Reason::Error);
    assert_eq!(reason_of(looked("DBIish is wrong")), Reason::Error);
    assert_eq!(reason_of(failing("differs from DBI")), Reason::Error);
}

#[test]
fn an_undeclared_package_is_a_failure() {
    let lacking = |packages| {
        let error = SeenError { lacks: strings(packages), ..SeenError::default() };
        reason_of(Account { error: Some(error), ..Account::default() })
    };
    assert_eq!(lacking(&["DBI"]), Reason::MissingSuggests);
    assert_eq!(lacking(&["other"]), Reason::Error);
    assert_eq!(lacking(&["DBI", "other"]), Reason::Error);
}

#[test]
fn network_errors_are_grouped_apart() {
    assert_eq!(reason_of(failing("cannot open URL 'https://a.invalid'")), Reason::Network);
    assert_eq!(reason_of(failing("Could not resolve host: a.invalid")), Reason::Network);
    assert_eq!(reason_of(failing("failed to resolve address for a.invalid")), Reason::Network);
    assert_eq!(reason_of(failing("a.invalid: Name or service not known")), Reason::Network);
    assert_eq!(reason_of(failing("cannot open the connection")), Reason::Error);
}

#[test]
fn a_failed_attach_is_the_packages_fault_only_if_it_was_not_cut_off() {
    let reason = |started, ending| {
        failed_attach(&Observation {
            started,
            ending,
            account: Account::default(),
            file_read: None,
        })
        .reason
    };
    assert_eq!(reason(true, Ending::Signalled(Signal::SIGSEGV as i32)), Reason::LoadError);
    assert_eq!(reason(true, Ending::Exited(0)), Reason::LoadError);
    assert_eq!(reason(true, Ending::Signalled(Signal::SIGKILL as i32)), Reason::Killed);
    assert_eq!(reason(false, Ending::Exited(2)), Reason::Internal);
}

fn tests_with(passed: u32, problems: &[(ProblemKind, &str)]) -> Account {
    let problem =
        |&(kind, message): &(_, &str)| Problem { kind, error: failing(message).error.unwrap() };
    let problems = problems.iter().map(problem).collect();
    let case = SeenCase { passed, problems, not_found: strings(&["DBI"]), ..SeenCase::default() };
    Account { cases: Some(vec![case]), ..Account::default() }
}

#[test]
fn a_file_is_judged_by_its_frameworks_results() {
    use ProblemKind::{Error, Failure, Skip, Unchecked};
    let cases: [(u32, &[_], Reason); 9] = [
        (2, &[], Reason::Completed),
        (0, &[], Reason::NoAssertions),
        (0, &[(Unchecked, "new snapshot")], Reason::NoAssertions),
        (0, &[(Skip, "On CRAN")], Reason::Guard),
        (0, &[(Skip, "On CRAN"), (Error, "no DBI")], Reason::MissingSuggests),
        (1, &[(Error, "no DBI")], Reason::Partial),
        (9, &[(Failure, "DBI gave 3")], Reason::Assertion),
        (9, &[(Error, "no DBI"), (Error, "a bug")], Reason::Assertion),
        (0, &[(Error, "Could not resolve host: a.invalid")], Reason::Network),
    ];
    for (passed, problems, reason) in cases {
        assert_eq!(reason_of(tests_with(passed, problems)), reason, "{problems:?}");
    }
}

#[test]
fn the_exit_status_can_spoil_passed_tests_but_not_mend_failed_ones() {
    let reason = |ending, account| judge(&plain_code(), ending, account).reason;
    assert_eq!(reason(Ending::Exited(0), tests_with(5, &[])), Reason::Quit);
    assert_eq!(reason(Ending::Exited(2), tests_with(5, &[])), Reason::ExitStatus);
    let failed = Account { final_quit: true, ..tests_with(5, &[(ProblemKind::Failure, "")]) };
    assert_eq!(reason(Ending::Exited(0), failed), Reason::Assertion);
}

#[test]
fn a_file_that_its_driver_did_not_run_is_no_pass() {
    let driven = Code { driven: true, ..plain_code() };
    assert_eq!(judge(&driven, Ending::Reported, Account::default()).reason, Reason::Guard);
}

fn any_observation() -> impl Strategy<Value = Observation> {
    let ending = prop_oneof![
        Just(Ending::Reported),
        (0..3).prop_map(Ending::Exited),
        (1..32).prop_map(Ending::Signalled),
        Just(Ending::TimedOut("a limit".into())),
        Just(Ending::Trouble("a bug".into())),
    ];
    let error = proptest::option::of("(DBI )?[a-z ]{0,12}");
    (ending, error, any::<[bool; 7]>()).prop_map(|(ending, error, flags)| {
        let [started, final_quit, was_true, was_false, lacked, has_hit, is_asking] = flags;
        let not_found = strings(if lacked { &["DBI"] } else { &[] });
        let account = Account {
            error: error.and_then(|message| failing(&message).error),
            true_guards: Vec::from_iter(was_true.then_some(1)),
            false_guards: Vec::from_iter(was_false.then_some(1)),
            just_not_found: not_found.clone(),
            not_found,
            final_quit,
            ..using(has_hit.then_some(is_asking))
        };
        Observation { started, ending, account, file_read: None }
    })
}

proptest! {
    #![proptest_config(crate::seeded(4000))]

    #[test]
    fn a_pass_needs_evidence_that_work_ran_to_its_end(seen in any_observation(), works: bool) {
        let Observation { started, ending, account, .. } = &seen;
        if attempt(&guarded_code(works), &strings(&["DBI"]), &seen).0.status() == Status::Pass {
            prop_assert!(*started && account.error.is_none());
            let quit_at_end = *ending == Ending::Exited(0) && account.final_quit;
            prop_assert!(*ending == Ending::Reported || quit_at_end);
            prop_assert!(account.reach.as_ref().is_some_and(|reach| !reach.hits.is_empty()));
        }
    }

    #[test]
    fn our_own_trouble_is_never_a_failure(seen in any_observation()) {
        if !seen.started || matches!(seen.ending, Ending::TimedOut(_) | Ending::Trouble(_)) {
            prop_assert_eq!(attempt(&plain_code(), &[], &seen).0.status(), Status::Harness);
            prop_assert_eq!(failed_attach(&seen).status(), Status::Harness);
        }
    }

    #[test]
    fn a_reported_error_is_a_failure_with_its_text(message in "\\PC{0,40}") {
        let verdict = judge(&plain_code(), Ending::Reported, failing(&message));
        prop_assert_eq!(verdict.status(), Status::Fail);
        prop_assert!(verdict.message.contains(&message));
    }
}

#[test]
fn a_bad_exit_ends_a_pass_and_hides_behind_no_failure() {
    use Reason::{Assertion, Completed, Crash, ExitStatus, Guard, Killed};
    for (before, ending, after, besides) in [
        (Completed, Ending::Exited(0), Completed, None),
        (Completed, Ending::Exited(10), ExitStatus, None),
        (Guard, Ending::Signalled(11), Crash, None),
        (Completed, Ending::Signalled(9), Killed, None),
        (Assertion, Ending::Exited(10), Assertion, None),
        (Assertion, Ending::Signalled(11), Assertion, Some(Crash)),
    ] {
        let exit =
            Observation { started: true, ending, account: Default::default(), file_read: None };
        let verdict = with_exit(Verdict::new(before, ""), &exit);
        assert_eq!((verdict.reason, verdict.besides.map(|it| it.reason)), (after, besides));
    }
}
