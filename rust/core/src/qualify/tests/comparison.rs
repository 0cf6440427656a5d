use serde_json::{Value, from_value};

use super::*;
use crate::qualify::compare::{Change, Compared, Comparison};
use crate::qualify::conclusion::Outcome::{Failures, Incomplete, Qualified};

/// Units are "name status". Cases, which are in a.R, are "name status", and for an expectation
/// "name status expected observed".
fn compared(units: &[&str], cases: &[&str]) -> Compared {
    let row = |text: &&str, is_case: bool| -> Value {
        let words = Vec::from_iter(text.split(' '));
        json!({
            "package": "pkg", "type": "tests", "unit": if is_case { "a.R" } else { words[0] },
            "case": words[0], "status": words[1], "message": "",
            "label": words.get(2).map(|_| words[1]),
            "expected": words.get(2), "observed": words.get(3),
        })
    };
    Compared {
        units: from_value(units.iter().map(|it| row(it, false)).collect()).unwrap(),
        cases: from_value(cases.iter().map(|it| row(it, true)).collect()).unwrap(),
        ..Compared::default()
    }
}

#[test]
fn a_unit_that_has_gone_is_for_the_worse() {
    let table: [(&[&str], &[&str], _); 8] = [
        (&["a pass"], &["a pass", "b pass"], Qualified),
        (&["a pass", "b skip"], &["a pass"], Qualified),
        (&["(load) fail", "a harness"], &["a pass"], Qualified),
        (&["a pass", "b pass"], &["a pass"], Incomplete),
        (&["a pass", "b fail"], &["a pass"], Incomplete),
        (&["a pass"], &["(none) skip"], Incomplete),
        (&["(load) fail"], &[], Incomplete),
        (&["a pass"], &["a fail"], Failures),
    ];
    for (old, new, outcome) in table {
        let (was, is) = (compared(old, &[]), compared(new, &[]));
        assert_eq!(
            Comparison::of(&was, &is).outcome(&Default::default()),
            outcome,
            "{old:?} to {new:?}"
        );
    }
}

#[test]
fn the_cases_of_a_file_count_too() {
    let (fixed, edited) = (Some(Change::Fixed), Some(Change::ExpectationChanged));
    let table: [(&[&str], &[&str], _, _); 9] = [
        (&["t pass", "u pass"], &["t pass"], None, Incomplete),
        (&["t pass", "u pass"], &["t pass", "u skip"], None, Incomplete),
        (&["t fail", "u pass"], &["t fail", "u fail"], None, Failures),
        (&["f pass 1 1", "g pass 1 1"], &["f pass 1 1"], None, Incomplete),
        (&["t fail"], &["t pass"], fixed, Qualified),
        (&["f fail 1 2"], &["f pass 1 1"], fixed, Qualified),
        (&["f fail 1 2"], &["f pass 2 2"], edited, Incomplete),
        (&["f fail long[...] 2"], &["f pass long[...] 2"], edited, Incomplete),
        (&["f fail 1 2"], &["g pass 1 1"], edited, Incomplete),
    ];
    let file = |cases: &[&str]| {
        let has_failed = cases.iter().any(|it| it.contains("fail"));
        compared(&[if has_failed { "a.R fail" } else { "a.R pass" }], cases)
    };
    for (old, new, change, outcome) in table {
        let (was, is) = (file(old), file(new));
        let comparison = Comparison::of(&was, &is);
        let found =
            (comparison.units.first().map(|it| it.change), comparison.outcome(&Default::default()));
        assert_eq!(found, (change, outcome), "{old:?} to {new:?}");
    }
}
