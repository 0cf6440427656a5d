//! The document as one page that needs no network.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::escape;

use super::{Bar, Block, COLOURS, Document, Link, Span, Style, Table, Text};

pub const STYLE: &str = include_str!("templates/page.css");

const CONTROLS: &str = r#"<form id="controls">
<label>Search <input id="search" type="search" placeholder="package, unit, reason or message"></label>
<label>Status <select id="status"><option value="">all</option><option>pass</option><option>fail</option><option>skip</option><option>harness</option></select></label>
<span id="showing" role="status"></span>
</form>
"#;

struct Page<'a> {
    out: String,
    /// The way from the page to the bundle, for a URL. It is empty or ends in a slash.
    bundle: &'a str,
}

pub fn page(document: &Document, bundle: &str) -> String {
    let Document { title, running_head, organisation, logo, front, sections } = document;
    let (in_css, title) = ([title, running_head].map(|it| css_string(it)), escape(title));
    let mut page = Page { out: String::new(), bundle };
    page.put(format_args!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta \
         name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta \
         http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; \
         style-src 'unsafe-inline'; script-src \
         'unsafe-inline'\">\n<title>{title}</title>\n<style>{STYLE}@page {{ @top-left {{ content: \
         {}; }} @top-right {{ content: {}; }} }}</style>\n</head>\n<body>\n<div \
         id=\"front\">\n<header>",
        in_css[0], in_css[1]
    ));
    if !logo.is_empty() {
        let (kind, bytes) = (super::image_kind(logo), BASE64_STANDARD.encode(logo));
        page.put(format_args!("<img alt=\"\" src=\"data:image/{kind};base64,{bytes}\">"));
    }
    let (organisation, head) =
        (escape(organisation.as_deref().unwrap_or_default()), escape(running_head));
    page.put(format_args!(
        "<p>{organisation}</p><h1>{title}</h1><p class=\"muted\">{head}</p></header>\n"
    ));
    front.iter().for_each(|it| page.block(it));
    page.out += "</div>\n<nav><h2>Contents</h2>\n";
    sections
        .iter()
        .for_each(|it| page.put(format_args!("<a href=\"#{}\">{}</a>\n", it.id, it.title)));
    page.out += "</nav>\n";
    for section in sections {
        let controls = if section.id == "units" { CONTROLS } else { "" };
        page.put(format_args!(
            "<section id=\"{}\">\n<h2>{}</h2>\n{controls}",
            section.id, section.title
        ));
        section.blocks.iter().for_each(|it| page.block(it));
        page.out += "</section>\n";
    }
    page.out + "<script>" + include_str!("templates/page.js") + "</script>\n</body>\n</html>\n"
}

/// As it stands in a page.
pub fn fragment(block: &Block) -> String {
    let mut page = Page { out: String::new(), bundle: "" };
    page.block(block);
    page.out
}

impl Page<'_> {
    fn put(&mut self, text: std::fmt::Arguments) {
        let _ = self.out.write_fmt(text);
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Heading(text) => self.put(format_args!("<h3>{}</h3>", escape(text))),
            Block::Paragraph(text) => self.element("p", text),
            Block::Code(text) => self.put(format_args!("<pre>\n{}</pre>", escape(text))),
            Block::Verdict(it) => self.put(format_args!(
                "<div id=\"conclusion\" style=\"border-left-color:#{}\"><h2>{}</h2><p>{}</p></div>",
                it.colour(),
                escape(&it.title),
                escape(&it.reasons)
            )),
            Block::List(items) => {
                self.out += "<ul>";
                items.iter().for_each(|it| self.element("li", it));
                self.out += "</ul>";
            }
            Block::Facts(table) => self.table(table, false),
            Block::Table(table) => self.table(table, true),
            Block::Bars(bars) => self.bars(bars),
        }
        self.out += "\n";
    }

    fn table(&mut self, Table { columns, rows }: &Table, has_header: bool) {
        self.out += "<table>";
        columns.iter().for_each(|it| self.put(format_args!("<col style=\"width:{}%\">", it.1)));
        if has_header {
            self.out += "<thead><tr>";
            columns.iter().for_each(|it| self.put(format_args!("<th>{}</th>", it.0)));
            self.out += "</tr></thead>";
        }
        for row in rows {
            match row.unit {
                Some(place) => self.put(format_args!("\n<tr id=\"unit-{place}\">")),
                None => self.out += "\n<tr>",
            }
            row.cells.iter().for_each(|it| self.element("td", it));
            self.out += "</tr>";
        }
        self.out += "</table>";
    }

    fn bars(&mut self, bars: &[Bar]) {
        self.out += "<p class=\"legend\">";
        for ((status, _), colour) in bars[0].parts().into_iter().zip(COLOURS) {
            self.put(format_args!("<i style=\"background:#{colour}\"></i>{status} "));
        }
        self.out += "</p><div class=\"bars\">";
        for bar in bars {
            self.put(format_args!("\n<div><span>{}</span><span class=\"bar\">", escape(&bar.name)));
            for (length, colour) in bar.lengths(100).into_iter().zip(COLOURS).filter(|it| it.0 > 0)
            {
                self.put(format_args!("<i style=\"flex:{length};background:#{colour}\"></i>"));
            }
            self.put(format_args!("</span><span class=\"number\">{}</span></div>", bar.figures()));
        }
        self.out += "</div>";
    }

    fn element(&mut self, tag: &str, text: &Text) {
        self.out.extend(["<", tag, ">"]);
        for Span { text, style, link } in &text.0 {
            let (start, end) = match style {
                Style::Plain => ("", ""),
                Style::Strong => ("<b>", "</b>"),
                Style::Alarm => ("<strong>", "</strong>"),
                Style::Muted => ("<span class=\"muted\">", "</span>"),
                Style::Code => ("<code>", "</code>"),
            };
            let (text, bundle) = (escape(text), self.bundle);
            match link {
                None => self.out.extend([start, &text, end]),
                Some(Link::Unit(place)) => {
                    self.put(format_args!("<a href=\"#unit-{place}\">{text}</a>"))
                }
                Some(Link::File(path)) => {
                    self.put(format_args!("<a href=\"{bundle}{}\">{text}</a>", in_url(path)))
                }
            }
        }
        self.out.extend(["</", tag, ">"]);
    }
}

pub fn in_url(path: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(path, UNSAFE).to_string()
}

/// Only letters and digits stand for themselves, so that nothing can end the string or its element.
fn css_string(text: &str) -> String {
    let written =
        |it: char| if it.is_alphanumeric() { it.into() } else { format!("\\{:x} ", u32::from(it)) };
    format!("\"{}\"", String::from_iter(text.chars().map(written)))
}
