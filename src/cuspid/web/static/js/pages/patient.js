import { api } from "../lib/api.js";
import { menu } from "../lib/dialog.js";
import { go, h, refresh } from "../lib/dom.js";
import { addVisit, confirmDeletion, editPatient, editVisit } from "../lib/forms.js";
import { icon } from "../lib/icons.js";
import { toast } from "../lib/toast.js";
import * as words from "../lib/words.js";
import { reportsMenu } from "../review/header.js";

const TRENDS = {
  new: ["bad", "Newly found"],
  deeper: ["bad", "Deeper"],
  treated: ["good", "Treated"],
  unchecked: ["unsure", "Check again"],
  other: ["plain", "Changed"],
};

function whatChanged({ teeth, new_conditions: found, gone_conditions: gone }) {
  const line = ([tone, label], ...text) => h("li", h(`span.tag.${tone}`, label), h("span", text));
  const lines = [
    teeth.map(({ fdi, before, after, trend, confirmed }) => line(TRENDS[trend],
      h("b", `Tooth ${words.toothLabel(fdi)}`), ` ${words.stateName(...before)} → ${words.stateName(...after)}`,
      !confirmed && h("span.muted", " (not confirmed at both visits)"))),
    found.map((name) => line(TRENDS.new, words.conditionName(name))),
    gone.map((name) => line(["good", "No longer found"], words.conditionName(name))),
  ].flat();
  return [h("h3", "Since the visit before"),
    lines.length ? h("ul.changes", lines) : h("p.muted", "No change in what both visits show.")];
}

function dmfTag(name, dmf) {
  return dmf && h("span.tag.brand", { title: `${dmf.decayed} decayed, ${dmf.missing} missing, ${dmf.filled} filled` },
    `${name} ${dmf.decayed + dmf.missing + dmf.filled}`);
}

function visitCard({ visit, summary, changes }, _, all) {
  const remove = () => confirmDeletion("Delete this visit?",
    `the visit of ${words.day(visit.day)}, its ${words.count(summary.photos, "photo")} and its review`, `/visits/${visit.id}`);
  const thenRefresh = (ask) => async () => (await ask()) && refresh();
  return h("section.panel",
    h("div.heading",
      h("div",
        h("h2", words.day(visit.day)),
        h("p.tags", words.adviceTag(summary.advice), dmfTag("DMFT", summary.permanent), dmfTag("dmft", summary.primary)),
        h("p.muted", words.joined(words.count(summary.photos, "photo"), words.findings(summary),
          summary.signed_by ? `reviewed by ${summary.signed_by}` : summary.advice && "not reviewed yet"))),
      h("div.actions",
        menu("More",
          h("a", { href: `/#/visits/${visit.id}/capture` }, "Photos"),
          h("button", { type: "button", onclick: thenRefresh(() => editVisit(visit)) }, "Edit the visit"),
          all.length > 1 && h("button", { type: "button", onclick: thenRefresh(remove) }, "Delete the visit")),
        summary.advice && reportsMenu(visit.id),
        h("a.button", { href: `/#${words.visitPath(visit.id, summary.stage)}` },
          summary.stage === "capture" ? "Take photos" : "Open chart"))),
    changes && whatChanged(changes));
}

export async function patientPage({ id, signal }) {
  const { patient, visits } = await api.get(`/patients/${id}`, {}, signal);
  const last = visits.at(-1).visit;

  async function remove() {
    const what = `${patient.name}, with ${words.count(visits.length, "visit")} and every photo and correction`;
    if (!(await confirmDeletion("Delete this patient?", what, `/patients/${id}`))) return;
    toast("The patient and their photos are deleted.");
    go("/");
  }

  return h("div.page", { "data-title": "Patient" },
    h("div.heading",
      h("div", h("h1", h("bdi", patient.name)), h("p.muted", words.particulars(patient, last.age))),
      h("div.actions",
        h("button", { type: "button", onclick: remove }, "Delete patient"),
        h("button", { type: "button", onclick: async () => (await editPatient(patient)) && refresh() }, "Edit"),
        h("button.primary", { type: "button", onclick: () => addVisit(id, last) }, icon("plus"), "New visit"))),
    visits.toReversed().map(visitCard));
}
