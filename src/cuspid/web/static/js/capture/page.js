import { api } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { addPatient, confirmDeletion } from "../lib/forms.js";
import { icon } from "../lib/icons.js";
import { Pictures } from "../lib/pictures.js";
import { toast } from "../lib/toast.js";
import { about, day, joined, particulars, sentence } from "../lib/words.js";
import { STEPS, isGood, shots, shotsByStep } from "./guide.js";
import { mirrorQuestion, mirrorReminder, techniqueIsKnown } from "./mirror.js";
import { forget, retry, send, uploads } from "./uploads.js";

const drawing = (step, alt = "") => h("img", { src: `/brand/guide/${step.slot}.jpg`, alt });
const verdict = (shot) => (isGood(shot) ? "Good" : "Retake");

function transferLine(item) {
  if (item.state !== "failed") {
    return h("div.transfer", h("span", item.sent < 1 ? `Sending ${item.file.name}` : `Checking ${item.file.name}`),
      h("progress", { value: item.sent < 1 ? item.sent : null, "aria-label": item.file.name }));
  }
  return h("div.callout.bad", { role: "alert" }, h("p", h("strong", `${item.file.name} was not saved. `), item.problem),
    h("div.actions",
      !item.final && h("button", { type: "button", onclick: () => retry(item) }, "Try again"),
      h("button", { type: "button", onclick: () => forget(item) }, "Discard")));
}

export async function capturePage({ id, signal }) {
  let view = await api.get(`/visits/${id}`, {}, signal);
  const pictures = new Pictures(signal);
  const [steps, stage, transfers, gallery] = [h("ol.steps"), h("div.stage"), h("div"), h("div")];

  /** The first step, from this one round, without a good photo; -1 when all have one. */
  function nextStep(from) {
    const chosen = shotsByStep(view);
    return STEPS.map((_, turn) => (from + turn) % STEPS.length).find((index) => !isGood(chosen[index])) ?? -1;
  }
  let current = nextStep(0);

  function update(latest) {
    if (latest.visit.revision >= view.visit.revision) view = latest;
    draw();
  }

  function arrived({ detail: { view: latest, photo, repeated, slot } }) {
    if (latest.visit.id !== id) return;
    if (latest.visit.revision >= view.visit.revision) view = latest;
    const shot = shots(view).find((candidate) => candidate.id === photo);
    const index = STEPS.findIndex((step) => step.slot === slot);
    if (repeated) toast("This visit already has that photo.");
    else if (shot && !isGood(shot)) toast(`Retake. ${sentence(shot.fault)}`);
    else if (slot) toast(`${STEPS[index].name}: good photo.`);
    if (!slot) current = nextStep(0);
    else if (!isGood(shot)) current = index;
    else if (current === index) current = nextStep(index);
    draw();
  }

  // One file answers the step in view; several find their own steps.
  const take = (files) => [...files].forEach((file) => send(id, file, files.length === 1 ? STEPS[current]?.slot : null));

  // Made once: a phone's camera answers to the element that opened it.
  const picker = (options) => h("input", {
    type: "file", accept: "image/*,.heic,.heif", hidden: true, ...options,
    onchange: ({ target }) => {
      take(target.files);
      target.value = "";
    },
  });
  const camera = picker({ name: "camera", capture: "environment" });
  const library = picker({ name: "library", multiple: true });
  const choose = h("button", { type: "button", "data-key": "choose", onclick: () => library.click() }, "Choose photos");

  function stepButton(step, index, shot) {
    const tone = shot ? (isGood(shot) ? "good" : "bad") : "plain";
    return h("li", h(`button.${tone}`, {
      type: "button", "data-key": step.slot, "aria-current": index === current && "step",
      "aria-label": `${step.title}: ${shot ? verdict(shot).toLowerCase() : "not taken"}`,
      onclick: () => {
        current = index;
        draw();
      },
    }, shot ? [pictures.thumbnail(shot.id), icon(isGood(shot) ? "check" : "warning")] : drawing(step), step.name));
  }

  function instructions(step, shot) {
    const { visit } = view;
    return [
      h("figure", drawing(step, `A drawing of the view: ${step.title}`), shot && pictures.thumbnail(shot.id, "Your photo")),
      h("div",
        h("p.eyebrow", `Photo ${current + 1} of ${STEPS.length}`), h("h2", step.title),
        shot && !isGood(shot)
          ? h("p.callout.bad", h("strong", "Retake. "), sentence(shot.fault))
          : h("p", step.how),
        isGood(shot) && shot.record.notes.map((note) => h("p.callout.warn", sentence(note))),
        step.occlusal && (techniqueIsKnown(visit) ? mirrorReminder(visit, step.view, update) : mirrorQuestion(visit, update)),
        h("div.actions.shutter",
          h("button.primary", { type: "button", "data-key": "camera", onclick: () => camera.click() },
            icon("camera"), shot ? "Take it again" : "Take photo"),
          choose),
        h("p.muted.small.pointer-only", "Or drop photos anywhere on this page, in any order.")),
    ];
  }

  const finished = () => h("div.done", icon("check"), h("h2", "All six views are in"),
    h("div.actions",
      h("a.button.primary", { href: `/#/visits/${id}` }, "Review the chart"),
      h("button", { type: "button", onclick: addPatient }, "Next patient"), choose));

  function photoLine(shot) {
    const remove = async () => {
      const latest = await confirmDeletion("Delete this photo?", `${shot.name} from the visit`, `/photos/${shot.id}`);
      if (latest) update(latest);
    };
    const { view: seen, reason, notes } = shot.record;
    return h("li", pictures.thumbnail(shot.id),
      h("div", h("b", about.views[seen] ?? "Not a mouth"), " ", h(`span.tag.${isGood(shot) ? "good" : "bad"}`, verdict(shot)),
        h("div.muted.small", joined(shot.name, reason && sentence(reason), notes.map(sentence)))),
      h("button.quiet", { type: "button", "aria-label": `Delete ${shot.name}`, onclick: remove }, "Delete"));
  }

  function draw() {
    const chosen = shotsByStep(view);
    const all = shots(view);
    const unasked = !techniqueIsKnown(view.visit) && !STEPS[current]?.occlusal
      && all.some(({ record }) => ["upper", "lower"].includes(record.view));
    redraw(steps, STEPS.map((step, index) => stepButton(step, index, chosen[index])));
    redraw(stage, current < 0 ? finished() : instructions(STEPS[current], chosen[current]));
    redraw(gallery, unasked && mirrorQuestion(view.visit, update),
      view.chart.record.warnings.map((warning) => h("p.callout.warn", warning)),
      all.length > 0 && h("section.panel", h("h2", "Photos of this visit"), h("ul.shots", all.map(photoLine))));
  }

  const drawTransfers = () => redraw(transfers, uploads.items.filter((item) => item.visit === id).map(transferLine));
  uploads.addEventListener("change", drawTransfers, { signal });
  uploads.addEventListener("arrived", arrived, { signal });
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  addEventListener("drop", (event) => {
    event.preventDefault();
    take(event.dataTransfer.files);
  }, { signal });
  draw();
  drawTransfers();

  const { patient, age } = view.visit;
  return h("div.page.capture", { "data-title": "Photos" },
    h("div.heading",
      h("div", h("h1", h("a", { href: `/#/patients/${patient.id}` }, h("bdi", patient.name))),
        h("p.muted", joined(particulars(patient, age), day(view.visit.day)))),
      h("a.button", { href: `/#/visits/${id}` }, "Chart", icon("next"))),
    steps, h("section.panel", transfers, stage), gallery, camera, library);
}
