//! Small pieces of English.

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
