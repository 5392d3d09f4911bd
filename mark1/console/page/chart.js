// The strip chart: bars of errors and corrections for each epoch, and a line of accuracy.
import { one, rem } from "./dom.js";
import { view, watch } from "./connection.js";
import { CREAM, INK, RED, animate, disc, staySharp, label, stroke } from "./paint.js";

const canvas = one("#chart");
const PEN = "#14569a",
  PALE = "#dba078";
const LEAST_PLACES = 12;

function draw() {
  const points = view.chart.map(([epoch, accuracy, errors, corrections, mark]) => ({
      epoch,
      accuracy,
      errors,
      corrections,
      mark,
    })),
    pen = canvas.getContext("2d"),
    em = rem() * devicePixelRatio;
  const [left, right, top, bottom] = [
    2.8 * em,
    canvas.width - 3 * em,
    2.1 * em,
    canvas.height - 1.5 * em,
  ];
  const most = Math.max(1, ...points.flatMap(({ errors, corrections }) => [errors, corrections]));
  const pitch = (right - left) / Math.max(points.length, LEAST_PLACES);
  const x = (place) => left + (place + 0.5) * pitch,
    y = (share) => bottom - share * (bottom - top);
  pen.clearRect(0, 0, canvas.width, canvas.height);
  stroke(
    pen,
    "#d3c39a",
    1,
    ...[0.25, 0.5, 0.75, 1].map((share) => [
      [left, y(share)],
      [right, y(share)],
    ]),
  );
  label(pen, "▮ Errors", 0.3 * em, 0.85 * em, em, RED, "left");
  label(pen, "▮ Corrections", 4.8 * em, 0.85 * em, em, "#a8652f", "left");
  label(pen, `● ${view.status.accuracy}`, canvas.width - 0.3 * em, 0.85 * em, em, PEN, "right");
  for (const share of [0, 1]) {
    if (points.some(({ errors, corrections }) => errors || corrections))
      label(pen, share * most, left - 0.3 * em, y(share), em, RED, "right");
    label(pen, `${share * 100}%`, right + 0.3 * em, y(share), em, PEN, "left");
  }
  let freeFrom = 0,
    numbered = null;
  points.forEach(({ epoch, errors, corrections, mark }, place) => {
    for (const [count, colour] of [
      [corrections, PALE],
      [errors, RED],
    ]) {
      const tall = count ? Math.max(2, (count / most) * (bottom - top)) : 0;
      pen.fillStyle = colour;
      pen.fillRect(x(place) - pitch * 0.4, bottom - tall, pitch * 0.8, tall);
    }
    if (mark)
      stroke(pen, "#7b7256", Math.max(1, em * 0.07), [
        [x(place), top],
        [x(place), bottom],
      ]);
    const room = (String(epoch).length * 0.3 + 0.5) * em;
    if (epoch === numbered || x(place) - room < freeFrom) return;
    [freeFrom, numbered] = [x(place) + room, epoch];
    label(pen, epoch, x(place), bottom + 0.8 * em, em, INK);
  });
  stroke(pen, INK, Math.max(1, em * 0.07), [
    [left, bottom],
    [right, bottom],
  ]);
  const line = points.flatMap(({ accuracy }, place) =>
    accuracy === null ? [] : [[x(place), y(accuracy)]],
  );
  stroke(pen, PEN, em * 0.18, line);
  if (line.length) disc(pen, ...line.at(-1), em * 0.28, PEN);
  const marked = points.findLastIndex(({ mark }) => mark);
  if (marked >= 0) {
    const text = points[marked].mark,
      width = pen.measureText(text).width + 0.5 * em;
    pen.fillStyle = INK;
    pen.fillRect(x(marked) - width / 2, y(0.3) - 0.6 * em, width, 1.2 * em);
    label(pen, text, x(marked), y(0.3), em, CREAM);
  }
  const last = points.findLast(({ errors }) => errors !== null);
  const bars = last
    ? `Epoch ${last.epoch}: ${last.errors} wrong, ${last.corrections} corrections.`
    : "No epoch yet.";
  canvas.ariaLabel = `${bars} Right now: ${view.status.accuracy}.`;
}

watch(["chart"], () => animate(draw));
staySharp(canvas, () => view.chart && draw());
