import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { frameOf } from "../lib/pictures.js";
import * as actions from "./actions.js";

const MARKS = { 0: 0, 1: 1, 2: 2, 3: 3, f: "filled", m: "missing", a: "absent" };
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

const COMMANDS = {
  c: actions.confirm,
  j: actions.nextToCheck,
  n: actions.renumber,
  b: (review) => review.setDrawing(!review.drawing),
  escape: (review) => review.setDrawing(false),
  delete: actions.removeBox,
  backspace: actions.removeBox,
  u: actions.undo,
  r: actions.redo,
  "?": showKeys,
};

const HELP = [
  ["0 1 2 3", "Grade the tooth"], ["C", "Confirm the model's grade"],
  ["F M A", "Filled, missing through caries, absent"], ["J", "Next tooth to check"],
  ["← → ↑ ↓", "Move about the chart"], ["N", "Change the number"], ["B", "Draw a box"],
  ["Shift+←", "Move the box, with any arrow"], ["Delete", "Remove the box"], ["U R", "Undo, redo"],
];

export function showKeys() {
  return dialog({
    title: "Keys",
    cancel: "Close",
    body: h("dl.facts", HELP.map(([keys, what]) => [h("dt", keys.split(" ").map((key) => h("kbd", key))), h("dd", what)])),
  });
}

function nudge(review, [right, down]) {
  const { place } = review.selection;
  if (place?.photo !== review.photo) return null;
  const frame = frameOf(review.recordOf(place.photo));
  const step = Math.ceil(frame.width / 200);
  const box = frame.show(place.box).map((value, index) => value + step * (index % 2 ? down : right));
  return actions.moveBox(review, place, frame.store(box));
}

function commandFor(event) {
  // On a French keyboard the digits need Shift, so they go by position.
  const key = event.code.match(/^Digit([0-3])$/)?.[1] ?? event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return key === "z" && (event.shiftKey ? actions.redo : actions.undo);
  if (event.altKey) return null;
  const arrow = ARROWS[key];
  if (arrow && !event.shiftKey) {
    return (review) => (arrow[0] ? actions.stepAlong(review, arrow[0]) : actions.stepAcross(review, arrow[1]));
  }
  if (event.repeat) return null; // a key held down must not grade one tooth after another
  if (arrow) return (review) => nudge(review, arrow);
  return key in MARKS ? (review) => actions.mark(review, MARKS[key]) : COMMANDS[key];
}

export function listenForKeys(review, signal) {
  addEventListener("keydown", (event) => {
    const command = !document.querySelector("dialog") && commandFor(event);
    if (!command) return;
    event.preventDefault();
    command(review);
  }, { signal });
}
