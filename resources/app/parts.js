// Small helpers for the page's elements.

const TOAST_MS = 2500;
const LABELS = { description: "What it sees", sentiment: "What it really thinks" };
let toastTimer;

export const byId = (id) => document.getElementById(id);
export const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const titleOf = (step) => LABELS[step] ?? `${step[0].toUpperCase()}${step.slice(1).replaceAll("_", " ")}`;
export const sentence = (text) => text && `${text[0].toUpperCase()}${text.slice(1).replace(/[^.!?]$/u, "$&.")}`;

// A live region is read out again whenever it is written to.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setPressed(button, isPressed) {
  button.setAttribute("aria-pressed", isPressed);
}

// Makes these the children, and leaves alone any that is in place already, so that it keeps the focus.
export function arrange(parent, children) {
  for (const old of [...parent.children]) if (!children.includes(old)) old.remove();
  children.forEach((child, place) => parent.children[place] === child || parent.insertBefore(child, parent.children[place] ?? null));
}

export function fitToText(textarea) {
  textarea.style.height = "auto";
  textarea.style.height = `${textarea.scrollHeight + 2}px`;
}

export function showBlob(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
}

export function toast(text) {
  clearTimeout(toastTimer);
  byId("toast").textContent = text;
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), TOAST_MS);
}

export function complain(text) {
  const fault = copyOf("fault");
  fault.querySelector("span").textContent = text;
  fault.querySelector("button").onclick = () => fault.remove();
  byId("faults").append(fault);
  fault.scrollIntoView({ block: "nearest" });
}

// A button's action, which runs once at a time, and says so if it fails.
export function action(failure, perform) {
  let isRunning = false;
  return async (event) => {
    if (isRunning) return;
    isRunning = true;
    try {
      await perform(event);
    } catch ({ message }) {
      complain(sentence(`${failure}: ${message}`));
    }
    isRunning = false;
  };
}

// Enter finishes, and Shift-Enter starts a new line. An input method has its own use for Enter.
export function onEnter(field, finish) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    finish();
  });
}
