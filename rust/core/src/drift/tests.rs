use std::collections::HashSet;

use proptest::prelude::*;
use valpack_outline::{Circumstances, Expression, Influence, Results};

use super::*;
use crate::model::ChangeKind::{self, Numbers, Text};
use crate::model::{Excuse, Kind, TOLERANCE, UnitId};

fn run(number: u32, printed: &str, influence: Influence) -> Results {
    let names = [
        ("work", format!("/tmp/lane {number}")),
        ("user", ["root", "ann"][number as usize].into()),
    ];
    Results {
        circumstances: Circumstances {
            names: names.map(|(role, name)| (role.into(), name)).into(),
            process: 0x1234 + number,
            heap: 0x5500_0000_0000,
            started: 1.8e9,
            elapsed: 0.1,
        },
        expressions: vec![Expression {
            printed: printed.into(),
            influence,
            ..Expression::of_code("f()")
        }],
    }
}

fn outcome(old: &str, new: &str, influence: Influence) -> Result<ChangeKind, Option<Excuse>> {
    let runs = [run(0, old, influence), run(1, new, influence)];
    let (drift, _) =
        compare_unit(("a", &HashSet::new()), &UnitId::Load, runs.each_ref(), TOLERANCE);
    drift
        .findings
        .first()
        .map(|it| it.difference.kind)
        .ok_or(drift.set_aside.first().map(|it| it.why))
}

#[test]
fn printed_text_is_told_from_numbers_and_from_noise() {
    let circumstance = Err(Some(Excuse::Circumstance));
    for (old, new, expected) in [
        ("p=0.05, n=3.", "p=0.06, n=3.", Ok(Numbers)),
        ("1.5e-10 ***", "1.5e-11 ***", Ok(Numbers)),
        ("x -1.5", "x 1.5", Ok(Numbers)),
        ("[1] 2", "[1] NA", Ok(Numbers)),
        ("1 2", "2 1", Ok(Numbers)),
        ("0.12345678", "0.12355678", Ok(Numbers)),
        ("x1 4.2.2", "x2 4.5.3", Ok(Text)),
        ("'a'  1", "‘a’ 1", Ok(Text)),
        ("a b\n1 2", "a\n1\nb\n2", Ok(Text)),
        ("0x00ff00", "0x00ff01", Ok(Text)),
        ("at 12:30:01", "at 12:30:02", Ok(Numbers)),
        ("5 2.2e-16", "5 4.4e-16", Err(Some(Excuse::Rounding))),
        ("<0x55aa00000010>", "<0x56bb00000020>", circumstance),
        ("/tmp/lane 0/file1234abcdef.csv", "/tmp/lane 1/file12350fedcba.csv", circumstance),
        ("root mean square, by root", "root mean square, by ann", circumstance),
        ("/tmp/lane 0 has 3", "/tmp/lane 1 has 4", Ok(Numbers)),
    ] {
        assert_eq!(outcome(old, new, Influence::None), expected, "{old} and {new}");
    }
}

#[test]
fn the_clock_excuses_only_what_it_could_have_given() {
    let clock = Err(Some(Excuse::Clock));
    for (old, new, expected) in [
        ("Fri Jan  8 09:53:45 2027", "Mon Feb 15 10:00:00 2027", clock),
        ("took 0.02", "took 0.05", clock),
        ("took 0.02, estimate 0.51", "took 0.05, estimate 0.52", Ok(Numbers)),
    ] {
        assert_eq!(outcome(old, new, Influence::Clock), expected, "{old} and {new}");
    }
}

#[test]
fn a_script_that_prints_more_or_less_than_was_saved_differs() {
    let differs = |kind, output, saved| !compare_with_saved(kind, output, saved).lines.is_empty();
    assert!(differs(Kind::Tests, "> a\n1\n> b\n2\n", "> a\n1\n"));
    assert!(differs(Kind::Tests, "> a\nx\ny\n", "> a\ny\nx\n"));
    assert!(!differs(Kind::Examples, "> a\n1\n", "> a\n1\n> b\n2\n"));
    assert!(!differs(Kind::Tests, "> a # new\n", "R version 4\n> # old\n> a\n> proc.time()\n1\n"));
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn no_difference_in_output_goes_unmentioned(old in "[a1.e\\-\n ‘]{0,12}", new in "[a1.e\\-\n ‘]{0,12}") {
        prop_assert_eq!(outcome(&old, &new, Influence::None) == Err(None), old == new);
    }
}
