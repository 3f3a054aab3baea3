// Lays out a report. The content arrives as JSON, so users' text is never read as markup.
#let report = json(bytes(sys.inputs.report))
#let (accent, tint, rule) = report.colours.map(rgb)

#set document(title: report.title, author: ())
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, lang: "en", region: "gb", hyphenate: false)
#set par(leading: 0.58em, spacing: 0.95em)
#set list(spacing: 0.7em)
#set page(paper: "us-letter", margin: (x: 1in, y: 0.9in), footer: context {
  set text(size: 8.5pt, fill: luma(90))
  [#report.footer #h(1fr) Page #counter(page).display("1 of 1", both: true)]
})
#show heading: set text(fill: accent)
#show heading: set block(above: 1.3em, below: 0.75em)
#show heading.where(level: 1): set text(size: 14.5pt)
#show heading.where(level: 2): set text(size: 12pt)
#show figure: set block(spacing: 1.2em)
#show figure.caption: it => block(width: 100%, sticky: it.kind == table, align(left, text(size: 9.5pt)[
  *#it.supplement #context it.counter.display(it.numbering).* #it.body
]))
#show figure.where(kind: table): set figure.caption(position: top)

// A word too long for its cell may break anywhere.
#let wrapped(cell) = cell.replace(regex("\\S{18,}"), word => word.text.clusters().join(sym.zws))

#let grid-of(part) = {
  show figure: set block(breakable: part.rows.len() > 10)
  show table: set text(size: 9.5pt)
  set table.cell(breakable: false)
  figure(caption: part.caption, table(
    columns: part.widths.map(width => width * 1fr),
    align: (x, y) => (if x < part.numbers_from { left } else { right }) + (if y == 0 { bottom } else { top }),
    fill: (_, y) => if y == 0 { tint },
    stroke: (_, _) => (bottom: 0.5pt + rule),
    inset: (x: 5pt, y: 4.5pt),
    table.header(..part.header.map(cell => strong(wrapped(cell)))),
    ..part.rows.flatten().map(wrapped),
  ))
}

#block(below: 0.9em, text(size: 20pt, weight: "bold", fill: accent, wrapped(report.title)))
#text(fill: luma(90), report.subtitle)

#for part in report.blocks {
  if part.kind == "Heading" {
    if part.new_page { pagebreak(weak: true) }
    heading(level: part.level, part.text)
  } else if part.kind == "Paragraph" {
    par[#if part.lead != "" [#strong(part.lead) ]#part.text]
  } else if part.kind == "Callout" {
    block(fill: tint, stroke: (left: 3pt + accent), inset: 9pt, width: 100%, breakable: false, part.text)
  } else if part.kind == "Bullets" {
    list(..part.items)
  } else if part.kind == "Table" {
    grid-of(part)
  } else if part.kind == "Chart" {
    figure(image(bytes(part.svg), format: "svg", width: 100%, alt: part.caption), caption: part.caption)
  } else if part.kind == "Code" {
    text(size: 8.5pt, raw(part.text, block: true))
  }
}
