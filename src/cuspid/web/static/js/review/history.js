import { h } from "../lib/dom.js";
import { conditionName, count, markName, moment, toothLabel } from "../lib/words.js";

const WORDINGS = {
  mark: ({ tooth, mark }) =>
    `${typeof tooth === "number" ? `Tooth ${toothLabel(tooth)}` : "Unnumbered tooth"}: ${markName(mark).toLowerCase()}`,
  number: ({ fdi }) => `Numbered a tooth ${toothLabel(fdi)}`,
  add_box: () => "Added a box",
  move_box: () => "Moved a box",
  remove_box: () => "Removed a box",
  condition: ({ condition, present }) => `${conditionName(condition)}: ${present ? "confirmed" : "dismissed"}`,
  sign_off: (_, edits) => `Signed off, accepting ${count(edits.length - 1, "finding")}`,
};

export function describe(correction, history) {
  let depth = 0;
  let { edits, undoes } = correction;
  for (; undoes !== null; depth++) ({ edits, undoes } = history.find(({ revision }) => revision === undoes));
  const text = WORDINGS[edits.at(-1).kind](edits.at(-1), edits);
  return depth ? `${depth % 2 ? "Undone" : "Redone"} — ${text}` : text;
}

export function historyList({ view: { history, standing } }) {
  if (!history.length) return h("p.muted", "Nobody has corrected this visit yet.");
  return h("ol.history", history.toReversed().map((correction) => h("li",
    h(standing.includes(correction.revision) ? "span" : "s", describe(correction, history)),
    h("span.muted.small", h("bdi", correction.author), ` · ${moment(correction.at)}`))));
}
