//! Keeps the dependencies between the core's folders pointing one way.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// A module may use only those before it.
const LAYERS: [&str; 19] = [
    "error", "model", "drift", "judge", "schedule", "qualify", "host", "parallel", "digest",
    "store", "library", "process", "sheet", "drafting", "document", "bundle", "run", "shell",
    "trace",
];

/// These touch no file, process or clock, so every rule in them can be tested as a table.
const PURE: [&str; 5] = ["model", "drift", "judge", "schedule", "qualify"];

/// The layer, path and text of each source file.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&root).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files = files.filter(|file| file.extension().is_some_and(|it| it == "rs"));
    let described = files.map(|file| {
        let name = file.strip_prefix(&root).unwrap().display().to_string();
        let layer = name.split(['/', '.']).next().unwrap().to_string();
        (layer, name, fs::read_to_string(file).unwrap())
    });
    described.filter(|(layer, ..)| layer != "lib").collect()
}

#[test]
fn a_layer_uses_only_those_before_it() {
    let rank = |layer: &str| LAYERS.iter().position(|&one| one == layer);
    let path = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    for (layer, file, text) in sources() {
        let own = rank(&layer).unwrap_or_else(|| panic!("{layer} has no place in LAYERS"));
        for found in path.captures_iter(&text) {
            for used in found[1].split(|c: char| !c.is_alphanumeric() && c != '_') {
                assert!(rank(used).is_none_or(|used| used <= own), "{file} uses {used}");
            }
        }
    }
}

#[test]
fn the_pure_layers_touch_nothing() {
    let effect =
        Regex::new(r"std::(fs|io|env|net|process|thread)\b|\b(Instant|SystemTime)\b").unwrap();
    for (_, file, text) in sources().iter().filter(|(layer, ..)| PURE.contains(&layer.as_str())) {
        assert_eq!(effect.find(text).map(|it| it.as_str()), None, "in {file}");
    }
}
