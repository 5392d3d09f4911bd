// The two signs that hang in front of the console: what went wrong, and what is being waited for.
import { make, one, write } from "./dom.js";

const notice = one("#notice");

/** Each of the `choices` is a button: { name, act }. */
export function notify(text, ...choices) {
  const buttons = choices.map(({ name, act }) => {
    const onclick = () => {
      hush();
      act();
    };
    return make("button", { onclick }, name);
  });
  const dismiss = make("button", { onclick: hush }, choices.length ? "No" : "OK");
  notice.replaceChildren(make("span", {}, text), ...buttons, dismiss);
  // While a dialog is open, nothing outside it can be pressed.
  (one("dialog[open]") ?? document.body).append(notice);
  notice.hidden = false;
  if (choices.length) dismiss.focus();
}

export function hush() {
  notice.hidden = true;
}

export function waitFor(text) {
  one("#busy").hidden = !text;
  write(one("#busy"), text ?? "");
}

addEventListener("keydown", (event) => event.key === "Escape" && hush());
addEventListener("pointerdown", (event) => notice.contains(event.target) || hush());
