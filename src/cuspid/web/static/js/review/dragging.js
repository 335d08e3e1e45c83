// Drawing, moving and resizing boxes with a mouse, a pen or a finger.

const SLOP = 5; // screen pixels that a click may wander
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const between = ([ax, ay], [bx, by]) => [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];

// Each gives the box for a drag that began at one point and is now at another.
export const drawn = between;
export const resized = (fixedCorner) => (_, now) => between(fixedCorner, now);
export const moved = ([x0, y0, x1, y1], { width, height }) => (start, now) => {
  const right = clamp(now[0] - start[0], -x0, width - x1);
  const down = clamp(now[1] - start[1], -y0, height - y1);
  return [x0 + right, y0 + down, x1 + right, y1 + down];
};

/** Resolves to the last box, or to null if the pointer hardly moved or the drag was cancelled. */
export function drag(down, canvas, frame, boxFor, onMove) {
  const toPhoto = canvas.getScreenCTM().inverse();
  const point = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPhoto);
    return [Math.round(clamp(x, 0, frame.width)), Math.round(clamp(y, 0, frame.height))];
  };
  const ended = new AbortController();
  const on = (type, listener) => addEventListener(type, listener, { signal: ended.signal });
  let box = null;
  down.preventDefault();
  return new Promise((resolve) => {
    on("pointermove", (event) => {
      if (!box && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < SLOP) return;
      onMove((box = boxFor(point(down), point(event))));
    });
    on("pointerup", () => resolve(box));
    on("pointercancel", () => resolve(null));
  }).finally(() => ended.abort());
}
