// A patient's report. All its words and pictures come as data, and are never evaluated.
#let (report, palette, logo, version, complete) = json(bytes(sys.inputs.data))
#let (letter, clinical) = report
#let colour = palette.pairs().map(((name, hex)) => (name, rgb(hex))).to-dict()
#let (ink, muted, paper, wash, brand) = colour
#let tone(name) = colour.at(name, default: muted)
#let tint(name) = colour.at(name + "-tint", default: wash)
#let serif = "Libertinus Serif"

// Keeps a right-to-left name from reordering the words around it.
#let isolated(words) = "\u{2068}" + words + "\u{2069}"
#let picture(svg, ..options) = image(bytes(svg), format: "svg", ..options)
#let rounded(body) = block(radius: 3pt, clip: true, body)
#let small(body) = text(size: 8.5pt, fill: muted, body)
#let note(body) = block(sticky: true, small(body))
#let panel(fill, body, inset: (x: 12pt, y: 10pt)) = block(
  width: 100%, fill: fill, radius: 6pt, inset: inset, body,
)
#let tag(name, words) = box(
  fill: tint(name), radius: 8pt, inset: (x: 5pt), outset: (y: 3pt),
  text(size: 8.5pt, weight: 600, fill: tone(name), words),
)
#let badge(name, symbol, size: 13pt) = {
  let (fill, letters) = (bad: (colour.bad, paper), warn: (colour.warn-bright, ink))
    .at(name, default: (tint(name), tone(name)))
  let look = if symbol == "" { (stroke: (paint: muted, thickness: 0.8pt, dash: "dotted")) } else {
    (fill: fill, stroke: 0.7pt + tone(name))
  }
  box(
    width: size, height: size, radius: 0.3 * size, ..look,
    align(center + horizon, text(size: 0.64 * size, weight: 700, fill: letters, symbol)),
  )
}
#let labelled(mark, label) = box(grid(
  columns: 2, column-gutter: 3pt, align: horizon,
  badge(mark.tone, mark.symbol, size: 12pt), text(size: 8.5pt, label),
))
#let close-up(crop) = stack(
  spacing: 3.5pt,
  if crop.picture != none { rounded(picture(crop.picture, width: 100%, alt: crop.caption)) },
  text(size: 7.5pt, fill: muted, crop.caption),
)
#let tiles(columns, gap, cells) = grid(
  columns: (1fr,) * columns, column-gutter: gap, row-gutter: 9pt,
  ..cells.map(cell => grid.cell(breakable: false, cell)),
)
#let tooth-tile(tooth, label) = stack(
  spacing: 3pt,
  labelled(tooth.mark, label),
  ..tooth.crops.map(close-up),
)

#set document(title: "Dental photo screening: " + report.name)
#set text(font: "Source Sans Pro", size: 10pt, fill: ink, lang: "en")
#set par(leading: 0.6em, spacing: 0.9em)
#set list(marker: text(fill: muted)[•], spacing: 0.65em)
#set strong(delta: 200)
#set table(stroke: (_, _) => (bottom: 0.5pt + colour.line), inset: (left: 0pt, y: 5pt, right: 12pt))
#show heading: set text(font: serif, weight: 600)
#show heading.where(level: 1): set text(size: 24pt)
#show heading.where(level: 2): set text(size: 15pt)
#show heading.where(level: 2): set block(above: 20pt, below: 9pt)
#show heading.where(level: 3): set text(font: "Source Sans Pro", size: 11pt)
#set page(
  paper: "a4",
  margin: (x: 17mm, top: 25mm, bottom: 20mm),
  header: {
    grid(
      columns: (auto, auto, 1fr), column-gutter: 6pt, align: horizon,
      picture(logo, width: 17pt, alt: "Logo"),
      text(font: serif, size: 15pt, weight: 600, fill: brand)[Cuspid],
      align(right, text(size: 8pt, weight: 600, tracking: 0.7pt, fill: muted, upper[
        Dental photo screening #if report.synthetic != none [· synthetic]
      ])),
    )
    v(-3pt)
    line(length: 100%, stroke: 0.5pt + colour.line)
  },
  footer: context small(grid(
    columns: (1fr, auto), column-gutter: 20pt,
    isolated(report.name),
    [Cuspid #version · page #counter(page).display("1 of 1", both: true)],
  )),
)

// The patient's page

// Placed first, so that they stay on the first page however much was found.
#place(bottom, float: true, clearance: 10pt)[
  === Whatever this report says
  #grid(
    columns: (1fr,) * 3, column-gutter: 6pt, fill: wash, inset: 10pt,
    ..letter.always.map(((lead, rest)) => [#strong(lead) #rest]),
  )
  #small[#report.disclaimer #letter.caution #report.review]
]

#if report.synthetic != none {
  panel(ink, text(fill: paper, weight: 600, report.synthetic), inset: (x: 12pt, y: 7pt))
}
#heading(level: 1, isolated(report.name))
#v(3pt)
#for (label, value) in report.particulars {
  box(inset: (right: 22pt, bottom: 3pt), stack(spacing: 5pt, small(label), strong(isolated(value))))
  sym.zws
}
#if not complete {
  block(small[Letters shown as boxes are in no font of the computer that made this file.])
}

#panel(tint(letter.tone), inset: 16pt)[
  #text(font: serif, size: 20pt, weight: 600, fill: tone(letter.tone), letter.headline)
  #v(-6pt)
  #text(size: 11.5pt, letter.advice)
]

