// The connection to the machine: `view` is what it last sent, and `order` asks it for something.
import { isPupil, one } from "./dom.js";
import { notify, waitFor } from "./notice.js";

const RETRY_MS = 700;
const PATIENCE_MS = 500;
/** A class closes a connection with this code, and the reason. */
const REFUSED = 4403,
  REFUSED_RETRY_MS = 4000;
const NO_ANSWER = isPupil
  ? "The class does not answer. Check your Wi-Fi and wait, or ask your teacher for the new link."
  : "The console does not answer. Start mark1 console again, in the same folder, to go on.";

export const view = {};
const watchers = [];
const waiting = new Map();
let socket,
  lastId = 0,
  refusal,
  whenOpen;

/** Call `draw` whenever any of these parts of the view is new. */
export function watch(parts, draw) {
  watchers.push({ parts, draw });
}

/** Resolves to { value } or { error } once the view shows the outcome, or to { lost: true }. */
export async function ask(name, args = {}) {
  if (socket.readyState !== WebSocket.OPEN) return { lost: true };
  socket.send(JSON.stringify({ id: ++lastId, order: name, arguments: args }));
  const slow = setTimeout(
    () => waitFor(view.busy ?? "One moment: the machine is at work."),
    PATIENCE_MS,
  );
  const reply = await new Promise((resolve) => waiting.set(lastId, resolve));
  clearTimeout(slow);
  if (!reply.lost) waitFor(view.paused ?? view.busy);
  return reply;
}

/** As `ask`, and a refusal is shown. */
export async function order(name, args) {
  const reply = await ask(name, args);
  if (reply.error) notify(reply.error);
  return reply;
}

/** `ready` is called each time the connection is up and the machine is there. */
export function connect(ready, path = "connection") {
  socket = new WebSocket(`ws://${location.host}/${path}`);
  whenOpen = ready;
  socket.onmessage = (message) => receive(JSON.parse(message.data));
  socket.onclose = ({ code, reason }) => {
    for (const resolve of waiting.values()) resolve({ lost: true });
    waiting.clear();
    one("#console").inert = true;
    if (code === REFUSED) refusal = reason;
    waitFor(refusal || NO_ANSWER);
    setTimeout(connect, refusal ? REFUSED_RETRY_MS : RETRY_MS, ready, path);
  };
}

function receive({ parts, reply }) {
  Object.assign(view, parts);
  refusal = null;
  if ("busy" in parts || "paused" in parts) waitFor(view.paused ?? view.busy);
  if (!view.machine) return;
  if (whenOpen || "paused" in parts) one("#console").inert = Boolean(view.paused);
  const opened = whenOpen;
  whenOpen = null;
  if (opened) parts = view;
  for (const watcher of watchers) {
    if (watcher.parts.some((part) => part in parts)) watcher.draw(view);
  }
  opened?.();
  if (reply) {
    waiting.get(reply.id)(reply);
    waiting.delete(reply.id);
  }
}
