use proptest::prelude::*;

use std::fs;
use std::path::Path;

use super::journal::*;
use super::limits;
use super::logs::{read_log, write_log};
use super::runs::*;
use crate::error::Error;
use crate::host::{self, now};
use crate::model::{
    Attempt, Case, Contents, Entry, JOURNAL, Kind, Limits, Package, Reason, Record, Request, Role,
    Row, Session, Status, Tables, UnitId, Verdict,
};

fn request() -> Request {
    Request {
        plan: None,
        packages: vec![Package {
            name: "a".into(),
            version: "1".into(),
            path: "/lib/a".into(),
            ..Package::default()
        }],
        types: vec![Kind::Examples],
        libraries: vec!["/lib".into()],
        limits: Limits::default(),
        session: Session::default(),
    }
}

/// A run in which every unit passes, with these messages.
fn entries(messages: &[String]) -> Vec<Entry> {
    let units: Vec<UnitId> = (0..messages.len()).map(|unit| format!("unit{unit}").into()).collect();
    let rows = units.iter().zip(messages).map(|(unit, message)| {
        let verdict = Verdict::new(Reason::Completed, message);
        let row = Row { batch: 0, unit: unit.clone(), verdict, attempt: None };
        Entry::Row { row, host: host::name() }
    });
    let listed = Entry::Listed {
        batch: 0,
        contents: Contents { units: units.clone(), ..Contents::default() },
    };
    [listed]
        .into_iter()
        .chain(rows)
        .chain([Entry::Closed { at: 1.5, interrupted: false }])
        .collect()
}

fn write(dir: &Path, entries: &[Entry]) -> Vec<u8> {
    let mut journal = Journal::create(dir, &request(), now()).unwrap();
    entries.iter().for_each(|entry| journal.append(entry).unwrap());
    fs::read(dir.join(JOURNAL)).unwrap()
}

#[test]
fn a_run_is_never_overwritten() {
    let dir = tempfile::tempdir().unwrap();
    let before = write(dir.path(), &entries(&[]));
    assert!(matches!(Journal::create(dir.path(), &request(), now()), Err(Error::Occupied(_))));
    assert_eq!(fs::read(dir.path().join(JOURNAL)).unwrap(), before);
}

#[test]
fn a_run_that_is_being_written_cannot_be_removed() {
    let dir = tempfile::tempdir().unwrap();
    let journal = Journal::create(dir.path(), &request(), now()).unwrap();
    assert_eq!(inspect_run(dir.path()).state, "running");
    assert!(matches!(remove_run(dir.path()), Err(Error::Locked(_))));
    drop(journal);
    assert_eq!(inspect_run(dir.path()).state, "unfinished");
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let error = parse(b"{\"format\":99,\"entry\":\"something_new\"}\n", Path::new("j"));
    assert!(matches!(error, Err(Error::NewerFormat { found: 99, .. })));
}

#[test]
fn damage_before_the_last_line_is_an_error_that_names_the_line() {
    let dir = tempfile::tempdir().unwrap();
    let text = String::from_utf8(write(dir.path(), &entries(&["fine".into()]))).unwrap();
    let error = parse(text.replace("completed", "compl").as_bytes(), Path::new("j"));
    assert!(matches!(error, Err(Error::Damaged { line: 3, .. })));
}

#[test]
fn a_log_stays_inside_the_run_whatever_the_unit_is_called() {
    let dir = tempfile::tempdir().unwrap();
    let log = write_log(dir.path(), "a/examples", "1.1-../../x y", "text").unwrap();
    assert_eq!(log, "logs/a/examples/1.1-.._.._x_y.log");
    assert_eq!(fs::read_to_string(dir.path().join(log)).unwrap(), "text");
}

fn attempt_with_cases(count: usize, message_bytes: usize) -> Entry {
    let verdict = Verdict::new(Reason::Assertion, "m".repeat(message_bytes));
    let case = |number| Case {
        name: format!("case {number}"),
        verdict: verdict.clone(),
        passed: 0,
        failed: 1,
        skipped: 0,
        line: None,
        elapsed: None,
        expectation: None,
    };
    Entry::Attempt(Attempt {
        calls: Default::default(),
        results: None,
        reach: Default::default(),
        has_leftovers: false,
        batch: 0,
        unit: UnitId::Named("a.R".into()),
        number: 1,
        role: Role::InOrder,
        cases: (0..count).map(case).collect(),
        verdict,
        host: "here".into(),
        started: 1.0,
        elapsed: 1.0,
        warnings: 0,
        log: "logs/a.log".into(),
    })
}

