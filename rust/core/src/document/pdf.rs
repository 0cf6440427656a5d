//! The document as Typst source, and the call of Typst that makes a PDF of it.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Bar, Block, COLOURS, Document, Span, Style, Table, Text, image_kind};
use crate::error::{AtPath, Error, Result};

/// So many characters of a table's text surely fit into the width of the page.
const LINE: u32 = 104;

/// `typst` is the program with any first arguments. Returns the PDF, and why it is no PDF/A, if not.
pub fn compile(document: &Document, typst: &[String]) -> Result<(Vec<u8>, Option<String>)> {
    let folder = tempfile::tempdir().writing(&std::env::temp_dir())?;
    let put = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).writing(folder.path())
    };
    put(&format!("logo.{}", image_kind(&document.logo)), &document.logo)?;
    put("report.typ", source(document).as_bytes())?;
    // An older Typst has no PDF/A, and that forbids a character which no font here has.
    let objection = run(typst, &["--pdf-standard", "a-2b"], folder.path())?;
    if objection.is_some()
        && let Some(problem) = run(typst, &[], folder.path())?
    {
        return Err(Error::Program(format!("Typst made no PDF: {problem}")));
    }
    let file = folder.path().join("report.pdf");
    Ok((fs::read(&file).reading(&file)?, objection))
}

/// Returns its first error.
fn run(typst: &[String], options: &[&str], folder: &Path) -> Result<Option<String>> {
    let mut command = Command::new(&typst[0]);
    command.args(&typst[1..]).args(["compile", "report.typ"]).args(options).current_dir(folder);
    let ended = command.stdin(Stdio::null()).output().reading(Path::new(&typst[0]))?;
    let said = String::from_utf8_lossy(&ended.stderr);
    let error = said.lines().find_map(|it| it.strip_prefix("error: ")).map(String::from);
    Ok((!ended.status.success())
        .then(|| error.unwrap_or_else(|| format!("{} {}", ended.status, said.trim()))))
}

fn source(
    Document { title, running_head, organisation, logo, front, sections }: &Document,
) -> String {
    let logo =
        if logo.is_empty() { "none".into() } else { format!("\"logo.{}\"", image_kind(logo)) };
    let texts =
        [title, running_head, organisation.as_deref().unwrap_or_default()].map(string).join(", ");
    let mut out = format!("{}#report({texts}, {logo}, {{\n", include_str!("templates/page.typ"));
    front.iter().for_each(|it| block(&mut out, it));
    out += "}, {\n";
    for section in sections {
        let start = if section.id == "units" { "pagebreak(weak: true)\n" } else { "" };
        let _ = writeln!(out, "{start}heading({})", string(&section.title));
        section.blocks.iter().for_each(|it| block(&mut out, it));
    }
    out + "})\n"
}

fn block(out: &mut String, block: &Block) {
    let _ = match block {
        Block::Heading(text) => writeln!(out, "heading(level: 2, {})", string(text)),
        Block::Paragraph(text) => writeln!(out, "par({})", content(text, 80)),
        Block::Code(text) => {
            writeln!(out, "listing({})", content(&Text::styled(Style::Code, text), 95))
        }
        Block::Verdict(it) => {
            let reasons = content(&(&it.reasons).into(), 75);
            writeln!(out, "verdict(\"{}\", {}, {reasons})", it.colour(), string(&it.title))
        }
        Block::List(items) => {
            writeln!(
                out,
                "list({})",
                Vec::from_iter(items.iter().map(|it| content(it, 75))).join(", ")
            )
        }
        Block::Facts(it) => table(out, it, false),
        Block::Table(it) => table(out, it, true),
        Block::Bars(all) => bars(out, all),
    };
}

fn table(out: &mut String, Table { columns, rows }: &Table, has_header: bool) -> std::fmt::Result {
    writeln!(
        out,
        "grid-of(({}),",
        String::from_iter(columns.iter().map(|it| format!("{},", it.1)))
    )?;
    if has_header {
        writeln!(out, "head({}),", String::from_iter(columns.iter().map(|it| string(it.0) + ",")))?;
    }
    for row in rows {
        let mut cells = row.cells.iter().zip(columns).map(|(text, column)| content(text, column.1));
        let (whole, first) =
            (if row.is_short() { "whole" } else { "" }, cells.next().unwrap_or_default());
        writeln!(out, "{whole}({first}),{}", String::from_iter(cells.map(|it| it + ",")))?;
    }
    writeln!(out, ")")
}

fn bars(out: &mut String, bars: &[Bar]) -> std::fmt::Result {
    let legend = bars[0].parts().into_iter().zip(COLOURS);
    let legend =
        legend.map(|((status, _), colour)| format!("patch(\"{colour}\", 7pt) + \" {status}   \""));
    writeln!(out, "par({})\nbars(", Vec::from_iter(legend).join(" + "))?;
    for bar in bars {
        let patches = bar.lengths(100).into_iter().zip(COLOURS);
        let patches = String::from_iter(
            patches.map(|(length, colour)| format!("patch(\"{colour}\", {length}%),")),
        );
        let name = content(&(&bar.name).into(), 28);
        writeln!(out, "{name}, stack(dir: ltr, {patches}), {},", string(&bar.figures()))?;
    }
    writeln!(out, ")")
}

/// `width` is the share of the page that it has, in percent.
fn content(text: &Text, width: u32) -> String {
    let span = |Span { text, style, .. }: &Span| {
        let pieces =
            Vec::from_iter(pieces(text, (LINE * width / 100) as usize).into_iter().map(string));
        let function = match style {
            Style::Plain => "",
            Style::Strong => "b",
            Style::Alarm => "a",
            Style::Muted => "m",
            Style::Code => "c",
        };
        match &pieces[..] {
            [only] => format!("{function}({only})"),
            // A long sum would be nested too deeply for Typst.
            _ => format!("{function}(({}).join(k))", pieces.join(",")),
        }
    };
    match &text.0[..] {
        [] => "none".into(),
        [only] => span(only),
        spans => format!("({}).join()", Vec::from_iter(spans.iter().map(span)).join(",")),
    }
}

/// Typst breaks no word, so one that is longer than `most` is cut, after a mark if it has one.
fn pieces(text: &str, most: usize) -> Vec<&str> {
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    for word in text.split_inclusive(char::is_whitespace) {
        let (is_long, mut length) = (word.trim_end().chars().count() > most, 0);
        for (within, character) in word.char_indices().filter(|_| is_long) {
            length += 1;
            if length >= most / 2 || length > 3 && !character.is_alphanumeric() {
                let end = at + within + character.len_utf8();
                pieces.push(&text[start..end]);
                (start, length) = (end, 0);
            }
        }
        at += word.len();
    }
    pieces.push(&text[start..]);
    pieces
}

fn string(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "    ")
    )
}
