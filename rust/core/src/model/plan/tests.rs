use std::path::Path;

use super::Plan;
use crate::model::Kind;

fn parse(text: &str) -> Result<Plan, String> {
    Plan::parse(text, Path::new("/study/plan.yml")).map_err(|it| it.to_string())
}

#[test]
fn values_stay_as_typed_and_paths_start_at_the_file() {
    let plan = parse(
        "\u{feff}R:\u{a0}4.10\r\nPackages:\r\n  a.b: {version: 1.10, types: &all [Tests]}\r\n  no: 1.0-20\r\n  \
         cd: {types: *all, min-share: 90 %}\r\nsources: src\r\nenv: [TOKEN, {MODE: 010}]\r\ntimeout: .inf",
    )
    .unwrap();
    let versions = Vec::from_iter(plan.packages.iter().map(|it| it.version.as_deref()));
    assert_eq!(versions, [Some("1.10"), Some("1.0-20"), None]);
    assert_eq!((plan.r.unwrap(), &*plan.packages[1].name), ("4.10".into(), "no"));
    assert_eq!(plan.packages[2].types, Some(vec![Kind::Tests]));
    assert_eq!(plan.packages[2].min_share, Some(0.9));
    assert_eq!(plan.arguments.sources, Some(vec!["/study/src".into()]));
    assert_eq!(plan.arguments.env.unwrap(), ["TOKEN", "MODE=010"]);
    assert_eq!(plan.arguments.timeout.unwrap(), "inf");
}

#[test]
fn packages_can_be_listed_in_any_usual_way() {
    for text in ["[ab, cd]", "ab, cd", "\n- ab\n- cd: {version: 1.0}", "\n  ab:\n  cd:"] {
        let plan = parse(&format!("packages: {text}")).unwrap();
        assert_eq!(Vec::from_iter(plan.packages.iter().map(|it| &*it.name)), ["ab", "cd"]);
    }
}

#[test]
fn a_fault_has_its_line_and_the_nearest_match() {
    let requirement = "requirements:\n- id: A\n  functions: stats::lm\n";
    let faults = [
        ("tpyes: tests", 2, "the key 'tpyes' is unknown (did you mean types?)"),
        ("types:\n- examples\n- test", 4, "'test' (did you mean tests?) is none of"),
        ("packages: [base]", 2, "'packages' is on line 1 already"),
        (&format!("{requirement}- id: A\n  functions: stats::glm"), 5, "'A' is on line 3 already"),
        (&requirement.replace("stats", "stat"), 4, "'stat' (did you mean stats?) is not among"),
        (&requirement.replace("stats::", ""), 4, "'lm' needs its package"),
        ("requirements:\n- id: A", 3, "A needs `functions` or `units`"),
        ("r: latest", 2, "'latest' is not a version"),
        ("min_share: 90", 2, "'90' is not a share"),
        ("title: a: b", 2, "this is not YAML"),
        ("---\npackages: base", 3, "a second document"),
        (&format!("env: {}", "[".repeat(20) + &"]".repeat(20)), 2, "nested more than 16"),
    ];
    for (text, line, problem) in faults {
        let error = parse(&format!("packages: stats\n{text}")).unwrap_err();
        assert!(error.contains(&format!("Line {line} of")) && error.contains(problem), "{error}");
    }
    assert!(parse("# nothing").unwrap_err().contains("needs `packages`"));
}

#[test]
fn aliases_cannot_fill_the_memory() {
    let level = |at| format!("k{at}: &a{at} [{}]\n", format!("*a{},", at - 1).repeat(10));
    let text = String::from("k0: &a0 x\n") + &String::from_iter((1..12).map(level));
    assert!(parse(&text).unwrap_err().contains("more than 1000000 values"));
}
