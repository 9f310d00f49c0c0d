// Which view is shown, and how the page waits, asks and reports.

// A second tap that comes this soon was meant for the view before.
const DOUBLE_TAP_MS = 500;

export const byId = (id) => document.getElementById(id);
export const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (message) => `${message[0].toUpperCase()}${message.slice(1)}.`;

let settling;

function ignoreSecondTap() {
  document.body.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => document.body.classList.remove("settling"), DOUBLE_TAP_MS);
}

export function show(view) {
  for (const each of document.querySelectorAll(".view")) each.hidden = each.id !== view;
  byId("to-menu").hidden = view === "notice" || view === "menu";
  byId(view === "notice" ? "agree" : `${view}-title`).focus();
  scrollTo(0, 0);
  ignoreSecondTap();
}

// Empty when the wait is over.
export function showWait(text) {
  byId("wait").textContent = text;
  document.querySelector("main").ariaBusy = String(Boolean(text));
}

export function showProblem(message) {
  byId("problem").hidden = !message;
  byId("problem").textContent = message && sentence(message);
  byId("problem").scrollIntoView({ block: "nearest" });
}

// Resolves to "yes", "no", or "" if the question was dismissed.
export async function consult({ title, text, yes, no }) {
  const dialog = byId("consult");
  for (const [part, words] of Object.entries({ title, text, yes, no })) byId(`consult-${part}`).textContent = words;
  dialog.returnValue = "";
  dialog.showModal();
  ignoreSecondTap();
  byId("wait").hidden = true;
  await new Promise((resolve) => (dialog.onclose = resolve));
  byId("wait").hidden = false;
  return dialog.returnValue;
}

for (const answer of ["yes", "no"]) byId(`consult-${answer}`).onclick = () => byId("consult").close(answer);
