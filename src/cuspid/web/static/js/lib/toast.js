// Short messages at the foot of the screen.
import { h } from "./dom.js";

const area = () => document.querySelector("#toasts");

/** Goes away by itself, and replaces the last of its kind. */
export function toast(message, action) {
  const note = h("div.toast.passing", h("span", message), action && h("button", {
    type: "button",
    onclick: () => {
      note.remove();
      action.run();
    },
  }, action.label));
  area().querySelector(".passing")?.remove();
  area().append(note);
  setTimeout(() => note.remove(), 5000);
}

/** Stays until it is dismissed. */
export function fail(message) {
  if ([...area().querySelectorAll(".failure span")].some((shown) => shown.textContent === message)) return;
  const note = h("div.toast.failure", { role: "alert" }, h("span", message),
    h("button", { type: "button", onclick: () => note.remove() }, "Dismiss"));
  area().append(note);
}
