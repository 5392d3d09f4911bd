// The rig's lamp, with its real photocells or switches. Pressing it says how the rig is.
import { make, one, write } from "./dom.js";
import { order, view, watch } from "./connection.js";
import { notify } from "./notice.js";

const button = one("#rig");
const cells = make("b", { className: "cells", ariaHidden: true });
button.lastChild.before(cells);
const WORDS = {
  following: "Rig follows",
  measuring: "Rig sums",
  lost: "Rig lost",
  idle: "Rig idle",
};
const TEACHERS = {
  computer: { words: "Computer teaches", other: "board", offer: "Let the board teach" },
  board: { words: "Board teaches", other: "computer", offer: "Let the computer teach" },
};
const working = () => ["following", "measuring"].includes(view.rig.state);

function explain() {
  const again = {
    name: "Connect again",
    act: () => order("reconnect_rig").then(() => working() || explain()),
  };
  const teacher = TEACHERS[view.rig.teacher];
  const handOver = {
    name: teacher?.offer,
    act: () => order("choose_teacher", { teacher: teacher.other }),
  };
  if (!working()) notify(`The lesson goes on without the rig. ${view.rig.detail}`, again);
  else if (teacher) notify(view.rig.detail, handOver);
  else notify(view.rig.detail);
}

function showCells({ cover = [], pressed }) {
  cells.hidden = !cover.length;
  cells.classList.toggle("pressed", Boolean(pressed));
  cells.style.setProperty("--across", Math.ceil(Math.sqrt(cover.length)));
  cells.replaceChildren(...cover.map(() => make("i")));
  cover.forEach((share, cell) => (cells.children[cell].style.opacity = 1 - 0.85 * share));
}

let explained;
watch(["rig"], ({ rig }) => {
  button.hidden = !rig;
  if (!rig) return;
  const words = TEACHERS[rig.teacher]?.words ?? WORDS[rig.state];
  write(button.lastChild, words + (rig.faulty && working() ? ", with a fault" : ""));
  button.className = working() ? "lit" : "";
  showCells(rig);
  const fault = rig.faulty && rig.state !== "idle" && rig.detail;
  if (fault && fault !== explained) explain();
  explained = fault;
});
button.onclick = explain;
