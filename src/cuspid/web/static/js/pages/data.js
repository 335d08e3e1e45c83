import { address, api } from "../lib/api.js";
import { choice, field } from "../lib/dialog.js";
import { h, poll, redraw } from "../lib/dom.js";
import { TECHNIQUES } from "../lib/forms.js";
import { icon } from "../lib/icons.js";
import { preferences } from "../lib/preferences.js";
import { about, capital, count, joined, number } from "../lib/words.js";
import { pickFolder } from "./folder-picker.js";

const OUTCOMES = { done: "Finished", stopped: "Stopped", failed: "Failed" };

function progress(job) {
  const running = job.state === "running";
  return h("section.panel", { "aria-label": "Progress" },
    h("div.heading", h("h2", running ? job.title : `${OUTCOMES[job.state]}: ${job.title.toLowerCase()}`),
      running
        ? h("button", { type: "button", "data-key": "stop", onclick: () => api.delete("/job") }, "Stop")
        : h("a.button", { href: "/#/" }, "Go to the work list")),
    h("progress", { max: job.total || 1, value: running && !job.total ? null : job.done, "aria-label": job.title }),
    h("p.muted", { role: "status" }, joined(`${number(job.done)} of ${count(job.total, "patient")}`,
      job.unchanged && `${number(job.unchanged)} unchanged`, job.problems.length && count(job.problems.length, "problem"))),
    h("ul.problems", job.problems.map(({ subject, text }) => h("li", h("b", subject), " ", text))));
}

function importForm(start) {
  const folder = field("Folder", "folder", { required: true, maxlength: 4096 });
  const input = folder.querySelector("input");
  const browse = async () => (input.value = (await pickFolder(input.value)) ?? input.value);
  const onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    start("/job/import", { folder: values.folder, occlusal: values.occlusal || null, roster: values.roster || null });
  };
  return h("form.panel", { onsubmit }, h("h2", "Import"),
    h("p.muted", "A patient's folder of photos, a folder of such folders, or the output of ", h("code", "cuspid screen"),
      ". The photos are copied. Importing again adds only what is new."),
    h("div.inline", folder, h("button", { type: "button", onclick: browse }, icon("folder"), "Browse")),
    h("div.pair",
      choice("Biting surfaces were photographed", "occlusal", TECHNIQUES, preferences.occlusal),
      field("Roster file (optional)", "roster", { maxlength: 4096 })),
    h("button.primary", "Import"));
}

function learning(start, reviewed) {
  return h("section.panel", h("h2", "Learn from your corrections"),
    h("p.muted", "The data set holds the photos and grades of reviewed visits, without names or camera details. ",
      "A fixed fifth of the patients is held out, so that old and new models can be compared fairly."),
    reviewed
      ? h("a.button", { href: address("/dataset.zip"), download: true }, icon("download"), "Download the data set")
      : h("p", "Sign off a review first."),
    h("pre", [
      "cuspid train clinic.zip --recipe grader --start-from shipped --out clinic-grader",
      "cuspid evaluate clinic-grader clinic.zip --part test --against grader",
      "cuspid serve --model clinic-grader",
    ].join("\n")),
    h("h3", "Models in use"),
    h("dl.facts", Object.entries(about.models).map(([role, name]) => [h("dt", capital(role)), h("dd", name)])),
    h("p.muted", "After a change of models, visits that are not signed off can be screened again. Every correction stays."),
    h("button", { type: "button", onclick: () => start("/job/screen-again") }, "Screen open visits again"));
}

export async function dataPage({ signal }) {
  const status = h("div");
  const [first, list] = await Promise.all([api.get("/job", {}, signal), api.get("/patients", { limit: 1 }, signal)]);
  let job;
  const show = (latest) => redraw(status, (job = latest) && progress(job));
  const start = async (path, body) => {
    show(await api.post(path, body));
    status.scrollIntoView({ block: "center" });
  };
  show(first);
  poll(async () => job?.state === "running" && show(await api.get("/job", {}, signal)), 400, signal);
  return h("div.page", h("h1", "Data"), status, importForm(start), learning(start, list.counts.reviewed));
}
