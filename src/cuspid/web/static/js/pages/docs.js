// The API's reference, drawn from its OpenAPI description.
import { request } from "../lib/api.js";
import { h, table } from "../lib/dom.js";

const TONES = { get: "brand", post: "good", put: "warn", delete: "bad" };

const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
const either = (types) => types.flatMap((type, index) => (index ? [" | ", type] : [type]));

function reveal(name) {
  const section = document.getElementById(`schema-${name}`);
  section.open = true;
  section.querySelector("summary").focus();
}

function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return h("button.link", { type: "button", onclick: () => reveal(name) }, name);
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return either(options.map(typeOf));
  if (schema.enum || "const" in schema) return either((schema.enum ?? [schema.const]).map((value) => JSON.stringify(value)));
  if (schema.prefixItems) return ["[", schema.prefixItems.map((item, index) => [index ? ", " : "", typeOf(item)]), "]"];
  if (schema.items) return ["list of ", typeOf(schema.items)];
  if (schema.additionalProperties?.constructor === Object) return ["map of ", typeOf(schema.additionalProperties)];
  return schema.format ?? schema.type ?? "any";
}

const line = (name, type, ...notes) =>
  h("tr", h("td", h("code", name)), h("td", h("code", type)), h("td", prose(notes.filter(Boolean).join(" "))));

const contents = (label, { content, description }) =>
  Object.entries(content ?? { "": {} }).map(([media, { schema }]) =>
    line(label, media === "application/json" ? typeOf(schema) : media, description));

function operation(path, method, { summary, description, parameters = [], requestBody, responses }) {
  return h("details.entry",
    h("summary", h(`span.tag.${TONES[method]}`, method.toUpperCase()), h("code", path), h("span.muted", summary)),
    h("p", prose(description)),
    table(["Part", "Type", "Notes"], [
      parameters.map((p) => line(p.name, typeOf(p.schema), `In the ${p.in}${p.required ? ", required" : ""}.`, p.description)),
      requestBody && contents("body", requestBody),
      Object.entries(responses).map(([status, response]) => contents(`answer ${status}`, response)),
    ]));
}

function model([name, { description, properties = {}, required = [] }]) {
  return h("details.entry", { id: `schema-${name}` }, h("summary", h("code", name)), h("p", prose(description)),
    table(["Field", "Type", "Notes"], Object.entries(properties).map(([key, schema]) =>
      line(key, typeOf(schema), required.includes(key) && "Required.", schema.readOnly && "Read-only.", schema.description))));
}

export async function docsPage({ signal }) {
  const { info, paths, components } = await (await request("/openapi.json", { signal })).json();
  const groups = {};
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, details] of Object.entries(methods)) {
      (groups[details.tags[0]] ??= []).push(operation(path, method, details));
    }
  }
  return h("div.page",
    h("div.heading", h("div", h("h1", "API"), h("p.muted", prose(info.description))),
      h("a.button", { href: "/openapi.json" }, "openapi.json")),
    Object.entries(groups).map(([name, entries]) => h("section.panel", h("h2", name), entries)),
    h("section.panel", h("h2", "Types"), Object.entries(components.schemas).map(model)));
}
