// The panel of photocells.
import { one, write } from "./dom.js";
import { Lamps } from "./lamps.js";
import { watch } from "./connection.js";
import { staySharp } from "./paint.js";
import { watchCard } from "./showing.js";

export const cells = new Lamps(one("#cells"));

staySharp(cells.canvas, () => cells.redraw());
watchCard((card) => cells.light(card.cells));
watch(["machine"], ({ machine }) => {
  const size = machine.shape.join("×");
  cells.lay(...machine.shape, machine.dead);
  write(one("#retina-size"), machine.framing ? `framing: ${machine.framing}` : size);
  cells.canvas.ariaLabel = `${size} photocells, ${machine.dead.length} dead`;
});
