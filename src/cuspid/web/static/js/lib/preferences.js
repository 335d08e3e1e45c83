// What this device remembers: who uses it, their notation, and whether they use a mirror.
import { choice, dialog, field } from "./dialog.js";
import { h } from "./dom.js";

const KEY = "cuspid";
const NOTATIONS = { fdi: "FDI (16)", universal: "Universal (3)", palmer: "Palmer (UR6)" };

export const preferences = {
  clinician: "", notation: "fdi", occlusal: null, ...JSON.parse(localStorage.getItem(KEY)),
};

export function remember(changes) {
  localStorage.setItem(KEY, JSON.stringify(Object.assign(preferences, changes)));
  dispatchEvent(new Event("cuspid:preferences"));
}

export function editPreferences() {
  return dialog({
    title: "Who is using this device?",
    action: "Save",
    body: [
      h("p.muted", "Your name is kept with each photo you add and each correction you make."),
      field("Your name", "clinician", { value: preferences.clinician, required: true, pattern: ".*\\S.*" }),
      choice("Tooth notation", "notation", NOTATIONS, preferences.notation),
    ],
    submit: ({ clinician, notation }) => remember({ clinician: clinician.trim(), notation }),
  });
}

let asking = null;

/** The user's name, asked for the first time that it is needed. */
export async function clinician() {
  if (!preferences.clinician) await (asking ??= editPreferences().finally(() => (asking = null)));
  if (!preferences.clinician) throw new Error("Nothing was saved. Give your name first.");
  return preferences.clinician;
}
