import { api } from "../lib/api.js";
import { h, redraw, table } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { icon } from "../lib/icons.js";
import { preferences } from "../lib/preferences.js";
import { conditionName, count, markName, number, percent } from "../lib/words.js";

const stat = (value, label, tone) => h(tone ? `div.stat.${tone}` : "div.stat", h("b", value), label);
const right = (text) => h("th.number", { scope: "col" }, text);
const fraction = ({ count, total }) => `${number(count)}\u00a0of\u00a0${number(total)}`;
const range = ({ low, high }) => `${Math.round(low * 100)}–${percent(high)}`;

function shareRow(label, share) {
  const width = (part) => `${part * 100}%`;
  return h("tr", h("th", { scope: "row" }, label),
    h("td.meter", { "aria-hidden": "true" }, h("div",
      h("i", { style: { width: width(share.value) } }),
      h("u", { style: { left: width(share.low), width: width(share.high - share.low) } }))),
    h("td.number", h("b", percent(share.value))), h("td.number.muted", range(share)),
    h("td.number.muted", fraction(share)));
}

const shares = (first, rows) =>
  table([first, h("th.meter", { "aria-hidden": "true" }), right("Share"), right("95% interval"), right("Patients")], rows, { class: "shares" });

function prevalence({ prevalence, assessed, reviewed }) {
  const rows = Object.entries(prevalence).map(([name, share]) => shareRow(name === "Caries" ? "Caries, on a photo as a whole" : name, share));
  return h("section.panel", h("h2", "Prevalence"), rows.length ? [
    h("p.muted", assessed > reviewed
      ? "Each patient's last visit. Until a visit is reviewed, its findings are the model's."
      : "Each patient's last visit, as reviewed."),
    shares("Finding", rows),
  ] : h("p.muted", "Nobody has usable photos yet."));
}

function experience(name, teeth, index) {
  return h("div", h("h3", `${name}, ${teeth} teeth`), index ? [
    h("div.stats",
      stat(index.mean.toFixed(2), `mean ${name}`, "brand"),
      stat(index.significant_caries_index.toFixed(2), "worst third (SiC)"),
      stat(percent(index.caries_free.value), `with ${name} 0`)),
    h("p.muted.small", `Decayed ${index.decayed.toFixed(2)}, missing ${index.missing.toFixed(2)}, filled ${index.filled.toFixed(2)}. `,
      `From ${count(index.patients, "patient")}, with ${index.teeth_assessed.toFixed(1)} teeth assessed in each on average.`),
  ] : h("p.muted", `No reviewed patient has ${teeth} teeth charted.`));
}

function matrix(pairs) {
  const marks = [0, 1, 2, 3];
  const teeth = (model, clinician) => pairs.find((p) => p.model === model && p.clinician === clinician)?.teeth ?? 0;
  const rows = [...marks, null].filter((model) => pairs.some((pair) => pair.model === model));
  return table(["Model ↓  Clinician →", ...marks.map((mark) => right(markName(mark)))],
    rows.map((model) => h("tr", h("th", { scope: "row" }, model === null ? "Uncertain" : markName(model)),
      marks.map((mark) => h(mark === model ? "td.number.agreed" : "td.number", number(teeth(model, mark)))))));
}

function agreement({ pairs, decay, sensitivity, specificity, kappa, accepted, conditions }) {
  const figure = (share, label, tone) => share && stat(percent(share.value), `${label} (${fraction(share)})`, tone);
  return h("section.panel", h("h2", "Model and clinician"), pairs.length ? [
    h("p.muted", "Teeth of reviewed patients, against what the model showed at the time. The clinician saw its answer, ",
      `and accepted ${count(accepted, "tooth", "teeth")} together at sign-off, so this overstates a blind comparison.`),
    h("div.stats",
      figure(decay, "agree on decayed or not", "brand"),
      figure(sensitivity, "of decayed teeth called decayed"),
      figure(specificity, "of other teeth called sound"),
      kappa !== null && stat(kappa.toFixed(2), "weighted kappa of grades")),
    matrix(pairs),
    Object.keys(conditions).length > 0 && shares("Agreement on",
      Object.entries(conditions).map(([name, share]) => shareRow(conditionName(name), share))),
  ] : h("p.muted", "This appears once a review is signed off."));
}

export async function cohortPage({ signal }) {
  const body = h("div.stack");
  const sheet = h("div.actions");
  let asked = 0;

  async function load(search) {
    const turn = ++asked;
    const cohort = await api.get("/cohort", { search }, signal);
    if (turn !== asked) return;
    redraw(sheet, download("a.button", "/cohort.xlsx", { search, notation: preferences.notation },
      icon("download"), "Download the sheet"));
    redraw(body,
      h("div.stats.headline", stat(number(cohort.patients), "patients"),
        stat(number(cohort.assessed), "assessed from usable photos"),
        stat(number(cohort.reviewed), "reviewed by a clinician")),
      prevalence(cohort),
      h("section.panel", h("h2", "Caries experience"),
        h("p.muted", "Reviewed patients only: it takes a clinician to say that a tooth is filled, or missing through caries."),
        h("div.grid", experience("DMFT", "permanent", cohort.permanent), experience("dmft", "primary", cohort.primary))),
      agreement(cohort.agreement));
  }

  await load("");
  return h("div.page",
    h("div.heading", h("h1", "Cohort"), h("div.filters", h("input", {
      type: "search", maxlength: 200, placeholder: "Limit to a school or class", "aria-label": "Limit to a school or class",
      oninput: ({ target }) => load(target.value),
    }), sheet)),
    body);
}