#[test]
fn an_attempt_too_long_for_a_line_is_stored_whole_or_not_at_all() {
    let dir = tempfile::tempdir().unwrap();
    let attempts = [attempt_with_cases(2, 10), attempt_with_cases(2100, 32_000)];
    let bytes = write(dir.path(), &attempts);
    assert!(bytes.len() as u64 > limits::LINE.bytes);
    assert!(read(dir.path()).unwrap()[1..] == attempts);

    fs::write(dir.path().join(JOURNAL), &bytes[..bytes.len() - 1]).unwrap();
    Journal::reopen(dir.path()).unwrap().append(&attempts[0]).unwrap();
    assert!(read(dir.path()).unwrap()[1..] == [attempts[0].clone(), attempts[0].clone()]);
}

#[test]
fn cases_without_their_attempt_are_damage() {
    let cases = r#"{"entry":"cases","cases":[{"name":"a","reason":"completed","message":"",
        "passed":1,"failed":0,"skipped":0}]}"#;
    let text = format!("{}\n{}\n", cases.replace('\n', ""), r#"{"entry":"resumed","at":1}"#);
    assert!(matches!(parse(text.as_bytes(), Path::new("j")), Err(Error::Damaged { line: 2, .. })));
}

#[test]
fn what_would_be_refused_is_not_written() {
    let dir = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(dir.path(), &request(), now()).unwrap();
    let text = "x".repeat(limits::LINE.bytes as usize);
    assert!(matches!(write_log(dir.path(), "a", "b", &text), Err(Error::TooLarge { .. })));
    let refusal = journal.append(&Entry::Changed { package: text });
    assert!(matches!(refusal, Err(Error::TooLarge { .. })));
    assert_eq!(read(dir.path()).unwrap().len(), 1);
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join(JOURNAL);
    write(dir.path(), &[]);
    let grow = |bytes| fs::File::options().write(true).open(&file).unwrap().set_len(bytes).unwrap();
    let says = |error: Option<Error>, start: &str, end: &str| {
        let text = error.unwrap().to_string();
        assert!(text.starts_with(start) && text.ends_with(end), "{text}");
    };
    grow(limits::LOG.bytes);
    assert!(read_log(&file).is_ok() && read(dir.path()).is_ok());
    grow(100_000_000);
    says(read_log(&file).err(), "'/", "larger than 16 MiB, the limit for a log.");
    for error in [read(dir.path()).err(), Journal::reopen(dir.path()).err()] {
        says(error, "Line 2 of", "larger than 64 MiB, the limit for a line of a journal.");
    }
    grow(limits::JOURNAL.bytes + 1);
    says(read(dir.path()).err(), "'/", "larger than 2048 MiB, the limit for a journal.");
    assert_eq!(inspect_run(dir.path()).state, "unreadable");
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn a_journal_cut_at_any_byte_still_reads(
        messages in proptest::collection::vec("(?s).{0,20}", 0..5),
    ) {
        let dir = tempfile::tempdir().unwrap();
        let bytes = write(dir.path(), &entries(&messages));
        let whole = read(dir.path()).unwrap();
        prop_assert_eq!(&whole[1..], entries(&messages));

        for cut in 0..=bytes.len() {
            let read = parse(&bytes[..cut], dir.path()).unwrap();
            let lines = bytes[..cut].iter().filter(|&&byte| byte == b'\n').count();
            prop_assert_eq!(&read, &whole[..lines]);
            if lines >= 2 {
                let record = Record::fold(dir.path(), read).unwrap();
                let statuses = Vec::from_iter(Tables::of(&record).details.iter().map(|row| row.status));
                let mut expected = vec![Status::Pass; lines - 2];
                expected.resize(messages.len(), Status::Harness);
                prop_assert_eq!(statuses, expected);
            }
        }
    }
}
