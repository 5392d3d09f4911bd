// One knob. Its sign shows three ways: which way it points, its colour, and a full or hollow face.
import { TURN, cross, disc, frame, lines, mix, stroke } from "./paint.js";

export const NOTCHES = 127;
export const END_STOP = "#fff";
/** From this size a knob has a scale, and room round it for its light. */
const LARGE = 36;
const SWING = 0.39 * TURN;
const BAKELITE = [46, 48, 46];

/** `notch` runs from -NOTCHES to NOTCHES. `gain` strengthens the colour, and leaves the pointer. */
function drawKnob(pen, size, notch, gain = 1) {
  const share = notch / NOTCHES,
    strength = Math.min(1, 1.25 * Math.abs(share * gain) ** 0.6);
  const [cx, cy, radius] = [size / 2, size / 2, size * (size >= LARGE ? 0.35 : 0.44)];
  const ray = (angle, from, to) =>
    [from, to].map((reach) => [
      cx + Math.sin(angle) * reach * radius,
      cy - Math.cos(angle) * reach * radius,
    ]);
  if (size >= LARGE) {
    const scale = Array.from({ length: 11 }, (_, tick) =>
      ray(((tick - 5) / 5) * SWING, 1.16, tick % 5 ? 1.24 : 1.33),
    );
    stroke(pen, "#b9b8a6", size * 0.014, lines(...scale));
    disc(pen, cx, cy + radius * 0.08, radius * 1.04, "#000");
  }
  disc(pen, cx, cy, radius, mix(BAKELITE, share > 0 ? [255, 176, 32] : [64, 168, 255], strength));
  if (share < 0) disc(pen, cx, cy, radius * 0.56, mix(BAKELITE, [8, 24, 44], strength));
  const gloss = pen.createLinearGradient(0, cy - radius, 0, cy + radius);
  gloss.addColorStop(0, "#ffffff30");
  gloss.addColorStop(0.5, "#0000");
  gloss.addColorStop(1, "#00000040");
  disc(pen, cx, cy, radius, gloss);
  if (size < 7) return;
  const pointer =
    share > 0 && strength > 0.55 ? "#1a1000" : mix([150, 150, 140], [255, 255, 255], strength);
  const width = Math.max(1.2, radius * (size >= LARGE ? 0.14 : 0.24));
  stroke(pen, pointer, width, lines(ray(share * SWING, 0.05, 0.86)));
}

export function drawKey(canvas) {
  const pen = canvas.getContext("2d"),
    size = canvas.width;
  const kind = canvas.dataset.key;
  drawKnob(pen, size, NOTCHES * { 1: 0.6, "-1": -0.6, stop: 1, stuck: 0 }[kind]);
  if (kind === "stop") frame(pen, 0, 0, size, END_STOP);
  if (kind === "stuck") cross(pen, 0, 0, size);
}

const stamps = new Map();
let stamped;

/** A small knob, drawn only once: copying is much quicker than drawing. */
export function stamp(size, notch, gain) {
  if (stamped?.size !== size || stamped.gain !== gain) {
    stamps.clear();
    stamped = { size, gain };
  }
  if (!stamps.has(notch)) {
    const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
    drawKnob(canvas.getContext("2d"), size, notch, gain);
    stamps.set(notch, canvas);
  }
  return stamps.get(notch);
}
