// Keys that work wherever the focus is.
import { scrollDialog } from "./dialogs.js";
import { one } from "./dom.js";

const KEYS = {
  r: "#run",
  p: "[data-step=phase]",
  c: "[data-step=card]",
  e: "[data-step=epoch]",
  h: "#ask-help",
};
const WITH_CONTROL = { z: "#undo", y: "#redo" };
/** What a presenter's clicker sends. Left alone, they would also move a selector or a slider. */
const CLICKER = { PageDown: 1, PageUp: -1 };

addEventListener("keydown", (event) => {
  if (event.altKey || one("#console").inert) return;
  const control = event.ctrlKey || event.metaKey,
    way = control ? undefined : CLICKER[event.key];
  if (way) {
    event.preventDefault();
    if (one("dialog[open]")) scrollDialog(way);
    else if (way > 0) one(KEYS.p).click();
    return;
  }
  const letter = event.key.toLowerCase();
  const button = control
    ? WITH_CONTROL[event.shiftKey ? { z: "y" }[letter] : letter]
    : KEYS[letter];
  // Letters belong to a field or a menu, and only the gallery shows what Undo does.
  const typing = event.target.matches(control ? "input:not([type])" : "input:not([type]), select, option");
  const covered = one(control ? "dialog[open]:not(#gallery)" : "dialog[open]");
  if (!button || typing || covered) return;
  event.preventDefault();
  if (!event.repeat || "repeats" in one(button).dataset) one(button).click();
});
