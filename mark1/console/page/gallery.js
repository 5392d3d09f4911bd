// The cards of one class, or all that were given. They are picked first, so no one tap removes any.
import { order, view, watch } from "./connection.js";
import { openDialog } from "./dialogs.js";
import { arrange, make, one, onClick, write } from "./dom.js";
import { chooseFiles } from "./pictures.js";

const dialog = one("#gallery"),
  grid = one("#examples");
let classId;

const picked = () => [...grid.querySelectorAll("[aria-pressed=true]")].map(({ key }) => key);

export function thumbnail(key, alt = "") {
  return make("img", { loading: "lazy", src: `/examples/${key}`, alt, draggable: false });
}

function showPicked() {
  const count = picked().length;
  write(one("#remove-examples"), `Remove ${count || ""}`.trim());
  for (const button of [one("#remove-examples"), ...one("#destinations").children])
    button.disabled = !count;
}

function example(key) {
  const button = make("button", { ariaPressed: false }, thumbnail(key, "An example"), make("small"));
  button.onclick = () => {
    button.ariaPressed = button.ariaPressed !== "true";
    showPicked();
  };
  return button;
}

function destination({ id, name }) {
  const onclick = () => order("move_examples", { keys: picked(), class_id: id });
  return make("button", { onclick }, `Move to ${name}`);
}

function fill({ classes, machine }) {
  const shown = classes.filter(({ id }) => classId === null || id === classId);
  if (!shown.length) return dialog.close();
  const keys = shown.flatMap(({ examples }) => examples),
    names = shown.flatMap(({ examples, name }) => examples.map(() => (classId ? "" : name)));
  write(one("#gallery h2"), `${classId ? shown[0].name : "Cards that it was given"} (${keys.length})`);
  arrange(grid, keys, example).forEach((button, place) => write(button.lastChild, names[place]));
  one("#destinations").replaceChildren(...classes.filter(({ id }) => id !== classId).map(destination));
  one("#add-files").hidden = one("#remove-class").hidden = classId === null;
  write(one("#framing"), machine.own ? (machine.framingChoice ?? "") : "");
  showPicked();
}

/** With null, it shows the cards of every class. */
export function openGallery(id) {
  classId = id;
  grid.replaceChildren();
  fill(view);
  openDialog(dialog);
}

watch(["classes"], () => dialog.open && fill(view));
onClick("#add-files", () => chooseFiles(classId));
onClick("#remove-examples", () => order("remove_examples", { keys: picked() }));
onClick("#remove-class", () => order("remove_class", { class_id: classId }));
