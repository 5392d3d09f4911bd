// All the examples of one class. They are picked first, so that no single tap removes one.
import { order, view, watch } from "./connection.js";
import { openDialog } from "./dialogs.js";
import { make, one, onSinglePress, write } from "./dom.js";

const dialog = one("#gallery"),
  grid = one("#examples");
let classId;

const picked = () => [...grid.querySelectorAll("[aria-pressed=true]")].map(({ value }) => value);

export function thumbnail(key, alt = "") {
  const picture = make("img", { loading: "lazy", src: `/examples/${key}`, alt, draggable: false });
  picture.dataset.key = key;
  return picture;
}

function showPicked() {
  const count = picked().length;
  write(one("#remove-examples"), `Remove ${count || ""}`.trim());
  for (const button of [one("#remove-examples"), ...one("#destinations").children])
    button.disabled = !count;
}

function example(key) {
  const button = make("button", { value: key, ariaPressed: false }, thumbnail(key, "An example"));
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

function fill({ classes }) {
  const shown = classes.find(({ id }) => id === classId);
  if (!shown) return dialog.close();
  write(one("#gallery h2"), `${shown.name} (${shown.examples.length})`);
  const known = new Map([...grid.children].map((button) => [button.value, button]));
  grid.replaceChildren(...shown.examples.map((key) => known.get(key) ?? example(key)));
  one("#destinations").replaceChildren(
    ...classes.filter((each) => each !== shown).map(destination),
  );
  showPicked();
}

export function openGallery(id) {
  classId = id;
  grid.replaceChildren();
  fill(view);
  openDialog(dialog);
}

watch(["classes"], () => dialog.open && fill(view));
onSinglePress("#remove-examples", () => order("remove_examples", { keys: picked() }));
onSinglePress("#remove-class", () => order("remove_class", { class_id: classId }));
