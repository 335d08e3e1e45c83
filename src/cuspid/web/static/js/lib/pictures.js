// Photos are never left in the browser's cache, so a page holds them in memory while it is open.
import { address, request } from "./api.js";
import { h, svg } from "./dom.js";

const CROP_MARGIN = 0.3;

export class Pictures {
  #urls = new Map();
  #signal;

  constructor(signal) {
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      for (const url of this.#urls.values()) url.then(URL.revokeObjectURL, () => {});
    });
  }

  #load(element, attribute, photo, size) {
    const path = address(`/photos/${photo}/${size}.jpg`);
    if (!this.#urls.has(path)) {
      const fetched = request(path, { signal: this.#signal });
      this.#urls.set(path, fetched.then((response) => response.blob()).then(URL.createObjectURL));
    }
    this.#urls.get(path).then((url) => element.setAttribute(attribute, url), (error) => {
      this.#urls.delete(path);
      throw error;
    });
    return element;
  }

  thumbnail(photo, alt = "") {
    return this.#load(h("img", { alt }), "src", photo, "small");
  }

  /** For an SVG whose units are those of `frame`. */
  layer(photo, { width, height }) {
    return this.#load(svg("image", { width, height, preserveAspectRatio: "none" }), "href", photo, "screen");
  }

  /** A square close-up, with the box and any lesions marked. */
  crop(photo, record, storedBox, label, lesions = []) {
    const frame = frameOf(record);
    const box = frame.show(storedBox);
    const [x0, y0, x1, y1] = box;
    const side = Math.min(Math.max(x1 - x0, y1 - y0) * (1 + 2 * CROP_MARGIN), frame.width, frame.height);
    const start = (middle, limit) => Math.min(Math.max(middle - side / 2, 0), limit - side);
    const viewBox = [start((x0 + x1) / 2, frame.width), start((y0 + y1) / 2, frame.height), side, side];
    const corners = (lesion) => lesion.map((point) => frame.show([...point, ...point]).slice(0, 2)).join(" ");
    return svg("svg.crop", { viewBox: viewBox.join(" "), role: "img", "aria-label": label },
      this.layer(photo, frame), svg("rect", rectangle(box)),
      lesions.map((lesion) => svg("polygon", { points: corners(lesion) })));
  }
}

/** Pictures come turned so that the mouth is upright, but boxes are stored as the photo was taken. */
export function frameOf({ width, height, turn }) {
  const turned = ([x0, y0, x1, y1], across, down, turns) =>
    (turns % 4 ? turned([y0, across - x1, y1, across - x0], down, across, turns - 1) : [x0, y0, x1, y1]);
  const [across, down] = turn % 2 ? [height, width] : [width, height];
  return {
    width: across,
    height: down,
    show: (box) => turned(box, width, height, turn),
    store: (box) => turned(box, across, down, 4 - turn),
  };
}

export const rectangle = ([x0, y0, x1, y1]) => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 });
