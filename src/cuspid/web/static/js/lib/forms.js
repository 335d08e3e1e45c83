// The forms about patients and visits, which several pages open.
import { api } from "./api.js";
import { choice, dialog, field } from "./dialog.js";
import { go, h } from "./dom.js";
import { clinician, preferences } from "./preferences.js";
import { capital, today } from "./words.js";

export const TECHNIQUES = { "": "Not known", mirror: "Through a mirror", direct: "Directly, or flipped back" };

const groupNames = (groups) => [...new Set(["school", "class", ...Object.keys(groups)])];
const usualTechnique = () => ({ upper: preferences.occlusal, lower: preferences.occlusal });
const ageField = (value) => field("Age", "age", { type: "number", min: 0, max: 130, step: "any", value });
const dayField = (value) => field("Date", "day", { type: "date", required: true, value });
const ageIn = (values) => (values.age === "" ? null : Number(values.age));

function patientFields({ name, reference, groups }, beside) {
  return [
    field("Name", "name", { value: name, required: true }),
    h("div.pair", field("Record number", "reference", { value: reference }), beside,
      groupNames(groups).map((group) => field(capital(group), `group:${group}`, { value: groups[group] }))),
  ];
}

function detailsIn(values, groups) {
  const entries = groupNames(groups).map((group) => [group, values[`group:${group}`]]);
  return { name: values.name, reference: values.reference, groups: Object.fromEntries(entries) };
}

let lastGroups = {}; // a team works through one class at a time

export async function addPatient() {
  await clinician();
  const view = await dialog({
    title: "New patient",
    action: "Add and take photos",
    body: patientFields({ groups: lastGroups }, ageField()),
    submit: (values) => api.post("/patients", {
      patient: detailsIn(values, lastGroups),
      visit: { day: today(), age: ageIn(values), technique: usualTechnique() },
    }),
  });
  if (!view) return;
  lastGroups = view.visit.patient.groups;
  go(`/visits/${view.visit.id}/capture`);
}

export function editPatient({ id, name, reference, groups }) {
  const was = { name, reference, groups };
  return dialog({
    title: "Patient's details",
    action: "Save",
    body: patientFields(was),
    submit: (values) => api.put(`/patients/${id}`, { was, now: detailsIn(values, groups) }),
  });
}

export async function addVisit(patient, last) {
  const years = Math.round((Date.now() - new Date(last.day)) / (365.25 * 864e5));
  const view = await dialog({
    title: "New visit",
    action: "Start and take photos",
    body: h("div.pair", dayField(today()), ageField(last.age == null ? null : last.age + years)),
    submit: (values) => api.post(`/patients/${patient}/visits`,
      { day: values.day, age: ageIn(values), technique: usualTechnique() }),
  });
  if (view) go(`/visits/${view.visit.id}/capture`);
}

export function changeVisit({ id, day, age, technique }, changes) {
  const was = { day, age, technique };
  return api.put(`/visits/${id}`, { was, now: { ...was, ...changes } });
}

export function editVisit(visit) {
  return dialog({
    title: "Visit's details",
    action: "Save",
    body: h("div.pair", dayField(visit.day), ageField(visit.age),
      ["upper", "lower"].map((arch) =>
        choice(`${capital(arch)} biting surfaces`, arch, TECHNIQUES, visit.technique[arch]))),
    submit: (values) => changeVisit(visit, {
      day: values.day,
      age: ageIn(values),
      technique: { upper: values.upper || null, lower: values.lower || null },
    }),
  });
}

/** `what` finishes the sentence "This deletes …". */
export function confirmDeletion(title, what, path) {
  return dialog({
    title,
    action: "Delete",
    danger: true,
    body: h("p", `This deletes ${what}. It cannot be undone.`),
    submit: () => api.delete(path),
  });
}
