use super::*;
use crate::model::Kind::{Examples, Tests};
use crate::qualify::deviation::gist;
use crate::qualify::{Log, LogEntry, Outcome, State, TextRow, TextTable};

fn failing(message: &str) -> Record {
    record(&[("pkg", &[(Examples, &[Unit(verdict(Error, message), Vec::new())])])])
}

fn failing_tests(messages: &[&str]) -> Record {
    let cases =
        ["one", "two"].iter().zip(messages).map(|(name, it)| case(name, verdict(Assertion, it)));
    with(Tests, &[Unit(verdict(Assertion, "File."), cases.collect())])
}

/// The draft, with every row signed.
fn signed(record: &Record) -> Log {
    let mut log = Log::from_table(&assess(record).draft(None)).unwrap();
    for entry in &mut log.entries {
        (entry.justification, entry.by) = ("Harmless.".into(), "QA".into());
    }
    log
}

/// Rows of `package,version,type,unit`, signed.
fn six_columns(rows: &[&str]) -> Log {
    let cells = |row: &str| Vec::from_iter(row.split(',').map(String::from));
    let rows = rows.iter().map(|row| TextRow { number: 1, cells: cells(&format!("{row},Why,QA")) });
    let columns = cells("package,version,type,unit,justification,by");
    Log::from_table(&TextTable { columns, rows: rows.collect() }).unwrap()
}

fn ruled(record: &Record, log: &Log) -> (Outcome, Vec<State>) {
    let assessment = assess(record);
    let conclusion = assessment.conclude(Some(log));
    (conclusion.outcome, conclusion.rulings.iter().map(|it| it.state).collect())
}

