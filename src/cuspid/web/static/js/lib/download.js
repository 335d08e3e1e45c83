import { address, request } from "./api.js";
import { h } from "./dom.js";
import { toast } from "./toast.js";

/** A link to a file. A refusal is shown as a message, where a plain link would save it as the file. */
export function download(selector, path, parameters, ...label) {
  const href = address(path, parameters);
  const onclick = async (event) => {
    event.preventDefault();
    toast("Preparing the file…");
    const response = await request(href);
    const [, name] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
    const url = URL.createObjectURL(await response.blob());
    h("a", { href: url, download: name }).click();
    toast(`Downloaded ${name}`);
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  };
  return h(selector, { href, onclick }, label);
}
