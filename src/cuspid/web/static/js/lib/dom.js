// Building elements. Text always goes in as text, never as markup.

function build(element, classes, children) {
  element.classList.add(...classes);
  const [first] = children;
  if (first?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (value === false || value == null) continue;
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (name === "style") Object.assign(element.style, value);
      else element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...present(children));
  return element;
}

const present = (children) =>
  children.flat(Infinity).filter((child) => child !== false && child != null && child !== "");

/** `h("a.button.primary", { href }, "Open")`. Children may be nested lists, false or null. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

/** Replace what a container holds. An element with the same `data-key` inherits the focus. */
export function redraw(container, ...children) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  container.replaceChildren(...present(children));
  if (key) container.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Scroll a strip sideways, and never the page, until one of its elements shows. */
export function keepInView(strip, element) {
  if (!element) return;
  const [own, frame] = [element, strip].map((each) => each.getBoundingClientRect());
  if (own.left < frame.left || own.right > frame.right) strip.scrollBy(own.left - frame.left - frame.width / 2, 0);
}

export function table(headings, rows, options = {}) {
  return h("div.scroll", h("table", options,
    h("thead", h("tr", headings.map((cell) =>
      cell instanceof Node ? cell : h("th", { scope: "col" }, cell)))),
    h("tbody", rows)));
}

export const go = (path) => location.assign(`/#${path}`);
export const refresh = () => dispatchEvent(new Event("cuspid:refresh"));

/** Run `work` now and then, while the tab is in view and until `signal` aborts. */
export function poll(work, milliseconds, signal) {
  const tick = async () => {
    if (signal.aborted) return;
    if (!document.hidden) await work().catch(() => {}); // the next turn tries again
    setTimeout(tick, milliseconds);
  };
  setTimeout(tick, milliseconds);
}
