//! What was seen to be particular to each of two runs.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use valpack_outline::Circumstances;

const DAY: f64 = 86_400.0;

fn pattern(parts: &[&str]) -> Regex {
    Regex::new(&parts.join("|")).expect("the pattern is valid")
}

static TIMES: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
    pattern(&[
        r"\d{4}[-/]\d\d[-/]\d\d|\d\d/\d\d/\d+|\d\d?:\d\d(:\d\d(\.\d+)?)?",
        r"(?-u:\b)(Mon|Tue|Wed|Thu|Fri|Sat|Sun)([a-z]*day)?(?-u:\b)",
        &format!(r"\d\d?[ -]{month}[ -]\d+|{month} +\d\d?(, \d{{4}}| [\d:]{{8}} \d{{4}})?"),
        r"\d+(\.\d+)?(e-\d+)? ?([nmµu]?s|secs?|(milli)?seconds?|mins?|minutes?)(?-u:\b)",
    ])
});

/// A log does not say what its run's folders were.
static TEMPORARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r#"[^\s'"`(]*Rtmp[^\s'"`)]*"#, r"file[[:xdigit:]]{8,}"]));

/// An address, or a name that may have come from `tempfile()`. No number starts like either.
static HEXADECIMAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r"0x[[:xdigit:]]{6,16}", r"[\w.]*[0-9a-f]{6,}"]));

pub struct Noise<'a> {
    /// The old and the new. Those of a log are empty.
    runs: [&'a Circumstances; 2],
    /// Both runs' names are taken out of both texts, so what was the same stays so.
    names: Vec<&'a (String, String)>,
}

impl<'a> Noise<'a> {
    pub fn new(runs: [&'a Circumstances; 2]) -> Self {
        let is_particular = |(_, name): &&(String, String)| {
            let is_shared = runs.iter().all(|run| run.names.iter().any(|it| it.1 == *name));
            !name.is_empty() && (name.contains('/') || !is_shared)
        };
        let mut names =
            Vec::from_iter(runs.iter().flat_map(|run| &run.names).filter(is_particular));
        names.sort_by_key(|(_, name)| Reverse(name.len()));
        Self { runs, names }
    }

    pub fn without_circumstances(&self, text: &str) -> String {
        let mut text = Cow::Borrowed(text);
        for (role, name) in &self.names {
            if text.contains(name) {
                text = text.replace(name, &format!("<{role}>")).into();
            }
        }
        // One run may have more libraries on its path than the other.
        while text.contains("<library>:<library>") {
            text = text.replace("<library>:<library>", "<library>").into();
        }
        if self.runs.iter().any(|run| run.names.is_empty()) {
            text = TEMPORARY.replace_all(&text, "<temporary>").into_owned().into();
        }
        HEXADECIMAL
            .replace_all(&text, |found: &Captures| self.without_hexadecimal(&found[0]))
            .into()
    }

    pub fn without_times(text: &str) -> String {
        TIMES.replace_all(text, "<time>").into()
    }

    fn without_hexadecimal(&self, word: &str) -> String {
        if let Some(Ok(address)) = word.strip_prefix("0x").map(|it| u64::from_str_radix(it, 16)) {
            let is_address = self.runs.iter().any(|run| (run.heap / 2..1 << 48).contains(&address));
            return if is_address { "<address>" } else { word }.into();
        }
        // tempfile() ends a name with the process's id and a random number. An extension may follow.
        let start_of_tail = |run: &&Circumstances| {
            let id = format!("{:x}", run.process);
            let is_tail = |&at: &usize| {
                let random = &word[at + id.len()..];
                (4..=10).contains(&random.len()) && random.chars().all(|it| it.is_ascii_hexdigit())
            };
            word.match_indices(&id).map(|(at, _)| at).find(is_tail).filter(|_| run.process > 0)
        };
        match self.runs.iter().filter_map(start_of_tail).min() {
            Some(at) if word.parse::<f64>().is_err() => format!("{}<random>", &word[..at]),
            _ => word.into(),
        }
    }

    /// Some clocks count whole seconds.
    pub fn is_during(&self, run: usize, moment: f64) -> bool {
        let Circumstances { started, elapsed, .. } = *self.runs[run];
        started > 0.0 && (started - 1.0..started + elapsed + 1.0).contains(&moment)
    }

    pub fn are_process_ids(&self, numbers: [f64; 2]) -> bool {
        numbers == self.runs.map(|run| f64::from(run.process))
    }

    /// Whether each is a moment or a duration that the clock could have given in its run.
    pub fn are_times(&self, numbers: [f64; 2]) -> bool {
        // proc.time() counts milliseconds. Two moments differ by a multiple of a double's last place.
        let is_in_ticks = |seconds: f64| {
            [1e3, (1 << 22) as f64]
                .iter()
                .any(|rate| (seconds * rate - (seconds * rate).round()).abs() < 1e-6)
        };
        numbers.iter().zip(self.runs).all(|(&number, run)| {
            let is_duration = (0.0..=run.elapsed + 0.01).contains(&number) && is_in_ticks(number);
            let is_now = |seconds: f64| (seconds - run.started).abs() <= DAY + run.elapsed;
            run.started > 0.0
                && (is_duration || [1.0, 1e-3, DAY].iter().any(|unit| is_now(number * unit)))
        })
    }
}
