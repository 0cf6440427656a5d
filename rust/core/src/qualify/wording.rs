//! Small pieces of English.

use std::borrow::Borrow;
use std::sync::LazyLock;

use regex::Regex;

/// "1 unit", "2 units".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The form of a verb that agrees with the count.
pub fn agreeing<'a>(count: usize, singular: &'a str, plural: &'a str) -> &'a str {
    if count == 1 { singular } else { plural }
}

/// A sentence about a count, if there is anything to count.
pub fn if_any(count: usize, before: &str, noun: &str, after: &str) -> Option<String> {
    (count > 0)
        .then(|| format!("{before} {} {after}", counted(count, noun)).trim().to_owned() + ".")
}

/// "a", "a and b", "a, b and c".
pub fn listed(items: &[impl Borrow<str>]) -> String {
    match items {
        [] | [_] => items.join(""),
        [others @ .., last] => format!("{} and {}", others.join(", "), last.borrow()),
    }
}

/// Without colour codes, and without the characters that XML forbids even when they are escaped.
pub fn plain(text: &str) -> String {
    static UNWANTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]")
            .expect("the pattern is valid")
    });
    UNWANTED.replace_all(text, "").into_owned()
}
