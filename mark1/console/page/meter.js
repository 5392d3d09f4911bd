// A centre-zero panel meter, whose needle has some weight to it.
import { make, signed } from "./dom.js";
import { INK, RED, animate, disc, label, legible, resize, stroke } from "./paint.js";

export const METER_SHAPE = 0.44;
const SWING = 0.72;
const [SPRING, DAMPING, TICK_S] = [520, 30, 0.004];

export class Meter {
  canvas = make("canvas", { className: "meter", role: "meter" });
  #face = make("canvas");
  #sum = null;
  #reading = null;
  #range = 10;
  #needle = 0;
  #speed = 0;

  lay(width) {
    for (const canvas of [this.canvas, this.#face]) resize(canvas, width, width * METER_SHAPE);
    this.#drawFace();
    animate(this.#paint);
  }

  /** `sum` is null while nothing is being added up. `reading` is the sum as it is written. */
  read(sum, reading, range) {
    const rescaled = range !== this.#range;
    [this.#sum, this.#reading, this.#range] = [sum, reading, range];
    Object.assign(this.canvas, {
      ariaValueMin: -range,
      ariaValueMax: range,
      ariaValueNow: sum ?? 0,
      ariaValueText: reading,
    });
    if (rescaled) this.#drawFace();
    animate(this.#paint);
  }

  /** A point of the dial: `share` of full scale from the middle, `reach` widths from the pivot. */
  #at(share, reach) {
    const width = this.canvas.width,
      angle = share * SWING;
    return [width * (0.5 + Math.sin(angle) * reach), width * (0.68 - Math.cos(angle) * reach)];
  }

  #drawFace() {
    const pen = this.#face.getContext("2d"),
      { width, height } = this.#face,
      rim = width * 0.022;
    const plate = (inset, colour) => {
      pen.fillStyle = colour;
      pen.beginPath();
      pen.roundRect(inset, inset, width - 2 * inset, height - 2 * inset, width * 0.04 - inset);
      pen.fill();
    };
    const lamp = pen.createRadialGradient(width / 2, height, 0, width / 2, height, width * 0.62);
    lamp.addColorStop(0, "#fffbe9");
    lamp.addColorStop(1, "#dfd0a2");
    pen.clearRect(0, 0, width, height);
    plate(0, "#0c0e0d");
    plate(rim, lamp);
    const arc = (to) => Array.from({ length: 21 }, (_, at) => this.#at((to * at) / 20, 0.53));
    stroke(pen, "#2c7fc9", width * 0.018, arc(-1));
    stroke(pen, "#e59410", width * 0.018, arc(1));
    for (let tick = -10; tick <= 10; tick++) {
      const long = tick % 5 === 0;
      stroke(
        pen,
        INK,
        width * (long ? 0.007 : 0.003),
        [0.54, long ? 0.595 : 0.57].map((reach) => this.#at(tick / 10, reach)),
      );
    }
    label(pen, "−", width * 0.09, width * 0.1, width * 0.12, "#1a5f9f");
    label(pen, "+", width * 0.91, width * 0.1, width * 0.12, "#9c5c00");
    if (width < 180 * devicePixelRatio) return;
    label(pen, "0", width / 2, width * 0.058, legible(width * 0.048), INK);
    for (const end of [-1, 1]) {
      label(
        pen,
        signed(end * this.#range),
        width * (0.5 + end * 0.37),
        width * 0.345,
        legible(width * 0.048),
        INK,
      );
    }
  }

  #paint = (seconds) => {
    const target = (this.#sum ?? 0) / this.#range;
    for (let left = Math.min(seconds, 1); left > 0; left -= TICK_S) {
      this.#speed += (SPRING * (target - this.#needle) - DAMPING * this.#speed) * TICK_S;
      this.#needle = Math.min(1.06, Math.max(-1.06, this.#needle + this.#speed * TICK_S));
    }
    const pen = this.canvas.getContext("2d"),
      { width, height } = this.canvas;
    pen.clearRect(0, 0, width, height);
    pen.drawImage(this.#face, 0, 0);
    stroke(
      pen,
      RED,
      Math.max(1.5, width * 0.012),
      [0.3, 0.585].map((reach) => this.#at(this.#needle, reach)),
    );
    // On a small meter the reading takes room from the dial.
    const size = legible(width * 0.095),
      [wide, tall] = [Math.min(width, 4.9 * size), Math.max(1.15 * size, width * 0.125)];
    pen.fillStyle = "#0c0e0d";
    pen.beginPath();
    pen.roundRect((width - wide) / 2, height - tall, wide, tall, [width * 0.04, width * 0.04, 0, 0]);
    pen.fill();
    if (this.#sum === null) disc(pen, width / 2, height - tall / 2, width * 0.018, "#8b958f");
    else label(pen, this.#reading, width / 2, height - tall * 0.45, size, this.#sum < 0 ? "#9ad4ff" : "#ffc75e");
    return Math.abs(target - this.#needle) > 0.004 || Math.abs(this.#speed) > 0.06;
  };
}
