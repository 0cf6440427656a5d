// The layout. What follows it holds the document's text, all of it in strings.
#let accent = rgb("1F3A5F")
#let grey = rgb("535C66")
#let rule = 0.4pt + rgb("D5D9DD")

#let b = text.with(weight: "bold")
#let a = text.with(weight: "bold", fill: rgb("B3261E"))
#let m = text.with(fill: grey)
#let c = text.with(font: "DejaVu Sans Mono", size: 0.88em)
// A place where a long word may break. It adds no character to the text.
#let k = h(0.01pt)

#let grid-of(widths, ..cells) = {
  set text(size: 8pt)
  set par(leading: 0.45em)
  table(columns: widths.map(it => it * 1fr), stroke: (x: none, y: rule), inset: (x: 3.5pt, y: 3.5pt), ..cells)
}
#let head(..names) = table.header(..names.pos().map(it => table.cell(fill: rgb("EEF1F5"), b(it))))
// One such cell keeps its row on one page.
#let whole = table.cell.with(breakable: false)
#let listing(body) = block(fill: rgb("F4F5F7"), inset: 6pt, width: 100%, text(size: 8.5pt, body))
#let verdict(colour, title, reasons) = block(
  stroke: (left: 5pt + rgb(colour), rest: rule), inset: (x: 12pt, y: 10pt), width: 100%, above: 14pt,
  text(size: 15pt, b(title)) + parbreak() + reasons,
)
#let patch(colour, width) = box(fill: rgb(colour), width: width, height: 7pt)
#let bars(..cells) = {
  set text(size: 8pt)
  grid(columns: (28fr, 50fr, 22fr), gutter: 4pt, align: (left, left, right), ..cells)
}

#let report(title, running-head, organisation, logo, front, body) = {
  set document(title: title)
  set text(font: ("Liberation Sans", "Arial", "Libertinus Serif"), size: 9.5pt, lang: "en", ligatures: false, hyphenate: false)
  set page(
    paper: "a4", margin: (x: 18mm, y: 22mm),
    header: text(size: 8pt, fill: grey, grid(columns: (1fr, auto), gutter: 1em, title, running-head)),
    footer: context align(right, text(size: 8pt, fill: grey, counter(page).display((n, m) => [Page #n of #m], both: true))),
  )
  show heading.where(level: 1): set text(size: 13pt, fill: accent)
  show heading.where(level: 1): set block(above: 20pt, below: 9pt)
  show heading.where(level: 2): set text(size: 10pt)
  show heading.where(level: 2): set block(above: 13pt, below: 6pt)
  grid(
    columns: (1fr, auto), align: bottom, gutter: 1em,
    m(organisation) + parbreak() + text(size: 20pt, fill: accent, b(title)),
    if logo != none { image(logo, height: 14mm, width: 50mm, fit: "contain", alt: "Logo") },
  )
  line(length: 100%, stroke: 1.2pt + accent)
  front
  pagebreak()
  outline(title: "Contents", depth: 1)
  body
}
