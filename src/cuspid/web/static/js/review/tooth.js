// The selected tooth: every crop of it, what the model made of it, and the clinician's choices.
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import * as words from "../lib/words.js";
import * as actions from "./actions.js";

const CHOICES = [
  [0, "0", "Sound", "good"], [1, "1", "Early", "warn"], [2, "2", "Deep", "bad"], [3, "3", "Stump", "bad"],
  ["filled", "F", "Filled", "brand", "filled, with no decay"],
  ["missing", "M", "Missing", "plain", "missing through caries"],
  ["absent", "A", "Absent", "plain", "unerupted, shed, or lost to another cause"],
];

function verdictLine(review, { state, grade, doubt, word, decay_probability: probability }) {
  const top = review.record.top_grade;
  const tag = (text) => h(`span.tag.${words.stateTone(state, grade)}`, text);
  if (word) {
    const model = word.model_grade === null ? "uncertain" : words.modelStateName(word.model_grade ? "decayed" : "sound", word.model_grade, top);
    return [tag(words.markName(word.mark)), h("span.muted.small",
      words.joined(word.author, words.moment(word.at), word.shown && `model: ${model.toLowerCase()}`))];
  }
  return [tag(words.modelStateName(state, grade, top)), state !== "not_seen" && h("span.muted.small",
    words.joined("Model", words.about.doubts[doubt], probability != null && `${words.chance(probability)} for decay`))];
}

function cropButton(review, pictures, outline, index, suspect) {
  const record = review.recordOf(outline.place.photo);
  const view = words.joined(words.about.views[record.view] ?? "Photo", record.status !== "ok" && "poor photo");
  const lesions = suspect && record.status === "ok" ? outline.lesions : [];
  return h("button.sighting", {
    type: "button", "data-key": `crop-${index}`, "aria-pressed": String(review.isSelected(outline)),
    onclick: () => review.select(outline),
  }, pictures.crop(outline.place.photo, record, outline.box, "Close-up", lesions), h("span", view));
}

/** The one that decided the finding, and then the largest: a sliver comes last. */
function tellingFirst(review, [first, ...others]) {
  const size = ({ box: [x0, y0, x1, y1], place }) => Math.min(x1 - x0, y1 - y0) / review.recordOf(place.photo).width;
  return [first, ...others.sort((a, b) => size(b) - size(a))];
}

export function toothPanel(review, pictures) {
  const { fdi, place } = review.selection;
  const finding = review.finding(review.selection);
  if (!finding) return h("p.muted", "Choose a tooth on the chart or in a photo to see it close up.");
  const suspect = ["decayed", "uncertain"].includes(finding.state);
  const step = (label, by) => h("button.quiet.square", {
    type: "button", "data-key": label, "aria-label": label, onclick: () => actions.stepAlong(review, by),
  }, icon(by < 0 ? "back" : "next"));
  const choice = ([mark, key, label, tone, meaning]) => h(`button.${tone}`, {
    type: "button", "data-key": key, "aria-keyshortcuts": key, title: words.capital(meaning ?? words.about.grades[mark]),
    "aria-pressed": String(finding.word?.mark === mark), disabled: !fdi && tone === "plain",
    onclick: () => actions.mark(review, mark),
  }, h("b", key), label);
  return [
    h("div.heading",
      h("h2", fdi ? [`Tooth ${words.toothLabel(fdi)} `, h("small", words.about.teeth[fdi].name)] : "Tooth with no number"),
      h("div.actions", step("Previous tooth", -1), step("Next tooth", 1))),
    h("p.tags", { role: "status" }, verdictLine(review, finding)),
    h("div.sightings", finding.outlines.length
      ? tellingFirst(review, finding.outlines).map((outline, index) => cropButton(review, pictures, outline, index, suspect))
      : h("p.muted", "No photo shows this tooth under its number. If you can see it in one, add a box there.")),
    h("div.marks", { role: "group", "aria-label": "Your finding" }, CHOICES.map(choice)),
    h("div.actions.spread",
      h("button.small", { type: "button", "data-key": "number", disabled: !place, onclick: () => actions.renumber(review) },
        fdi ? "Change number" : "Give a number", h("kbd", "N")),
      !finding.word && finding.grade != null && h("button.small.primary", {
        type: "button", "data-key": "confirm", onclick: () => actions.confirm(review),
      }, icon("check"), `Confirm ${words.stateName(finding.state, finding.grade).toLowerCase()}`, h("kbd", "C"))),
  ];
}
