//! Starts a file of `E()` for each function that lacks evidence. It holds only comments, so it is
//! no evidence until somebody has filled it in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{on_one_line, write_new};
use crate::digest;
use crate::error::{AtPath, Error, Result};
use crate::model::{Record, Requirement};
use crate::qualify::Matrix;

/// Returns the files that are new.
pub fn write_starters(record: &Record, folder: &Path) -> Result<Vec<PathBuf>> {
    let no_plan = || Error::Argument("The record has no plan, and so no requirements".into());
    let mut lacking = BTreeMap::<_, Vec<_>>::new();
    for (requirement, function) in Matrix::of(record).ok_or_else(no_plan)?.lacking {
        lacking.entry((&function.package, &function.name)).or_default().push(requirement);
    }
    let mut written = Vec::new();
    for ((package, name), requirements) in lacking {
        let own = folder.join(package);
        fs::create_dir_all(&own).writing(&own)?;
        let path = own.join(file_name(name));
        written.extend(write_new(&path, &starter(name, &requirements))?.then_some(path));
    }
    Ok(written)
}

/// Two functions must not share one, also where a disk ignores case.
fn file_name(function: &str) -> String {
    let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "._".contains(it);
    if function.chars().all(is_plain) && !function.starts_with('.') {
        return format!("{function}.R");
    }
    let letters = String::from_iter(function.chars().filter(char::is_ascii_alphanumeric));
    format!(
        "{}-{}.R",
        if letters.is_empty() { "operator" } else { &letters },
        &digest::of_bytes(function)[..4]
    )
}

fn starter(function: &str, requirements: &[&Requirement]) -> String {
    let about = requirements.iter().map(|it| on_one_line(&format!("{}: {}", it.id, it.text)));
    let is_syntactic = function.chars().all(|it| it.is_alphanumeric() || "._".contains(it));
    let name = if is_syntactic { function.into() } else { format!("`{}`", on_one_line(function)) };
    format!(
        "# {}\n#\n\
         # Fill in the arguments, and an answer that you know from elsewhere. Then remove each `#`\n\
         # below. Keep the call inside E(), where it counts as checked.\n\n\
         # E(\n#   {name}(<arguments>),\n#   <answer>,\n\
         #   value_comparer = within_tolerance(rel = 1e-8),\n\
         #   .description = \"<what is checked, and where the answer comes from>\"\n# )\n",
        Vec::from_iter(about).join("\n# ")
    )
}
