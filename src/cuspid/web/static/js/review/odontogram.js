// The reports' own drawing of the chart, made clickable.
import { address, request } from "../lib/api.js";
import { h, keepInView, redraw } from "../lib/dom.js";
import { preferences } from "../lib/preferences.js";
import { count } from "../lib/words.js";
import { nextToCheck } from "./actions.js";

const LEGEND = ["✓ sound", "1–3 grade", "? may be decayed", "½ partly seen", "C clinician's entry", "B, O, L surfaces seen"];

export function odontogramPanel(review, signal) {
  const [drawing, status] = [h("div.chart"), h("div.heading")];
  let bothSets = false;
  let wanted;

  function highlight() {
    const teeth = [...drawing.querySelectorAll("[data-fdi]")];
    const selected = teeth.find((tooth) => Number(tooth.dataset.fdi) === review.selection.fdi);
    for (const tooth of teeth) {
      tooth.setAttribute("aria-pressed", tooth === selected);
      tooth.setAttribute("tabindex", tooth === (selected ?? teeth[0]) ? 0 : -1);
    }
    keepInView(drawing, selected);
    if (drawing.contains(document.activeElement)) selected?.focus({ preventScroll: true });
  }

  async function fetchDrawing() {
    const path = address(`/visits/${review.id}/odontogram.svg`, { notation: preferences.notation, dentition: bothSets ? "mixed" : null });
    const key = `${path} ${review.view.visit.revision}`;
    if (key === wanted) return;
    wanted = key;
    const text = await (await request(path, { signal })).text();
    if (key !== wanted) return;
    const chart = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    for (const tooth of chart.querySelectorAll("[data-fdi]")) {
      tooth.setAttribute("role", "button");
      tooth.setAttribute("data-key", tooth.getAttribute("data-fdi"));
      tooth.setAttribute("tabindex", -1);
    }
    redraw(drawing, chart);
    highlight();
  }

  function choose(event) {
    const fdi = Number(event.target.closest("[data-fdi]")?.dataset.fdi);
    if (fdi && (event.type === "click" || event.key === "Enter")) review.select({ fdi });
  }

  function draw() {
    const waiting = review.toCheck().length;
    const toggle = () => {
      bothSets = !bothSets;
      draw();
    };
    redraw(status, h("h2", "Chart"), h("div.actions",
      review.record.dentition !== "mixed" && h("button.quiet.small", {
        type: "button", "data-key": "sets", "aria-pressed": String(bothSets), onclick: toggle,
      }, "Both dentitions"),
      waiting > 0 && h("button.small", { type: "button", "data-key": "next", onclick: () => nextToCheck(review) },
        `${count(waiting, "tooth", "teeth")} to check`, h("kbd", "J"))));
    highlight();
    return fetchDrawing();
  }

  drawing.addEventListener("click", choose);
  drawing.addEventListener("keydown", choose);
  review.addEventListener("change", draw);
  return h("section.panel.chart-panel", status, drawing,
    h("p.legend", LEGEND.map((item) => h("span", item))));
}
