//! Tells an error that is a defect from one that an absent package or the network caused.

use std::sync::LazyLock;

use regex::Regex;

use super::among;
use crate::model::{Account, Reason, SeenError, Verdict};

pub fn of_error(error: &SeenError, absent: &[String], account: &Account) -> Verdict {
    let text = error_text(error);
    let looked_up = [&account.just_not_found[..], &account.not_found_at_load].concat();
    let is_a = |class: &str| error.classes.iter().any(|one| one == class);
    match lacking(error, &looked_up, absent) {
        Some(packages) => missing(&packages, &text),
        None if error.missing_input.is_some() => {
            let input = error.missing_input.as_deref().unwrap_or_default();
            let why = format!("It cannot run to its end without {input}, which is not installed.");
            Verdict::new(Reason::NotReached, format!("{why} {text}"))
        }
        None if is_a("skip") => Verdict::new(Reason::Guard, &error.message),
        None if is_a("expectation_failure") => Verdict::new(Reason::Assertion, text),
        None if is_network(error) => Verdict::new(Reason::Network, text),
        None => Verdict::new(Reason::Error, text),
    }
}

pub fn error_text(error: &SeenError) -> String {
    match &error.call {
        Some(call) => format!("Error in {call}: {}", error.message),
        None => format!("Error: {}", error.message),
    }
}

pub fn missing(packages: &[&str], detail: &str) -> Verdict {
    let subject = match packages {
        [one] => format!("package {one} is"),
        several => format!("packages {} are", several.join(", ")),
    };
    let message = format!("The suggested {subject} not installed. {detail}");
    Verdict::new(Reason::MissingSuggests, message.trim_end()).for_lack_of(packages)
}

/// The absent suggested packages that caused an error.
///
/// A failed look-up alone is not enough, since code often falls back and then fails for another
/// cause. Nor is a name in the message. The error has to be tied to the look-up.
pub fn lacking<'a>(
    error: &SeenError,
    looked_up: &[String],
    absent: &'a [String],
) -> Option<Vec<&'a str>> {
    let tied =
        if error.lacks.is_empty() { &named_in(&error.message, looked_up) } else { &error.lacks };
    // Where an undeclared package is lacking too, installing the suggested one would not help.
    among(tied, absent).filter(|_| tied.iter().all(|name| absent.contains(name)))
}

pub fn named_in(message: &str, packages: &[String]) -> Vec<String> {
    let words = message.split(|c: char| !(c.is_ascii_alphanumeric() || c == '.' || c == '_'));
    let is_named =
        |package: &&String| words.clone().any(|word| word.trim_end_matches('.') == *package);
    packages.iter().filter(is_named).cloned().collect()
}

pub fn is_network(error: &SeenError) -> bool {
    const FUNCTIONS: [&str; 8] = [
        "socketConnection",
        "make.socket",
        "curlGetHeaders",
        "curl_fetch_memory",
        "curl_fetch_disk",
        "curl_fetch_stream",
        "curl_download",
        "nslookup",
    ];
    static WORDING: LazyLock<Regex> = LazyLock::new(|| {
        let phrases = [
            r"cannot open (the connection to|URL) .(https?|ftps?)://",
            r"download from .(https?|ftps?)://",
            r"(could not|couldn't|failed to|unable to) (resolve (address|host|proxy)|connect to)",
            r"failure in name resolution|name or service not known",
            r"connection (refused|timed out|reset by peer)",
            r"network is unreachable|timeout was reached",
        ];
        Regex::new(&format!("(?i){}", phrases.join("|"))).expect("the pattern is valid")
    });
    let is_class = |class: &String| class.starts_with("curl_error") || class == "httr2_failure";
    error.classes.iter().any(is_class)
        || error.raised_by.as_deref().is_some_and(|name| FUNCTIONS.contains(&name))
        || WORDING.is_match(&error.message)
        || error.message.starts_with("cannot open")
            && error.warning.as_deref().is_some_and(|warning| WORDING.is_match(warning))
}
