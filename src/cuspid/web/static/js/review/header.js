import { api } from "../lib/api.js";
import { dialog, menu } from "../lib/dialog.js";
import { go, h } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { editVisit } from "../lib/forms.js";
import { icon } from "../lib/icons.js";
import { clinician, preferences } from "../lib/preferences.js";
import { toast } from "../lib/toast.js";
import { adviceTag, conditionName, count, day, joined, particulars, toothLabel } from "../lib/words.js";
import { apply, redo, undo } from "./actions.js";
import { showKeys } from "./keys.js";

const FILES = { "report.pdf": "PDF report", "report.html": "Web page", "fhir.json": "FHIR bundle", "result.json": "JSON record" };

export const reportsMenu = (visit) => menu([icon("download"), "Report"], Object.entries(FILES).map(([name, label]) =>
  download("a", `/visits/${visit}/files/${name}`, { notation: preferences.notation }, label)));

/** What a signature would take over from the model, and what it would leave open. */
function signingTerms({ record }) {
  const open = Object.entries(record.chart).filter(([, entry]) => !entry.confirmed);
  const teeth = (state) => open.filter(([, entry]) => entry.state === state).map(([fdi]) => toothLabel(fdi));
  const conditions = (state) => Object.entries(record.conditions)
    .filter(([, entry]) => entry.state === state && !entry.confirmed).map(([name]) => conditionName(name));
  const item = (label, list, text = list.join(", ")) => list.length > 0 && [h("dt", label), h("dd", text)];
  const unnumbered = record.unnumbered.filter(({ state }) => state === "decayed");
  return h("dl.facts",
    item("Accepted as decayed", teeth("decayed")),
    item("Accepted as sound", teeth("sound"), count(teeth("sound").length, "tooth", "teeth")),
    item("Accepted as found", conditions("found")),
    item("Accepted as not found", conditions("not_found")),
    item("Left uncertain", [...teeth("uncertain"), ...conditions("uncertain")]),
    item("Decayed, with no number", unnumbered, `${count(unnumbered.length, "box", "boxes")}: in the referral, but not in DMFT`));
}

async function signOff(review) {
  const name = await clinician();
  const { revision } = review.view.visit;
  const answer = await dialog({
    title: `Sign off as ${name}`,
    action: "Sign off",
    body: [h("p.muted", "Your own entries stand. The model cannot tell a filled or missing tooth, so mark those first."),
      signingTerms(review),
      h("label.field", h("span", "Note for the report"), h("textarea", { name: "note", rows: 2, maxlength: 2000, dir: "auto" }, review.note))],
  });
  if (!answer) return;
  review.note = answer.note; // kept in case someone else has changed the visit meanwhile
  await apply(review, { kind: "sign_off", note: answer.note }, { revision });
}

async function nextPatient() {
  const { rows: [next] } = await api.get("/patients", { stage: "review", limit: 1 });
  go(next ? `/visits/${next.visit}` : "/");
}

async function screenAgain(review) {
  const before = review.view.visit.revision;
  toast("Screening…");
  review.update(await api.post(`/visits/${review.id}/screenings`));
  toast(review.view.visit.revision > before ? "Screened again. Every correction is kept." : "The models say the same as before.");
}

export function header(review) {
  const { visit, summary } = review.view;
  const reversal = (label, picture, action, possible) => h("button.square", {
    type: "button", "data-key": label, "aria-label": label, title: label, disabled: !possible, onclick: () => action(review),
  }, icon(picture));
  const item = (label, onclick) => h("button", { type: "button", onclick }, label);
  const edit = async () => {
    const view = await editVisit(visit);
    if (view) review.update(view);
  };
  return [
    h("div",
      h("h1", h("a", { href: `/#/patients/${visit.patient.id}` }, h("bdi", visit.patient.name))),
      h("p.tags", adviceTag(summary.advice),
        summary.signed_by && h("span.tag.brand", icon("check"), `Reviewed by ${summary.signed_by}`),
        h("span.muted", joined(particulars(visit.patient, visit.age), day(visit.day))))),
    h("div.actions",
      reversal("Undo", "undo", undo, review.reversible(false)), reversal("Redo", "redo", redo, review.reversible(true)),
      menu("More", item("Edit the visit", edit), item("Screen again", () => screenAgain(review)), item("Keys", showKeys)),
      reportsMenu(visit.id),
      summary.signed_by
        ? h("button.primary", { type: "button", onclick: nextPatient }, "Next patient", icon("next"))
        : h("button.primary", { type: "button", "data-key": "sign", disabled: !summary.advice, onclick: () => signOff(review) }, "Sign off")),
  ];
}
