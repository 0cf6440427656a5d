//! The text of a Word file, in WordprocessingML.

use quick_xml::escape::escape;

use crate::document::{Bar, Block, COLOURS, Document, Section, Span, Style, Table, Text, Verdict};

/// Between the margins of an A4 page, in twentieths of a point. The styles have it too.
const WIDTH: u32 = 9866;

const PAGE: &str = "<w:sectPr><w:headerReference w:type=\"default\" \
                    r:id=\"header\"/><w:footerReference w:type=\"default\" \
                    r:id=\"footer\"/><w:pgSz w:w=\"11906\" w:h=\"16838\"/><w:pgMar w:top=\"1250\" \
                    w:right=\"1020\" w:bottom=\"1250\" w:left=\"1020\" w:header=\"600\" \
                    w:footer=\"600\" w:gutter=\"0\"/></w:sectPr>";

/// So many shaded spaces fill the column of the bars.
const BAR_LENGTH: u32 = 100;

pub fn of(Document { title, organisation, logo, front, sections, .. }: &Document) -> String {
    let mut out = String::from("<w:body>");
    out.extend(picture(logo));
    out.extend(
        organisation.iter().map(|it| paragraph("Normal", &runs(&Text::styled(Style::Muted, it)))),
    );
    out += &paragraph("Title", &run(title));
    front.iter().for_each(|it| block(&mut out, it));
    out += &contents(sections);
    for (number, Section { id, title, blocks }) in sections.iter().enumerate() {
        let start = if *id == "units" { "<w:pageBreakBefore/>" } else { "" };
        out += &format!(
            "<w:p><w:pPr><w:pStyle w:val=\"Heading1\"/>{start}</w:pPr><w:bookmarkStart \
             w:id=\"{number}\" w:name=\"{id}\"/>{}<w:bookmarkEnd w:id=\"{number}\"/></w:p>",
            run(title)
        );
        blocks.iter().for_each(|it| block(&mut out, it));
    }
    out + PAGE + "</w:body>"
}

/// At most 14 mm by 50, in Word's units of 36,000 to the millimetre.
fn picture(logo: &[u8]) -> Option<String> {
    let size = imagesize::blob_size(logo).ok()?;
    let [width, height] = [size.width, size.height].map(|it| it.max(1) as f64);
    let scale = 36_000.0 * f64::min(50.0 / width, 14.0 / height);
    let size = format!("cx=\"{:.0}\" cy=\"{:.0}\"", width * scale, height * scale);
    Some(include_str!("../templates/logo.xml").replace("{size}", &size))
}

fn contents(sections: &[Section]) -> String {
    let entries = sections.iter().enumerate().map(|(at, Section { id, title, .. })| {
        let start = if at == 0 { field_start("TOC \\o \"1-1\" \\h") } else { String::new() };
        let end = if at + 1 == sections.len() { mark("end") } else { String::new() };
        let entry = run(&format!("{title}\t")) + &field(&format!("PAGEREF {id} \\h"));
        paragraph(
            "TOC1",
            &format!("{start}<w:hyperlink w:anchor=\"{id}\">{entry}</w:hyperlink>{end}"),
        )
    });
    paragraph("TOCHeading", &run("Contents")) + &String::from_iter(entries)
}

fn block(out: &mut String, block: &Block) {
    match block {
        Block::Heading(text) => *out += &paragraph("Heading2", &run(text)),
        Block::Paragraph(text) => *out += &paragraph("Normal", &runs(text)),
        Block::Code(text) => *out += &paragraph("Listing", &run(text)),
        Block::List(items) => out.extend(items.iter().map(|it| paragraph("ListBullet", &runs(it)))),
        Block::Verdict(it) => *out += &verdict(it),
        Block::Facts(it) => table(out, it, false),
        Block::Table(it) => table(out, it, true),
        Block::Bars(all) => bars(out, all),
    }
}

fn verdict(verdict: &Verdict) -> String {
    let border = format!(
        "<w:pBdr><w:left w:val=\"single\" w:sz=\"40\" w:space=\"10\" \
         w:color=\"{}\"/></w:pBdr><w:ind w:left=\"280\"/>",
        verdict.colour()
    );
    let part = |style, text| {
        format!("<w:p><w:pPr><w:pStyle w:val=\"{style}\"/>{border}</w:pPr>{}</w:p>", run(text))
    };
    part("Conclusion", &verdict.title) + &part("Normal", &verdict.reasons)
}

