import { mirrorQuestion } from "../capture/mirror.js";
import { api } from "../lib/api.js";
import { h, poll, redraw } from "../lib/dom.js";
import { Pictures } from "../lib/pictures.js";
import { toast } from "../lib/toast.js";
import { conditionsPanel } from "./conditions.js";
import { header } from "./header.js";
import { describe, historyList } from "./history.js";
import { listenForKeys } from "./keys.js";
import { odontogramPanel } from "./odontogram.js";
import { Review } from "./state.js";
import { toothPanel } from "./tooth.js";
import { viewerPanel } from "./viewer.js";

const LOOK_FOR_CHANGES_MS = 3000;

function cautions(review) {
  const { visit } = review.view;
  const sideUnknown = review.record.photos.some(({ view }) => visit.technique[view] === null);
  return [
    sideUnknown && mirrorQuestion(visit, (view) => review.update(view)),
    review.record.warnings.map((warning) => h("p.callout.warn", warning)),
  ];
}

export async function reviewPage({ id, signal }) {
  const review = new Review(await api.get(`/visits/${id}`, {}, signal));
  const pictures = new Pictures(signal);

  /** A part that is drawn again whenever the visit changes, or also when the selection does. */
  function part(selector, content, { followsSelection } = {}) {
    const element = h(selector);
    let drawnFrom;
    review.addEventListener("change", () => {
      if (followsSelection || drawnFrom !== review.view) redraw(element, content(review, pictures));
      drawnFrom = review.view;
    });
    return element;
  }

  const page = h("div.page.review", { "data-title": "Review" },
    part("div.heading", header), part("div.cautions", cautions),
    h("div.columns",
      h("div", odontogramPanel(review, signal), part("section.panel.tooth", toothPanel, { followsSelection: true }),
        part("section.panel.findings", conditionsPanel),
        part("section.panel.log", () => [h("h2", "History"), historyList(review)])),
      viewerPanel(review, pictures)));

  review.addEventListener("theirs", ({ detail }) =>
    toast(`${detail.at(-1).author} — ${describe(detail.at(-1), review.view.history)}`));
  const [firstSeen] = Object.entries(review.record.chart).find(([, entry]) => entry.sightings.length) ?? [];
  review.select(review.toCheck()[0] ?? { fdi: Number(firstSeen) || null });
  listenForKeys(review, signal);
  poll(async () => {
    if ((await api.get(`/visits/${id}/revision`, {}, signal)) > review.view.visit.revision) await review.reload();
  }, LOOK_FOR_CHANGES_MS, signal);
  return page;
}
