// A centre-zero panel meter. The style sheet gives its needle some weight.
import { make, shape, signed, write } from "./dom.js";

export const METER_SHAPE = 0.44;
const SWING_DEGREES = 41;

/** The needle's pivot is at 50,68, below the face. */
function dial() {
  const arc = (d, stroke, width, more) => shape("path", { d, stroke, "stroke-width": width, ...more });
  const ticks = (count, share) => ({ pathLength: count, "stroke-dasharray": `${share} ${1 - share}` });
  return [
    arc("M15.1 28.1A53 53 0 0 1 50 15", "#2c7fc9", 1.8),
    arc("M50 15A53 53 0 0 1 84.9 28.1", "#e59410", 1.8),
    arc("M13.4 26.3A55.5 55.5 0 0 1 86.6 26.3", "#1d1c19", 3, ticks(20, 0.08)),
    arc("M12.3 25.5A56.8 56.8 0 0 1 88 25.8", "#1d1c19", 5.5, ticks(4.03, 0.03)),
    shape("text", { x: 5, y: 13, fill: "#1a5f9f" }, "−"),
    shape("text", { x: 88, y: 13, fill: "#9c5c00" }, "+"),
  ];
}

export class Meter {
  #needle = shape("path", { d: "M50 38V9.5", class: "needle" });
  #figures = [make("small"), make("b"), make("small")];
  element = make(
    "div",
    { className: "meter", role: "meter" },
    shape("svg", { viewBox: "0 0 100 44" }, ...dial(), this.#needle),
    make("p", {}, ...this.#figures),
  );

  /** `sum` is null while nothing is being added up. `reading` is the sum as it is written. */
  read(sum, reading, range) {
    const [low, middle, high] = this.#figures;
    write(low, signed(-range));
    write(middle, reading ?? "·");
    write(high, signed(range));
    middle.className = sum < 0 ? "down" : "";
    this.#needle.style.rotate = `${(SWING_DEGREES * (sum ?? 0)) / range}deg`;
    Object.assign(this.element, {
      ariaValueMin: -range,
      ariaValueMax: range,
      ariaValueNow: sum ?? 0,
      ariaValueText: reading,
    });
  }
}
