// What all the canvases share: colours, sharp pixels, and one animation loop that sleeps when idle.

const style = getComputedStyle(document.documentElement);
export const [WELL, CREAM, INK, AMBER, BLUE, RED, FONT] = [
  "well",
  "cream",
  "ink",
  "amber",
  "blue",
  "red",
  "engraved",
].map((name) => style.getPropertyValue(`--${name}`));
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

/** The share of the way that something with this time constant goes in `seconds`. */
export const eased = (seconds, constant) => 1 - Math.exp(-seconds / constant);

/** Give a canvas this size in device pixels. */
export function resize(canvas, width, height) {
  [canvas.width, canvas.height] = [Math.max(1, width), Math.max(1, height)];
  canvas.style.width = `${canvas.width / devicePixelRatio}px`;
  canvas.style.height = `${canvas.height / devicePixelRatio}px`;
}

/** For a canvas that the style sheet sizes: make its pixels sharp, and call `redraw`. */
export function staySharp(canvas, redraw) {
  new ResizeObserver(() => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    redraw();
  }).observe(canvas);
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

/** Stroke each of `paths`, which are lists of [x, y]. */
export function stroke(pen, colour, width, ...paths) {
  Object.assign(pen, {
    strokeStyle: colour,
    lineWidth: width,
    lineCap: "round",
    lineJoin: "round",
  });
  pen.beginPath();
  for (const path of paths)
    path.forEach(([x, y], at) => (at ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  pen.stroke();
}

export function frame(pen, x, y, size, colour) {
  const width = Math.max(1, Math.round(size * (size > 50 ? 0.05 : 0.12)));
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "miter" });
  pen.strokeRect(x + width / 2, y + width / 2, size - width, size - width);
}

export function cross(pen, x, y, size) {
  const [near, far] = [size * 0.2, size * 0.8];
  const arms = [
    [
      [x + near, y + near],
      [x + far, y + far],
    ],
    [
      [x + far, y + near],
      [x + near, y + far],
    ],
  ];
  stroke(pen, "#000", size * 0.26, ...arms);
  stroke(pen, "#ff5a44", size * 0.14, ...arms);
}

const SMALLEST_TEXT_PX = 12;
export const legible = (size) => Math.max(size, SMALLEST_TEXT_PX * devicePixelRatio);

export function label(pen, text, x, y, size, colour, align = "center") {
  Object.assign(pen, {
    font: `700 ${size}px ${FONT}`,
    fillStyle: colour,
    textAlign: align,
    textBaseline: "middle",
  });
  pen.fillText(text, x, y);
}
