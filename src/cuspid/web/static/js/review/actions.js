// What the buttons and the keys do.
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { toast } from "../lib/toast.js";
import { about, toothLabel } from "../lib/words.js";
import { describe } from "./history.js";

const quadrant = (number, teeth) => Array.from({ length: teeth }, (_, index) => number * 10 + index + 1);
const arch = (right, left, teeth) => [...quadrant(right, teeth).reverse(), ...quadrant(left, teeth)];

/** The rows of a chart, from the top. */
export const ARCHES = [arch(1, 2, 8), arch(5, 6, 5), arch(8, 7, 5), arch(4, 3, 8)];

const identity = ({ fdi, place }) => fdi ?? JSON.stringify(place);

async function announce(review, sending) {
  const correction = await sending;
  if (!correction) return;
  const undo = { label: "Undo", run: () => reverse(review, () => correction.revision) };
  toast(describe(correction, review.view.history), correction.undoes === null && undo);
}

export const apply = (review, edit, options) => announce(review, review.send(edit, options));
export const reverse = (review, which) => announce(review, review.undo(which));
export const undo = (review) => reverse(review, () => review.reversible(false));
export const redo = (review) => reverse(review, () => review.reversible(true));

/** Marking a tooth that was waiting to be checked moves on to the next. */
export async function mark(review, value) {
  const { selection } = review;
  // By its outline where it has one: a new photo may have changed the numbers a moment ago.
  const tooth = ["missing", "absent"].includes(value) ? selection.fdi : selection.place ?? selection.fdi;
  if (!tooth) return;
  const waiting = review.toCheck();
  const position = waiting.findIndex((other) => identity(other) === identity(selection));
  const sending = apply(review, { kind: "mark", tooth, mark: value });
  if (position >= 0 && waiting.length > 1) review.select(waiting[(position + 1) % waiting.length]);
  await sending.catch((error) => {
    review.select(selection);
    throw error;
  });
}

export function confirm(review) {
  const { grade, word } = review.finding(review.selection) ?? {};
  if (word || grade == null) return toast(word ? "That tooth is confirmed already." : "The model gave no grade. Choose one.");
  return mark(review, grade);
}

export function nextToCheck(review) {
  const waiting = review.toCheck();
  const position = waiting.findIndex((other) => identity(other) === identity(review.selection));
  if (waiting.length) review.select(waiting[(position + 1) % waiting.length]);
  else toast("No suspect tooth is left to check.");
}

/** Along the rows of the chart, and on from one to the next. */
export function stepAlong(review, step) {
  const teeth = ARCHES.flat().filter((fdi) => fdi in review.record.chart);
  review.select({ fdi: teeth.at((teeth.indexOf(review.selection.fdi) + step) % teeth.length) });
}

export function stepAcross(review, step) {
  const rows = ARCHES.filter((row) => row[0] in review.record.chart);
  const from = rows.findIndex((row) => row.includes(review.selection.fdi));
  const row = rows[from + step];
  const fdi = from >= 0 && row?.[rows[from].indexOf(review.selection.fdi) + (row.length - rows[from].length) / 2];
  if (fdi) review.select({ fdi });
}

export async function renumber(review) {
  const { place, fdi: current } = review.selection;
  if (!place) return;
  const { revision } = review.view.visit;
  const button = (fdi) => h("button", {
    name: "fdi", value: fdi, title: about.teeth[fdi].name, autofocus: fdi === current, "aria-pressed": String(fdi === current),
  }, toothLabel(fdi));
  const halves = (row) => h("div", [row.slice(0, row.length / 2), row.slice(row.length / 2)].map((half) => h("span", half.map(button))));
  const answer = await dialog({
    title: "Which tooth is this?",
    wide: true,
    body: [h("p.muted", "The rest of its arch, in this photo, is counted again from it. The patient's right is on the left."),
      h("div.numbers", ARCHES.map(halves))],
  });
  if (answer) await apply(review, { kind: "number", place, fdi: Number(answer.fdi) }, { revision });
}

export function addBox(review, box) {
  const place = { photo: review.photo, box };
  review.setDrawing(false);
  return apply(review, { kind: "add_box", place }, { then: { fdi: null, place } });
}

export function moveBox(review, place, to) {
  return apply(review, { kind: "move_box", place, to }, { then: { fdi: null, place: { ...place, box: to } } });
}

export function removeBox(review) {
  const { place } = review.selection;
  return place?.photo === review.photo && apply(review, { kind: "remove_box", place });
}
