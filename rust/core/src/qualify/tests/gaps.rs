use super::*;
use crate::model::Kind::{Examples, Expectations, Tests, Vignettes};
use crate::model::{Folder, Several, Source};

/// Each open deviation, as "name: remedy".
fn open(record: &Record) -> Vec<String> {
    let assessment = assess(record);
    let conclusion = assessment.conclude(None);
    let described = conclusion.open().map(|one| {
        format!("{}: {}", one.gap().map_or("failure", |gap| gap.name()), one.entry().remedy)
    });
    described.collect()
}

#[track_caller]
fn assert_open(record: &Record, starts: &[&str]) {
    let found = open(record);
    let is_alike = found.iter().zip(starts).all(|(one, start)| one.starts_with(start));
    assert!(is_alike && found.len() == starts.len(), "{found:?}, not {starts:?}");
}

fn times(count: usize, unit: Unit) -> Vec<Unit> {
    vec![unit; count]
}

fn with_expectations(units: &[Unit]) -> Record {
    let mut record = with(Expectations, units);
    record.request.packages[0].expectations = Some(Folder { path: "".into(), sha256: "".into() });
    record
}

#[test]
fn the_rows_of_a_batch_decide_its_gaps() {
    let absent = || Unit(lacking("DBI"), Vec::new());
    let on_cran = Unit(verdict(Guard, "Reason: On CRAN"), Vec::new());
    let file = |stopped, passed| {
        let [stopped, passed] = [(stopped, lacking("DBI")), (passed, verdict(Completed, ""))]
            .map(|(count, verdict)| vec![case("t", verdict); count]);
        Unit(verdict(Partial, ""), [stopped, passed].concat())
    };
    let table: [(Kind, Vec<Unit>, &[&str]); 16] = [
        (Tests, vec![unit(Completed), unit(Partial), unit(Guard)], &[]),
        (Vignettes, vec![unit(NoCode)], &[]),
        (Tests, vec![unit(NoSuite)], &["no tests: Give `sources` for the tests of pkg."]),
        (Tests, vec![unit(OutputDiffers)], &["output differs: Review the difference"]),
        (Tests, vec![unit(Timeout), unit(NotReached)], &["timeout: Raise", "not reached: Raise"]),
        (Tests, vec![unit(LoadError), unit(NotReached)], &["failure", "not reached: Repair"]),
        (Tests, vec![unit(Confined)], &["confined: Name the refused folder in `writable`"]),
        (Tests, vec![unit(WorkerLost)], &["not judged: Use `oq_resume()`"]),
        (Tests, vec![on_cran], &["all skipped: Set `not_cran = TRUE` to run 1 more test file"]),
        (Vignettes, vec![unit(Dontrun), unit(NoCode)], &["all skipped: Get other evidence"]),
        (Vignettes, times(2, absent()), &["all skipped: Install DBI to run 2 more vignettes"]),
        // A tenth is tolerated, and units without code do not count.
        (Vignettes, [times(1, absent()), times(9, unit(Completed))].concat(), &[]),
        (
            Vignettes,
            [times(1, absent()), times(8, unit(Completed)), times(50, unit(NoCode))].concat(),
            &["absent packages: Install DBI to run 1 more vignette of pkg."],
        ),
        (Tests, vec![file(10, 90)], &[]),
        (
            Tests,
            vec![file(717, 364)],
            &["absent packages: Install DBI to run 717 more tests of pkg."],
        ),
        (
            Tests,
            vec![file(0, 100), absent()],
            &["absent packages: Install DBI to run 1 more test file"],
        ),
    ];
    for (kind, units, gaps) in table {
        assert_open(&with(kind, &units), gaps);
    }
}

