import { api } from "../lib/api.js";
import { h, poll, redraw } from "../lib/dom.js";
import { addPatient } from "../lib/forms.js";
import { icon } from "../lib/icons.js";
import { about, adviceTag, day, findings, number, particulars, visitPath } from "../lib/words.js";

const PAGE_SIZE = 50;
const STAGES = { review: "To review", capture: "No photos", reviewed: "Reviewed", "": "All" };

// Kept while the app is open, so that coming back from a patient finds the list as it was left.
const query = { search: "", stage: "review", offset: 0 };

function row({ patient, visit, summary, ...details }) {
  return h("li.row",
    h("div.who",
      h("a.stretched", { href: `/#${visitPath(visit, summary.stage)}` }, h("bdi", details.name)),
      h("span.muted.small", particulars(details, details.age))),
    h("div.advice", adviceTag(summary.advice)),
    h("div.found", findings(summary)),
    h("div.when.muted.small", day(details.day),
      summary.signed_by && h("span.signed", icon("check"), summary.signed_by)),
    h("a.all-visits.small", { href: `/#/patients/${patient}`, "aria-label": `Visits of ${details.name}` }, "Visits"));
}

function nothing(total) {
  if (query.search) return h("div.empty", h("h2", "Nobody matches"), h("p", "Try part of a name, a record number, a school or a class."));
  if (total) return h("div.empty", h("h2", query.stage === "review" ? "Nothing is waiting for review" : "Nobody is at this stage"));
  return h("div.empty",
    h("img.drawing", { src: "/brand/guide/front.jpg", alt: "" }),
    h("h2", "Start with your first patient"),
    h("p", "Six phone photos give a tooth chart to review, a report for the patient and a place on the referral list."),
    about.local && h("p", "Have photos already? ", h("a", { href: "/#/data" }, "Import a folder"), "."));
}

export async function workListPage({ signal }) {
  const tabs = h("div.tabs", { role: "group", "aria-label": "Stage" });
  const results = h("div.panel.flush");
  let asked = 0;
  let shown = "";

  async function load(changes = {}) {
    const turn = ++asked;
    const list = await api.get("/patients", { ...Object.assign(query, changes), limit: PAGE_SIZE }, signal);
    if (turn !== asked) return;
    if (!list.rows.length && query.offset) return load({ offset: 0 });
    const content = JSON.stringify([query, list]);
    if (content !== shown) draw(list);
    shown = content;
  }

  function draw({ rows, counts }) {
    const all = { ...counts, "": Object.values(counts).reduce((a, b) => a + b) };
    redraw(tabs, Object.entries(STAGES).map(([stage, label]) => h("button", {
      type: "button", "data-key": label, "aria-pressed": String(stage === query.stage),
      onclick: () => load({ stage, offset: 0 }),
    }, label, h("span", number(all[stage])))));
    const end = query.offset + rows.length;
    const pager = (label, offset, disabled) =>
      h("button", { type: "button", "data-key": label, disabled, onclick: () => load({ offset }) }, label);
    redraw(results, rows.length ? h("ul.rows", rows.map(row)) : nothing(all[""]),
      all[query.stage] > PAGE_SIZE && h("div.pager",
        h("span.muted.small", `${number(query.offset + 1)}–${number(end)} of ${number(all[query.stage])}`),
        pager("Previous", query.offset - PAGE_SIZE, query.offset === 0),
        pager("Next", end, end >= all[query.stage])));
  }

  await load();
  poll(load, 5000, signal);
  return h("div.page",
    h("div.heading",
      h("div", h("h1", "Work list"), h("p.muted.wide-only", "The most urgent first, then the most uncertain.")),
      h("button.primary", { type: "button", onclick: addPatient }, icon("plus"), "New patient")),
    h("div.filters", tabs, h("input", {
      type: "search", value: query.search, maxlength: 200, "aria-label": "Search patients",
      placeholder: "Search name, number, school or class",
      oninput: ({ target }) => load({ search: target.value, stage: target.value ? "" : "review", offset: 0 }),
    })),
    results);
}
