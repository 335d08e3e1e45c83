import { api } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h, redraw } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/** A browser will not tell a page where a folder is, so the server lists them. */
export async function pickFolder(start) {
  const body = h("div.folders");
  let here;

  async function open(path) {
    here = await api.get("/folders", { path });
    const entry = (picture, label, to) => h("button.quiet", { type: "button", onclick: () => open(to) }, icon(picture), label);
    redraw(body, h("p", h("code", here.path)), h("div",
      here.parent && entry("back", "Up", here.parent),
      Object.entries(here.folders).map(([name, to]) => entry("folder", name, to))));
    body.querySelector("button")?.focus();
  }

  await open(start).catch(() => open(""));
  return dialog({ title: "Choose a folder", action: "Choose this folder", body, submit: () => here.path });
}
