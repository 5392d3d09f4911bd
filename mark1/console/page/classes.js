// The pupils' own classes: a name, the latest examples, and ways to add more.
import { sendDrawing } from "./card.js";
import { order, view, watch } from "./connection.js";
import { make, one, onClick } from "./dom.js";
import { openGallery, thumbnail } from "./gallery.js";
import { chooseFiles } from "./pictures.js";

const list = one("#classes");
const THUMBNAILS = 5;

/** Rows are kept and filled again, so that the focus and a half-typed name stay where they are. */
function newRow() {
  const row = make("li"),
    id = () => row.dataset.id;
  const name = make("input", {
    maxLength: view.choices.longestName,
    ariaLabel: "The class's name",
    autocomplete: "off",
  });
  name.onfocus = () => name.select();
  name.onchange = async () => {
    await order("rename_class", { class_id: id(), to: name.value });
    name.value = row.dataset.name;
  };
  const collect = async () => {
    await sendDrawing();
    order("collect", { class_id: id() });
  };
  row.append(
    name,
    make("button", { className: "files", onclick: () => chooseFiles(id()) }, "Add files"),
    make("button", { className: "cards", onclick: () => openGallery(id()) }),
    make("button", { className: "add", onclick: collect }, "Add card"),
  );
  return row;
}

function fill(row, { id, name, examples }) {
  const [input, files, cards, add] = row.children;
  if (row.dataset.name !== name) input.value = name;
  Object.assign(row.dataset, { id, name });
  files.ariaLabel = `Add files to ${name}`;
  add.ariaLabel = `Add the card to ${name}`;
  cards.ariaLabel = cards.title = `See the cards of ${name}`;
  const known = new Map([...cards.children].map((picture) => [picture.dataset.key, picture]));
  const latest = examples.slice(-THUMBNAILS).reverse();
  cards.replaceChildren(
    make("b", {}, examples.length || "No cards"),
    ...latest.map((key) => known.get(key) ?? thumbnail(key)),
  );
}

watch(["classes"], ({ classes }) => {
  while (list.children.length > classes.length) list.lastChild.remove();
  while (list.children.length < classes.length) list.append(newRow());
  classes.forEach((entry, place) => fill(list.children[place], entry));
});

onClick("#add-class", async () => {
  await order("add_class");
  list.lastChild.scrollIntoView({ block: "nearest" });
});