#[test]
fn an_entry_must_be_signed_and_name_the_very_problem() {
    type Edit = fn(&mut LogEntry);
    let table: [(Edit, State); 10] = [
        (|_| (), State::Used),
        (|it| it.place.version = "1-10".into(), State::Used),
        (|it| it.problem = "Error:\r\n  boom".into(), State::Used),
        (|it| it.by.clear(), State::Unsigned),
        (|it| it.justification.clear(), State::Unsigned),
        (|it| it.place.version = "1.1".into(), State::Lapsed),
        (|it| it.problem = "Error: bang".into(), State::Lapsed),
        (|it| it.place.unit = "u2".into(), State::Unused),
        (|it| it.place.r#type = Some(Tests), State::Unused),
        (|it| it.place.package = "*".into(), State::Unused),
    ];
    let record = failing("Error: boom");
    for (row, (edit, state)) in table.into_iter().enumerate() {
        let mut log = signed(&record);
        edit(&mut log.entries[0]);
        let outcome = if state == State::Used { Outcome::Qualified } else { Outcome::Failures };
        assert_eq!(ruled(&record, &log), (outcome, vec![state]), "row {row}");
    }
}

#[test]
fn times_addresses_and_temporary_paths_make_no_other_error() {
    let table = [
        ("at 2027-01-05 10:00:01 UTC", "at 2027-04-05 23:10:59 UTC", true),
        ("after 10001 ms", "after 9998 ms", true),
        ("<environment: 0x55d0c8a4b2f8>", "<environment: 0x5612aa00ff10>", true),
        ("no '/scratch/RtmpAb12Cd/file1a2b.csv'", "no '/tmp/RtmpZz99Yy/file99.csv'", true),
        ("no ‘x’", "no 'x'", true),
        ("1.5 not equal to 2", "1.6 not equal to 2", false),
        ("3 subjects", "4 subjects", false),
        ("0x1f is odd", "0x2f is odd", false),
        ("no '/data/a.csv'", "no '/data/b.csv'", false),
    ];
    for (old, new, is_same) in table {
        assert_eq!(gist(old) == gist(new), is_same, "{old}");
    }
}

#[test]
fn an_entry_covers_one_case_of_its_file() {
    let log = signed(&failing_tests(&["A."]));
    assert_eq!(ruled(&failing_tests(&["A."]), &log).0, Outcome::Qualified);
    assert_eq!(ruled(&failing_tests(&["A.", "A."]), &log), (Outcome::Failures, vec![State::Used]));
    assert_eq!(ruled(&failing_tests(&["B."]), &log), (Outcome::Failures, vec![State::Lapsed]));
}

#[test]
fn six_columns_do_for_units_without_cases() {
    let nothing = record(&[("pkg", &[(Examples, &[unit(Dontrun)])])]);
    let table = [
        (failing("Any."), "pkg,1.10,examples,u1", State::Used),
        (nothing, "pkg,1.10,examples,(nothing executed)", State::Used),
        (failing_tests(&["A."]), "pkg,1.10,tests,u1", State::Lapsed),
        (with(Tests, &[unit(Timeout)]), "pkg,1.10,tests,u1", State::Lapsed),
    ];
    for (record, row, state) in table {
        let (outcome, states) = ruled(&record, &six_columns(&[row]));
        assert_eq!((outcome == Outcome::Qualified, states), (state == State::Used, vec![state]));
    }
}

#[test]
fn a_star_accepts_one_kind_of_gap_and_never_a_failure() {
    let both = |reason| {
        let batches: &[(Kind, &[Unit])] =
            &[(Examples, &[unit(Completed)]), (Tests, &[unit(reason)])];
        record(&[("a", batches), ("b", batches)])
    };
    let table = [
        (NoSuite, "*,,,(no tests)", Outcome::Qualified),
        (NoSuite, "*,1.0,tests,(no tests)", Outcome::Qualified),
        (NoSuite, "*,,examples,(no tests)", Outcome::Incomplete),
        (Timeout, "*,,,(no tests)", Outcome::Incomplete),
        (Timeout, "*,,,(timeout)", Outcome::Qualified),
        (Timeout, "*,*,*,*", Outcome::Incomplete),
        (Error, "*,*,tests,u1", Outcome::Failures),
        (Error, "*,*,*,*", Outcome::Failures),
    ];
    for (reason, row, outcome) in table {
        assert_eq!(ruled(&both(reason), &six_columns(&[row])).0, outcome, "{row}");
    }
    let (assessment, log) = (assess(&both(NoSuite)), six_columns(&["*,,,(no tests)"]));
    assert_eq!(assessment.conclude(Some(&log)).title, "Qualified, with 2 accepted deviations");
    assert_eq!(assessment.draft(Some(&log)).rows.len(), 1);
}

#[test]
fn nothing_accepts_an_unfinished_run_or_a_changed_library() {
    let spoil: [fn(&mut Record); 3] = [
        |record| record.ended = None,
        |record| record.changed = ["pkg".into()].into(),
        |record| record.altered = ["lib".into()].into(),
    ];
    for spoil in spoil {
        let mut record = with(Tests, &[unit(Completed)]);
        spoil(&mut record);
        assert_eq!(ruled(&record, &signed(&record)), (Outcome::Incomplete, vec![State::Unused]));
        let stars = six_columns(&["*,,,(unfinished run)", "*,,,(changed library)"]);
        assert_eq!(ruled(&record, &stars).0, Outcome::Incomplete);
    }
}

#[test]
fn a_draft_carries_over_what_applies_and_marks_what_lapsed() {
    let mut log = signed(&failing_tests(&["A.", "B."]));
    log.further_columns = vec!["CAPA".into()];
    log.entries.iter_mut().for_each(|entry| entry.further = vec!["7".into()]);
    let draft = assess(&failing_tests(&["A.", "C."])).draft(Some(&log));
    assert_eq!(draft.columns[8..], ["justification", "by", "date", "CAPA", "previously"]);
    assert_eq!(draft.rows[0].cells[8..], ["Harmless.", "QA", "", "7", "accepted"]);
    let mark = "lapsed: The problem is another one now. QA wrote: Harmless.";
    assert_eq!(draft.rows[1].cells[8..], ["", "", "", "7", mark]);
}