#[test]
fn every_expectation_must_be_checked_and_none_be_bad() {
    let unchecked = "unchecked expectations: Make every `E()` count in 1 expectation file";
    let failed = case("g()", verdict(Assertion, "No."));
    let table: [(Unit, &[&str]); 7] = [
        (Unit(verdict(Completed, ""), vec![labelled("best")]), &[]),
        (Unit(verdict(Completed, ""), vec![labelled("bad"); 2]), &["bad outcome"]),
        (unit(Partial), &[unchecked]),
        (unit(NoAssertions), &[unchecked]),
        (Unit(lacking("DBI"), Vec::new()), &["unchecked expectations: Install DBI"]),
        (
            Unit(verdict(Assertion, ""), vec![failed, case("h()", verdict(NoAssertions, ""))]),
            &["failure", unchecked],
        ),
        (unit(NoCode), &[]),
    ];
    for (file, gaps) in table {
        assert_open(&with_expectations(&[unit(Completed), file]), gaps);
    }
    assert_open(&with_expectations(&[unit(NoSuite)]), &["no expectations"]);
    assert_open(&with(Expectations, &[unit(NoSuite)]), &["no expectations"]);
}

#[test]
fn a_stray_folder_is_given_the_nearest_name() {
    let mut record = with_expectations(&[unit(Completed)]);
    record.request.session.stray_expectations = Some(Several(vec!["Pgk".into(), "other".into()]));
    assert_open(
        &record,
        &[
            "stray folder: Rename the folder of expectations Pgk to pkg.",
            "stray folder: Install other",
        ],
    );
}

#[test]
fn no_tests_is_no_gap_if_the_right_source_has_none() {
    let wrong = "no tests: Give `sources` of the installed version";
    for (version, gaps) in [("1.10", &[][..]), ("1.9", &[wrong])] {
        let mut record = with(Tests, &[unit(NoSuite)]);
        let source = json!({ "path": "", "version": version, "sha256": "" });
        record.request.packages[0].source = serde_json::from_value::<Source>(source).ok();
        assert_open(&record, gaps);
    }
}

#[test]
fn max_topics_is_a_gap_only_where_it_left_topics_out() {
    // A journal of format 1 has no count.
    for (limit, left_out, gaps) in [(1, Some(0), 0), (1, Some(4), 1), (1, None, 1), (2, None, 0)] {
        let mut record = with(Tests, &[unit(Completed)]);
        record.request.session.max_topics = Some(limit);
        record.batches[0].contents.as_mut().unwrap().left_out = left_out;
        assert_open(&record, &["topics left out: Leave out `max_topics`"][..gaps]);
    }
}

#[test]
fn a_package_in_which_nothing_ran_is_one_gap() {
    let examples = [Unit(lacking("DBI"), Vec::new())];
    let record = record(&[("pkg", &[(Examples, &examples), (Vignettes, &[unit(Dontrun)])])]);
    assert_open(&record, &["nothing executed: Install DBI to run 1 more example of pkg."]);
}

#[test]
fn a_failed_test_does_not_hide_what_else_befell_its_file() {
    for (reason, other) in [(Crash, "failure"), (Timeout, "timeout")] {
        let besides = Some(verdict(reason, "Later.").into());
        let cases = vec![case("t", verdict(Assertion, "No."))];
        let file = Unit(Verdict { besides, ..verdict(Assertion, "No.") }, cases);
        assert_open(&with(Tests, &[file]), &["failure", other]);
    }
}

#[test]
fn remedies_are_grouped_and_other_skips_are_hints() {
    let examples = [vec![Unit(lacking("DBI"), Vec::new())], times(20, unit(Completed))].concat();
    let batches: &[(Kind, &[Unit])] = &[(Examples, &examples), (Tests, &[unit(NoSuite)])];
    let assessment = assess(&record(&["a", "b", "c", "d"].map(|name| (name, batches))));
    let conclusion = assessment.conclude(None);
    assert_eq!(conclusion.title, "Incomplete: 4 gaps");
    assert_eq!(conclusion.remedies, ["Give `sources` for the tests of 4 packages."]);
    assert_eq!(conclusion.hints, ["Install DBI to run 4 more examples of 4 packages."]);
}
