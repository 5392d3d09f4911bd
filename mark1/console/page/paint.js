// What the canvases share: colours, shapes, and one animation loop that sleeps when idle.

const style = getComputedStyle(document.documentElement);
export const CREAM = style.getPropertyValue("--cream");
export const INK = style.getPropertyValue("--ink");
const FONT = style.getPropertyValue("--engraved");
export const POINTED = "#8dff6a";
export const TURN = 2 * Math.PI;

const moving = new Set();
const still = matchMedia("(prefers-reduced-motion: reduce)");
let last = 0;

/** Call `paint(seconds since the last frame)` on each frame, for as long as it returns true. */
export function animate(paint) {
  if (!moving.size) {
    last = performance.now();
    requestAnimationFrame(tick);
  }
  moving.add(paint);
}

function tick() {
  const now = performance.now();
  const seconds = still.matches ? Infinity : (now - last) / 1000;
  last = now;
  for (const paint of moving) if (!paint(seconds)) moving.delete(paint);
  if (moving.size) requestAnimationFrame(tick);
}

export function mix(from, to, share) {
  return `rgb(${from.map((value, at) => Math.round(value + (to[at] - value) * share))})`;
}

export function disc(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

/** A path of straight lines, each from one [x, y] to another. */
export const lines = (...pairs) => new Path2D(pairs.map(([from, to]) => `M${from}L${to}`).join(""));

export function stroke(pen, colour, width, path) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
  pen.stroke(path);
}

export function frame(pen, x, y, size, colour) {
  const width = Math.max(1, Math.round(size * (size > 50 ? 0.05 : 0.12)));
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "miter" });
  pen.strokeRect(x + width / 2, y + width / 2, size - width, size - width);
}

export function cross(pen, x, y, size) {
  const [left, right, top, bottom] = [x + size * 0.2, x + size * 0.8, y + size * 0.2, y + size * 0.8];
  const arms = new Path2D(`M${left} ${top}L${right} ${bottom}M${right} ${top}L${left} ${bottom}`);
  stroke(pen, "#000", size * 0.26, arms);
  stroke(pen, "#ff5a44", size * 0.14, arms);
}

export function label(pen, text, x, y, size, colour, align = "center") {
  Object.assign(pen, {
    font: `700 ${size}px ${FONT}`,
    fillStyle: colour,
    textAlign: align,
    textBaseline: "middle",
  });
  pen.fillText(text, x, y);
}
