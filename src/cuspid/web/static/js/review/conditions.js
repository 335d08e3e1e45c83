import { h } from "../lib/dom.js";
import { about, chance, conditionName, joined, moment } from "../lib/words.js";
import { apply } from "./actions.js";

const STATES = { found: ["warn", "Found"], uncertain: ["unsure", "Uncertain"], not_found: ["good", "Not found"] };
const MOST_EVIDENCE = 3;

function evidence(review, pictures, name, index) {
  const record = review.record.photos[index];
  const photo = review.view.chart.photo_ids[index];
  const box = record.evidence[name] ?? [0, 0, record.width, record.height];
  return h("button.sighting", { type: "button", "data-key": `${name}-${photo}`, onclick: () => review.show(photo) },
    pictures.crop(photo, record, box, "The region that counted most"),
    h("span", joined(about.views[record.view], chance(record.conditions[name]))));
}

function line(review, pictures, name) {
  const entry = review.record.conditions[name];
  const word = review.view.chart.condition_words[name];
  const [tone, state] = STATES[entry?.state] ?? ["plain", "Not assessed"];
  const judge = (present, label) => h("button.small", {
    type: "button", "data-key": `${name}-${present}`, "aria-pressed": String(word?.present === present),
    onclick: () => apply(review, { kind: "condition", condition: name, present }),
  }, label);
  return h("li", { "aria-label": conditionName(name) },
    h("div.heading",
      h("p.tags", h("b", conditionName(name)), h(`span.tag.${tone}`, state),
        h("span.muted.small.source", word ? joined(word.author, moment(word.at)) : entry && `Model · ${chance(entry.probability)}`)),
      h("div.actions", judge(true, "Present"), judge(false, "Absent"))),
    entry?.photos.length > 0 && h("div.sightings",
      entry.photos.slice(0, MOST_EVIDENCE).map((index) => evidence(review, pictures, name, index))));
}

export function conditionsPanel(review, pictures) {
  // By what the model saw, so that a line does not jump away when it is judged.
  const flagged = (name) => Number(review.record.conditions[name]?.photos.length > 0);
  const names = Object.keys(about.conditions).sort((a, b) => flagged(b) - flagged(a));
  return [h("h2", "Conditions"), h("ul.conditions", names.map((name) => line(review, pictures, name)))];
}
