// The rater's code, which every tab of a browser shares, and the requests that are made under it.

import { recall, remember, wouldLose } from "./storage.js";

const KEY = "rater";
const CODE_LETTERS = "23456789abcdefghijkmnpqrstuvwxyz";
const PATIENCE_MS = 90_000;

// Where storage is blocked, the tab's history carries the code over a reload.
export let code = history.state?.code ?? newCode();

export const readable = (letters) => letters.match(/.{4}/g).join("-");
export const isRemembered = () => !wouldLose(KEY);

export function newCode() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => CODE_LETTERS[byte % CODE_LETTERS.length]).join("");
}

export function useCode(chosen) {
  remember(KEY, (code = chosen));
}

// A code that another tab stored first wins over this tab's own.
export function settleCode() {
  useCode(recall(KEY)?.match(/^[a-z0-9]{12}$/)?.[0] ?? code);
}

export function whenAnotherTabChangesCode(react) {
  addEventListener("storage", ({ key, newValue }) => key === KEY && newValue && newValue !== code && react());
}

// An error carries the server's `reply`, if there was one.
export async function ask(path, { answer, rater = code, headers } = {}) {
  const response = await fetch(`api/${path}`, {
    method: answer ? "POST" : "GET",
    headers: { Rater: rater, Authorization: `Bearer ${location.hash.slice(1)}`, ...headers },
    body: JSON.stringify(answer),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (reply && response.ok) return reply;
  throw Object.assign(new Error(reply?.error ?? "the study cannot be reached; please try again"), { reply });
}
