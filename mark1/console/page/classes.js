// Teach it: a project's own classes, or else the right answers and the cards that it was given.
import { handIn } from "./card.js";
import { order, view, watch } from "./connection.js";
import { arrange, make, one, onClick, write } from "./dom.js";
import { openGallery, thumbnail } from "./gallery.js";

const list = one("#classes");
const THUMBNAILS = 4;

function newRow(id) {
  const row = make("li");
  const name = make("input", {
    maxLength: view.choices.longestName,
    ariaLabel: "The class's name",
    autocomplete: "off",
  });
  name.onfocus = () => name.select();
  name.onchange = async () => {
    await order("rename_class", { class_id: id, to: name.value });
    name.value = row.dataset.name;
  };
  row.dataset.id = id;
  row.append(
    name,
    make("button", { className: "cards", onclick: () => openGallery(id) }, make("b"), make("span")),
    make("button", { className: "add", onclick: () => handIn("collect", { class_id: id }) }, "Add card"),
  );
  return row;
}

function fill(row, { name, examples }) {
  const [input, cards, add] = row.children;
  if (row.dataset.name !== name) input.value = row.dataset.name = name;
  row.style.minWidth = `${0.62 * name.length + 1}em`;
  add.ariaLabel = `Add the card to ${name}`;
  cards.ariaLabel = cards.title = `See the cards of ${name}, or add files`;
  write(cards.firstChild, examples.length ? String(examples.length) : "Add files");
  arrange(cards.lastChild, examples.slice(-THUMBNAILS).reverse(), thumbnail);
}

watch(["classes", "machine"], ({ classes, machine: { own, small } }) => {
  one("#own").hidden = !own;
  one("#telling").hidden = one("#given").hidden = own;
  one("#mistake").hidden = !small;
  one("#see-given").hidden = !classes.some(({ examples }) => examples.length);
  one("#console").classList.toggle("small", small);
  const rows = arrange(list, own ? classes.map(({ id }) => id) : [], newRow);
  rows.forEach((row, place) => fill(row, classes[place]));
});

watch(["status", "machine"], ({ status, machine }) => {
  const hint = machine.small
    ? "You can be the motors: click each lit knob."
    : "Draw on the card, and say what it is. Run learns the cards that you give.";
  write(one("#learned"), status.learned || hint);
});

onClick("#see-given", () => openGallery(null));
onClick("#add-class", async () => {
  await order("add_class");
  list.lastChild.scrollIntoView({ block: "nearest" });
});
