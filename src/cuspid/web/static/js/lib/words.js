// How things are worded. The names and notations come from the server, as the reports use them.
import { api } from "./api.js";
import { h } from "./dom.js";
import { preferences } from "./preferences.js";

export const about = {};
export const loadAbout = async () => Object.assign(about, await api.get("/about"));

export const toothLabel = (fdi) => about.teeth[fdi][preferences.notation];
export const conditionName = (name) => about.conditions[name] ?? name;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const sentence = (text) => capital(text).replace(/[^.!?]$/, "$&.");
export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
/** No model is certain. */
export const chance = (probability) => (probability > 0.99 ? "over 99%" : probability < 0.01 ? "under 1%" : percent(probability));
export const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");

export const day = (iso) =>
  new Date(`${iso}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
export const moment = (iso) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const today = () => new Date().toLocaleDateString("sv"); // Swedish dates are ISO dates

export const particulars = ({ reference, groups }, age) =>
  joined(reference, age != null && `age ${age}`, Object.values(groups));

const STATES = {
  sound: "Sound", uncertain: "Uncertain", not_seen: "Not seen",
  filled: "Filled", missing: "Missing (caries)", absent: "Absent (other cause)",
};

export const stateName = (state, grade) => STATES[state] ?? `Grade ${grade}`;
export const markName = (mark) => STATES[mark === 0 ? "sound" : mark] ?? `Grade ${mark}`;

/** A model that has not learned the grades above `top` cannot tell them from it. */
export const modelStateName = (state, grade, top) =>
  stateName(state, grade) + (grade === top && top < 3 ? " or worse" : "");

export function stateTone(state, grade) {
  if (state === "decayed") return grade > 1 ? "bad" : "warn";
  return { sound: "good", uncertain: "unsure", filled: "brand" }[state] ?? "plain";
}

export const adviceTag = (advice) =>
  advice ? h(`span.tag.${about.advice_tones[advice]}`, about.advice[advice]) : h("span.tag.plain", "No photos yet");

export function findings({ decayed, uncertain, conditions }) {
  return joined(decayed && `${decayed} decayed`, uncertain && `${uncertain} uncertain`,
    conditions.map(conditionName));
}

export const visitPath = (visit, stage) => `/visits/${visit}${stage === "capture" ? "/capture" : ""}`;