#grid(
  columns: (1fr, auto), column-gutter: 22pt,
  {
    v(10pt)
    [== What the photos showed]
    v(3pt)
    grid(
      columns: (auto, 1fr), column-gutter: 9pt,
      row-gutter: if letter.points.len() > 8 { 8pt } else { 12pt },
      ..letter.points.map(point => (
        badge(point.tone, point.symbol, size: 18pt),
        [#text(size: 11pt, strong(point.title)) \ #text(fill: muted, point.text)],
      )).flatten(),
    )
    block(above: 14pt, text(fill: muted, letter.lookalikes))
  },
  if letter.mouth_map != none {
    pad(top: 8pt, picture(letter.mouth_map, width: 62mm, alt: "Map of the mouth"))
  },
)

#if letter.retakes.len() > 0 [
  === Photos to take again
  #list(..letter.retakes)
]

// The dentist's pages repeat these, so they are left out where they would need another page.
#if letter.close_ups.len() > 0 {
  let row = [
    === To show the dentist
    #tiles(6, 6pt, letter.close_ups.map(close-up))
  ]
  block(height: 1fr, above: 16pt, layout(room => {
    if measure(row, width: room.width).height <= room.height { row }
  }))
}

// The dentist's pages

#pagebreak()
= For the dentist
#v(3pt)
#panel(tint(letter.tone))[
  #text(size: 12pt, weight: 600, fill: tone(letter.tone), clinical.advice)
  #if clinical.reasons.len() > 0 { list(..clinical.reasons) }
]
#if clinical.cautions.len() > 0 {
  panel(wash, clinical.cautions.map(caution => [*Caution.* #caution]).join(parbreak()))
}
#text(fill: muted, report.review)
#if report.review_note != none { panel(wash, report.review_note) }

#block(breakable: false, above: 18pt)[
  == Chart #h(6pt) #text(font: "Source Sans Pro", size: 9.5pt, weight: 400, fill: muted, clinical.chart_title)
  #picture(clinical.odontogram, width: 100%, alt: "Tooth chart")
  #block(clinical.key.map(mark => labelled(mark, mark.name)).join([#h(9pt) ]))
  #small(clinical.chart_note)
]

#if clinical.corrections.len() > 0 [
  == Corrected by a clinician
  #table(
    columns: (3fr, 2fr, 2fr),
    table.header([*Tooth*], [*The clinician says*], [*The model said*]),
    ..clinical.corrections.flatten(),
  )
]

#if clinical.to_examine.len() > 0 [
  == Teeth to examine
  #note(clinical.notes.to_examine)
  #tiles(2, 9pt, clinical.to_examine.map(tooth => block(
    width: 100%, inset: 9pt, radius: 6pt, stroke: 0.6pt + colour.line,
    {
      set block(spacing: 6pt)
      grid(
        columns: (auto, 1fr, auto), column-gutter: 5pt, align: horizon,
        text(size: 14pt, weight: 700, tooth.number),
        text(size: 9pt, weight: 600, tooth.name),
        tag(tooth.mark.tone, tooth.mark.name.split(":").first()),
      )
      block(small(tooth.facts.join(" · ")))
      tiles(3, 4pt, tooth.crops.map(close-up))
    },
  )))
]

#if clinical.unnumbered.len() > 0 [
  == Suspect teeth without a number
  #note(clinical.notes.unnumbered)
  #tiles(6, 5pt, clinical.unnumbered.map(tooth => tooth-tile(tooth, tooth.name)))
]

#if clinical.other_teeth.len() > 0 [
  == Other charted teeth
  #tiles(9, 4pt, clinical.other_teeth.map(tooth => tooth-tile(tooth, strong(tooth.number))))
]

#block(breakable: false, above: 20pt)[
  == Conditions
  #if clinical.conditions.len() > 0 {
    note(clinical.notes.conditions)
    let results = table(
      columns: (auto, auto, auto, 1fr), align: (left, left, right, left),
      table.header([*Condition*], [*Result*], [*Score*], [*In photos*]),
      ..clinical.conditions.map(condition => (
        condition.name,
        tag(condition.tone, condition.result),
        condition.score,
        condition.photos.map(str).join(", "),
      )).flatten(),
    )
    let crops = clinical.conditions.map(condition => condition.crop).filter(crop => crop != none)
    grid(columns: (4fr, 3fr), column-gutter: 14pt, results, tiles(3, 4pt, crops.map(close-up)))
  } else { clinical.notes.no_conditions }
]

#block(breakable: false, above: 20pt)[
  #set text(size: 9pt)
  #tiles(2, 18pt, (("Grades", clinical.grades), ("Models", clinical.models)).map(((title, rows)) => [
    == #title
    #table(columns: (auto, 1fr), ..rows.map(((label, words)) => (strong(label), words)).flatten())
  ]))
  #small(clinical.notes.grades)
]

== Photos
#note(clinical.notes.photos)
#tiles(2, 9pt, clinical.photos.map(photo => stack(
  spacing: 5pt,
  if photo.picture == none { panel(wash, align(center, small[Not shown])) } else {
    let size = if photo.aspect < 1.2 { (height: 72mm) } else { (width: 100%) }
    rounded(picture(photo.picture, alt: "Photo " + str(photo.number), ..size))
  },
  small[
    #text(fill: ink, strong[Photo #photo.number #if photo.title != "" [· #photo.title]])
    #h(3pt) #isolated(photo.file_name)
    #if photo.problem != none { tag("unsure", photo.problem) }
    #if photo.remark != none [\ #photo.remark]
  ],
)))
