//! The apostrophe that keeps a cell of a CSV file text in a spreadsheet.

/// A spreadsheet would run text that starts like a formula.
pub fn guard_formula(text: &str) -> String {
    guard_if(is_formula(text), text)
}

/// For a file that comes back from the spreadsheet, which would also turn 1.10 into 1.1, and 1.2.3
/// into a date.
pub fn guard(text: &str) -> String {
    guard_if(is_at_risk(text), text)
}

pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_at_risk(text)).unwrap_or(cell)
}

fn guard_if(is_needed: bool, text: &str) -> String {
    if is_needed { format!("'{text}") } else { text.into() }
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

fn is_at_risk(text: &str) -> bool {
    let is_numeric = text.bytes().all(|byte| byte.is_ascii_digit() || b".,-/:".contains(&byte));
    is_formula(text) || is_numeric && !text.is_empty()
}
