//! Compares what a unit printed with what its package saved, as `.Rout.save`.

use std::sync::LazyLock;

use regex::Regex;
use valpack_outline::{Circumstances, Expression};

use super::comparer::{Comparer, Rules};
use super::noise::Noise;
use super::text::differing_stretch;
use super::transcript::expressions_in;
use super::unit::aligned;
use crate::model::{Kind, SavedComparison, TOLERANCE};

const LINES_SHOWN: usize = 40;

/// R CMD check leaves these lines out, and packages rely on that.
static UNCOMPARED: LazyLock<Regex> = LazyLock::new(|| {
    let starts = [
        "Time |Loading required (package|namespace)|Package [[:alnum:]]+ loaded",
        "<(environment|promise|pointer|bytecode):|<hashtable|/(CreationDate|ModDate|Producer) |End.Don't show",
    ];
    Regex::new(&format!("^({})", starts.join("|"))).expect("the pattern is valid")
});

/// White space, quotes and rounding make no difference.
pub fn compare_with_saved(kind: Kind, output: &str, saved: &str) -> SavedComparison {
    let [ours, theirs] = [output, saved].map(|text| expressions_in(compared_lines(text)));
    let unknown = Circumstances::default();
    let noise = Noise::new([&unknown; 2]);
    let rules =
        Rules { tolerance: TOLERANCE, noise: &noise, has_read_clock: false, minds_layout: false };
    let mut found = SavedComparison::default();
    for [at_ours, at_theirs] in aligned(&ours, &theirs) {
        let pair: [Option<&Expression>; 2] =
            [at_ours.map(|at| &ours[at]), at_theirs.map(|at| &theirs[at])];
        let code = pair[0].or(pair[1]).map_or("", |it| &it.code);
        // R adds code of its own to both, and the examples may have been run with \donttest.
        if pair.contains(&None) && (kind == Kind::Examples || code == "proc.time()") {
            found.unsaved += usize::from(pair[0].is_some());
            continue;
        }
        found.compared += 1;
        let texts = pair.map(|it| it.map_or("", |it| &it.printed));
        let mut comparer = Comparer::new(rules);
        comparer.texts(texts, &|_| String::new());
        if comparer.gravest.is_some() {
            found.lines.push(format!("In {code}"));
            found.lines.extend(side_by_side(texts));
        }
    }
    found
}

fn compared_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_ignored = false;
    text.lines().filter(move |line| {
        match line.trim_start_matches(['>', '+', ' ', '#']).trim_end() {
            "IGNORE_RDIFF_BEGIN" => is_ignored = true,
            "IGNORE_RDIFF_END" => is_ignored = false,
            _ => {}
        }
        !is_ignored && !UNCOMPARED.is_match(line)
    })
}

fn side_by_side(texts: [&str; 2]) -> Vec<String> {
    let (_, stretch) = differing_stretch(texts);
    let [ours, theirs] = [0, 1].map(|side| {
        let is_same = |at: usize| {
            stretch[0].len() == stretch[1].len()
                && stretch[0][at].split_whitespace().eq(stretch[1][at].split_whitespace())
        };
        let differing = stretch[side].iter().enumerate().filter(|(at, _)| !is_same(*at));
        Vec::from_iter(
            differing.take(LINES_SHOWN).map(|(_, line)| format!("{} {line}", ["<", ">"][side])),
        )
    });
    [ours, vec!["---".into()], theirs].concat()
}
