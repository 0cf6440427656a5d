//! The document as a Word file: a zip archive of XML parts.

mod body;

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use self::body::{field, paragraph, run};
use super::{Document, image_kind};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// Word asks whether to fill in the page numbers of the contents, which only it can know.
const SETTINGS: &str = "<w:updateFields w:val=\"true\"/><w:compat><w:compatSetting w:name=\"compatibilityMode\" \
    w:uri=\"http://schemas.microsoft.com/office/word\" w:val=\"15\"/></w:compat>";

const BULLETS: &str = "<w:abstractNum w:abstractNumId=\"1\"><w:lvl w:ilvl=\"0\"><w:numFmt \
                       w:val=\"bullet\"/><w:lvlText w:val=\"•\"/><w:pPr><w:ind w:left=\"280\" \
                       w:hanging=\"280\"/></w:pPr></w:lvl></w:abstractNum><w:num \
                       w:numId=\"1\"><w:abstractNumId w:val=\"1\"/></w:num>";

pub fn file(document: &Document) -> ZipResult<Vec<u8>> {
    let logo = format!("logo.{}", image_kind(&document.logo));
    let names = ["styles", "settings", "numbering", "header", "footer"];
    let mut related = Vec::from(names.map(|it| (it, format!("{it}.xml"))));
    related.extend((!document.logo.is_empty()).then(|| ("image", logo.clone())));
    let head = run(&format!("{}\t{}", document.title, document.running_head));
    let pages = [run("Page "), field("PAGE"), run(" of "), field("NUMPAGES")].concat();
    let parts = [
        ("[Content_Types].xml", include_str!("../templates/content-types.xml").into()),
        ("_rels/.rels", relationships(&[("officeDocument", "word/document.xml".into())])),
        ("word/_rels/document.xml.rels", relationships(&related)),
        ("word/document.xml", part("document", &body::of(document))),
        ("word/styles.xml", include_str!("../templates/styles.xml").into()),
        ("word/settings.xml", part("settings", SETTINGS)),
        ("word/numbering.xml", part("numbering", BULLETS)),
        ("word/header.xml", part("hdr", &paragraph("Header", &head))),
        ("word/footer.xml", part("ftr", &paragraph("Footer", &pages))),
    ];

    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let logo = (!document.logo.is_empty()).then(|| (format!("word/{logo}"), &document.logo[..]));
    for (name, bytes) in parts.iter().map(|it| (it.0.into(), it.1.as_bytes())).chain(logo) {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn part(root: &str, content: &str) -> String {
    format!(
        "{DECLARATION}<w:{root} xmlns:w=\"{SCHEMAS}/wordprocessingml/2006/main\" \
         xmlns:r=\"{SCHEMAS}/officeDocument/2006/relationships\">{content}</w:{root}>"
    )
}

/// Each type occurs once, and so serves as the id.
fn relationships(targets: &[(&str, String)]) -> String {
    let all = String::from_iter(targets.iter().map(|(kind, target)| {
        format!(
            "<Relationship Id=\"{kind}\" \
             Type=\"{SCHEMAS}/officeDocument/2006/relationships/{kind}\" Target=\"{target}\"/>"
        )
    }));
    format!(
        "{DECLARATION}<Relationships \
         xmlns=\"{SCHEMAS}/package/2006/relationships\">{all}</Relationships>"
    )
}
