// What autosave allows: Undo and Redo, what came back after a restart, and deleting it all.
import { order, view, watch } from "./connection.js";
import { isPupil, one, onClick, write } from "./dom.js";
import { notify } from "./notice.js";

let started;

watch(["history"], ({ history }) => {
  for (const way of ["undo", "redo"]) {
    const button = one(`#${way}`);
    button.disabled = !history[way];
    button.title = history[way] ? `${button.textContent} ${history[way]}` : "";
  }
});

watch(["autosave"], ({ autosave }) => {
  write(one("#folder"), autosave.folder);
  one("#trouble").hidden = !autosave.trouble;
  write(one("#trouble"), `${autosave.trouble} New work is not kept yet, so leave the console open.`);
  if (!isPupil && started && started !== autosave.started)
    notify(autosave.welcome ?? `The console has started again. ${autosave.folder} holds no work.`);
  started = autosave.started;
});

watch(["pupil"], ({ pupil }) => pupil && write(one("#device-number"), String(pupil.number)));

onClick("#delete-everything", () =>
  notify(
    `Delete every machine, example and webcam picture in ${view.autosave.folder}, and the undo list? ` +
      (view.link ? "That also closes the class, and deletes the pupils' machines. " : "") +
      "This cannot be undone. Copies that you saved stay where they are.",
    { name: "Delete it all", act: () => order("delete_everything") },
  ),
);
