// The page's copy of the server's state. An edit shows at once, and is sent until the server has it.

const BUSY_POLL_MS = 250;
const IDLE_POLL_MS = 2000;

export const state = { pictures: null, steps: {}, recipients: [], is_warm: true, offline: "" };
const unsent = new Map();
let changed, timer;
let turn = Promise.resolve();

export async function ask(path, method = "GET", body = undefined) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => null);
  if (response?.ok) return response;
  const reply = await response?.json().catch(() => null);
  throw Object.assign(new Error(reply?.error ?? "the app cannot be reached"), { status: response?.status });
}

// `part` is the object in `state` that the server has at `path`.
export function edit(path, part, changes) {
  Object.assign(part, changes);
  unsent.set(path, { ...unsent.get(path), ...changes });
  changed();
  sync();
}

async function sendEdits() {
  while (unsent.size) {
    const [[path, changes]] = unsent;
    await ask(path, "PATCH", changes).catch((error) => {
      // One that the server will never take must not hold up the others.
      if (![404, 413, 422].includes(error.status)) throw error;
      state.version = null;
    });
    if (unsent.get(path) === changes) unsent.delete(path);
  }
}

async function exchange() {
  clearTimeout(timer);
  const before = [state.version, state.offline].join();
  try {
    await sendEdits();
    const news = await (await ask(`state?known=${state.version}`)).json();
    // What was typed meanwhile is newer than this.
    if (!unsent.size) Object.assign(state, news);
    state.offline = "";
  } catch ({ message }) {
    state.offline = unsent.size ? `your last changes are not saved yet: ${message}` : message;
  }
  const isBusy = !state.is_warm || state.pictures?.some(isWorkedOn);
  timer = setTimeout(sync, isBusy && !state.offline ? BUSY_POLL_MS : IDLE_POLL_MS);
  if ([state.version, state.offline].join() !== before) changed();
}

export const isWorkedOn = ({ notes }) => Object.values(notes).some(({ stage }) => stage);
export const sync = () => (turn = turn.then(exchange, exchange));

export function watch(onChange) {
  changed = onChange;
  sync();
}

addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());
addEventListener("hashchange", sync);