fn table(out: &mut String, Table { columns, rows }: &Table, has_header: bool) {
    start_table(out, columns.iter().map(|it| it.1));
    if has_header {
        *out += "<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>";
        for (name, _) in columns {
            *out += "<w:tc><w:tcPr><w:shd w:val=\"clear\" w:color=\"auto\" \
                     w:fill=\"EEF1F5\"/></w:tcPr>";
            out.extend([&paragraph("ColumnName", &run(name)), "</w:tc>"]);
        }
        *out += "</w:tr>";
    }
    rows.iter().for_each(|it| row(out, it.is_short(), it.cells.iter().map(runs)));
    end_table(out);
}

fn bars(out: &mut String, bars: &[Bar]) {
    let patch = |(length, colour): (u32, &str)| {
        format!(
            "<w:r><w:rPr><w:shd w:val=\"clear\" w:color=\"auto\" \
             w:fill=\"{colour}\"/></w:rPr><w:t>{}</w:t></w:r>",
            "\u{a0}".repeat(length as usize)
        )
    };
    let legend = bars[0].parts().into_iter().zip(COLOURS);
    let legend =
        legend.map(|((status, _), colour)| patch((4, colour)) + &run(&format!(" {status}   ")));
    *out += &paragraph("Normal", &String::from_iter(legend));
    start_table(out, [28, 50, 22].into_iter());
    for bar in bars {
        let patches =
            String::from_iter(bar.lengths(BAR_LENGTH).into_iter().zip(COLOURS).map(patch));
        row(out, true, [run(&bar.name), patches, run(&bar.figures())].into_iter());
    }
    end_table(out);
}

fn start_table(out: &mut String, percents: impl Iterator<Item = u32>) {
    *out += &format!(
        "<w:tbl><w:tblPr><w:tblStyle w:val=\"Ruled\"/><w:tblW w:w=\"{WIDTH}\" \
         w:type=\"dxa\"/><w:tblLayout w:type=\"fixed\"/></w:tblPr><w:tblGrid>"
    );
    out.extend(percents.map(|it| format!("<w:gridCol w:w=\"{}\"/>", WIDTH * it / 100)));
    *out += "</w:tblGrid>";
}

fn row(out: &mut String, is_short: bool, cells: impl Iterator<Item = String>) {
    *out += if is_short { "<w:tr><w:trPr><w:cantSplit/></w:trPr>" } else { "<w:tr>" };
    cells.for_each(|it| out.extend(["<w:tc>", &paragraph("Cell", &it), "</w:tc>"]));
    *out += "</w:tr>";
}

/// Word would join two tables that have no paragraph between them.
fn end_table(out: &mut String) {
    *out += "</w:tbl><w:p><w:pPr><w:spacing w:before=\"0\" w:after=\"0\" w:line=\"100\" \
             w:lineRule=\"exact\"/></w:pPr></w:p>";
}

pub fn paragraph(style: &str, runs: &str) -> String {
    format!("<w:p><w:pPr><w:pStyle w:val=\"{style}\"/></w:pPr>{runs}</w:p>")
}

pub fn run(text: &str) -> String {
    styled_run("", text)
}

fn runs(text: &Text) -> String {
    let of_span = |Span { text, style, .. }: &Span| match style {
        Style::Plain => run(text),
        _ => styled_run(&format!("<w:rPr><w:rStyle w:val=\"{style:?}\"/></w:rPr>"), text),
    };
    text.0.iter().map(of_span).collect()
}

fn styled_run(properties: &str, text: &str) -> String {
    const START: &str = "<w:t xml:space=\"preserve\">";
    let text = escape(text).replace('\n', &format!("</w:t><w:br/>{START}"));
    format!(
        "<w:r>{properties}{START}{}</w:t></w:r>",
        text.replace('\t', &format!("</w:t><w:tab/>{START}"))
    )
}

pub fn field(instruction: &str) -> String {
    field_start(instruction) + &mark("end")
}

fn field_start(instruction: &str) -> String {
    let instruction =
        format!("<w:r><w:instrText xml:space=\"preserve\"> {instruction} </w:instrText></w:r>");
    mark("begin") + &instruction + &mark("separate")
}

fn mark(kind: &str) -> String {
    format!("<w:r><w:fldChar w:fldCharType=\"{kind}\"/></w:r>")
}
