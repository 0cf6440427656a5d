//! Names what a change is likely to come from.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::{ChangeKind, Difference};

/// What a change has in common with others that are likely to have the same origin.
pub fn cause_of(found: &Difference, code: &str, package: &str, exports: &HashSet<&str>) -> String {
    static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w.]+\(").expect("it is valid"));
    static STEP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([$@][\w.]+|attr\(,"[^"]*"\))$"#).expect("it is valid"));
    let last_step = STEP.find(&found.place).map(|it| it.as_str());
    match (found.kind, last_step) {
        (ChangeKind::Structure, Some(step)) if found.old == "absent" => format!("{step} is new"),
        (ChangeKind::Structure, Some(step)) if found.new == "absent" => format!("{step} is gone"),
        (ChangeKind::Text, _) if found.place == "warnings" => format!("warnings in {package}"),
        (ChangeKind::Text, _) => format!("wording and layout in {package}"),
        _ => {
            let mut called = CALL.find_iter(code).map(|it| it.as_str().trim_end_matches('('));
            let own = called.find(|name| exports.contains(name));
            own.map_or_else(
                || format!("other code in {package}"),
                |name| format!("{package}::{name}()"),
            )
        }
    }
}
