// Saying what the card on show is.
import { watch } from "./connection.js";
import { make, one } from "./dom.js";
import { stopCamera } from "./pictures.js";

const answers = one("#answers");
/** Past these, the classes do not fit side by side, and are chosen from a list. */
const MOST_BUTTONS = 4,
  MOST_LETTERS = 24;
let listed, act;

/** `then` is given the label that was pressed. */
export function onRightAnswer(then) {
  act = then;
}

function tell(label) {
  stopCamera();
  act(label);
}

watch(["machine"], ({ machine: { labels } }) => {
  if (listed === JSON.stringify(labels)) return;
  listed = JSON.stringify(labels);
  if (labels.length <= MOST_BUTTONS && labels.join("").length <= MOST_LETTERS) {
    answers.replaceChildren(
      ...labels.map((label) => make("button", { onclick: () => tell(label) }, label)),
    );
    return;
  }
  const options = labels.map((value) => make("option", { value }, value));
  const select = make("select", { ariaLabel: "The right answer" }, ...options);
  answers.replaceChildren(select, make("button", { onclick: () => tell(select.value) }, answers.dataset.verb));
});
