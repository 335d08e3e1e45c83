// A photo with its teeth outlined.
import { address } from "../lib/api.js";
import { h, keepInView, redraw, svg } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { frameOf, rectangle } from "../lib/pictures.js";
import { about, sentence, stateTone, toothLabel } from "../lib/words.js";
import { addBox, moveBox, removeBox } from "./actions.js";
import { drag, drawn, moved, resized } from "./dragging.js";
import { mayBeDecay } from "./state.js";

const SYMBOLS = { uncertain: "?", filled: "F", missing: "M", absent: "A" };

function outlineShape(review, outline, frame, unit, startDrag) {
  const { state, grade, doubt } = review.finding(outline);
  const suspect = !doubt || mayBeDecay(doubt);
  const box = frame.show(outline.box);
  const [x0, y0, x1, y1] = box;
  const selected = review.isSelected(outline);
  const symbol = suspect && (state === "decayed" ? `G${grade}` : SYMBOLS[state]);
  const label = [outline.fdi && toothLabel(outline.fdi), symbol].filter(Boolean).join(" ");
  const save = (to) => moveBox(review, outline.place, frame.store(to));
  const corners = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
  return svg(`g.outline.${suspect ? stateTone(state, grade) : "plain"}${selected ? ".selected" : ""}`, { "data-tooth": outline.fdi ?? "none" },
    svg("rect", {
      ...rectangle(box), rx: unit * 0.3,
      onclick: () => selected || review.select(outline),
      onpointerdown: (event) => selected && startDrag(event, moved(box, frame), save),
    }),
    svg("text", { x: (x0 + x1) / 2, y: y0 + unit * 1.15, "font-size": unit, "stroke-width": unit / 5 }, label),
    selected && corners.map(([cx, cy], index) => svg("circle", {
      cx, cy, r: unit * 0.35, "stroke-width": unit * 1.2,
      onpointerdown: (event) => startDrag(event, resized(corners[(index + 2) % 4]), save),
    })));
}

export function viewerPanel(review, pictures) {
  const [tabs, canvas, tools, notes] = [h("div.photo-tabs"), svg("svg"), h("div.actions.spread"), h("div")];
  const [backdrop, shapes, ghost] = [svg("g"), svg("g"), svg("rect.ghost")];
  canvas.append(backdrop, shapes, ghost);
  canvas.setAttribute("role", "img");
  let shownKey;
  let frame;
  let outlined = true;

  async function startDrag(event, boxFor, save) {
    const place = (box) => Object.entries(rectangle(box)).forEach(([name, value]) => ghost.setAttribute(name, value));
    try {
      const box = await drag(event, canvas, frame, boxFor, place);
      if (box) await save(box);
    } finally {
      place([0, 0, 0, 0]);
    }
  }
  // A finger on the selected box drags it; anywhere else it scrolls the page.
  canvas.addEventListener("touchstart", (event) => event.target.closest(".selected") && event.preventDefault(), { passive: false });
  canvas.addEventListener("pointerdown", (event) => {
    if (review.drawing) startDrag(event, drawn, (box) => addBox(review, frame.store(box)));
  });

  function drawCanvas(record) {
    frame = frameOf(record);
    const key = `${review.photo} ${record.turn}`;
    if (key !== shownKey) backdrop.replaceChildren(pictures.layer(review.photo, frame));
    shownKey = key;
    canvas.setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
    canvas.setAttribute("aria-label", `${about.views[record.view] ?? "Photo"}, with ${record.teeth.length} teeth outlined`);
    canvas.setAttribute("class", review.drawing ? "photo drawing" : "photo");
    // Labels keep one size on the screen, whatever the size of the photo.
    const unit = (canvas.clientWidth < 500 ? 10 : 13) / (canvas.isConnected ? canvas.getScreenCTM().a : 1);
    const outlines = outlined ? review.outlinesIn(review.photo).sort((a, b) => review.isSelected(a) - review.isSelected(b)) : [];
    shapes.replaceChildren(...outlines.map((outline) => outlineShape(review, outline, frame, unit, startDrag)));
  }

  function tab(photo) {
    const { view, status } = review.recordOf(photo);
    return h("button", { type: "button", "data-key": photo, "aria-pressed": String(photo === review.photo), onclick: () => review.show(photo) },
      pictures.thumbnail(photo), h("span", status === "ok" ? about.views[view] ?? "Photo" : "Retake"));
  }

  function draw() {
    const record = review.recordOf(review.photo);
    const tool = (label, options, ...more) => h("button.small", { type: "button", "data-key": label, ...options }, label, more);
    const toggleOutlines = () => {
      outlined = !outlined;
      draw();
    };
    canvas.style.display = record ? "" : "none";
    redraw(tabs, review.view.chart.photo_ids.map(tab),
      h("a.button", { href: `/#/visits/${review.id}/capture` }, icon("camera"), record ? "Add" : "Add photos"));
    keepInView(tabs, tabs.querySelector('[aria-pressed="true"]'));
    redraw(tools, record && [
      h("div.actions",
        tool(review.drawing ? "Drag round the tooth" : "Add a box",
          { "data-key": "add", "aria-pressed": String(review.drawing), onclick: () => review.setDrawing(!review.drawing) }, h("kbd", "B")),
        tool("Remove box", { disabled: review.selection.place?.photo !== review.photo, onclick: () => removeBox(review) })),
      h("div.actions",
        tool("Outlines", { "aria-pressed": String(outlined), onclick: toggleOutlines }),
        h("a.button.small", { href: address(`/photos/${review.photo}/full.jpg`), target: "_blank" }, "Full size")),
    ]);
    redraw(notes, record?.reason && h("p.callout.bad", h("strong", "Not trusted. "), sentence(record.reason)),
      record?.notes.map((note) => h("p.callout.warn", sentence(note))));
    if (record) drawCanvas(record);
  }

  review.addEventListener("change", draw);
  new ResizeObserver(() => canvas.isConnected && draw()).observe(tabs);
  return h("section.panel.viewer", { "aria-label": "Photos" }, tabs, canvas, tools, notes);
}
