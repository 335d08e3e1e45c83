// Modal questions and forms.
import { h } from "./dom.js";

/**
 * Resolves to what `submit(values)` gives, or to null if dismissed. If `submit` throws, the dialog
 * stays open with the message, so nothing that was typed is lost. A button of the body with a
 * name and a value submits too.
 */
export function dialog({ title, body, action, cancel = "Cancel", danger, wide, submit = (values) => values }) {
  return new Promise((resolve) => {
    const problem = h("p.problem", { role: "alert" });
    let busy = false;
    const finish = (answer) => {
      box.close();
      box.remove();
      resolve(answer);
    };
    const onsubmit = async (event) => {
      event.preventDefault();
      if (busy) return;
      busy = true;
      try {
        finish((await submit(Object.fromEntries(new FormData(event.target, event.submitter)))) ?? true);
      } catch (error) {
        problem.textContent = error.message;
      }
      busy = false;
    };
    const box = h(wide ? "dialog.wide" : "dialog", { "aria-label": title, onclose: () => finish(null) },
      h("form", { onsubmit }, h("h2", title), body, problem,
        h("div.actions",
          h("button", { type: "button", onclick: () => finish(null) }, cancel),
          action && h(danger ? "button.danger" : "button.primary", action))));
    document.body.append(box);
    box.showModal();
  });
}

export function field(label, name, options = {}) {
  const { hint, ...attributes } = options;
  return h("label.field", h("span", label),
    h("input", { name, autocomplete: "off", maxlength: 200, dir: "auto", ...attributes }),
    hint && h("small", hint));
}

/** `choices` maps each value to its label. */
export function choice(label, name, choices, selected) {
  return h("label.field", h("span", label), h("select", { name },
    Object.entries(choices).map(([value, text]) => h("option", { value, selected: value === (selected ?? "") }, text))));
}

/** A button that opens a short list of links and buttons. */
export function menu(label, ...items) {
  const box = h("details.menu", {
    onfocusout: (event) => {
      if (event.relatedTarget && !box.contains(event.relatedTarget)) box.open = false;
    },
    onkeydown: (event) => {
      if (event.key === "Escape") box.open = false;
    },
  }, h("summary.button", label), h("div", { onclick: () => (box.open = false) }, items));
  return box;
}
