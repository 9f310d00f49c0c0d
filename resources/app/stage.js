// The picture with its caption. The server draws it, so what is shown is what is saved.

import { action, byId, complain, sentence, setPressed, showBlob, toast } from "./parts.js";
import { ask, edit, state } from "./store.js";

let picture, wanted, drawn;
let isDrawing = false;

const drawing = ({ id, ...asked }, use) => ask(`pictures/${id}/drawn`, "POST", { ...asked, use });
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function showStage(open, line) {
  picture = open;
  wanted = { id: picture.id, text: line?.text ?? "", layout: picture.layout };
  for (const button of byId("layouts").children) setPressed(button, button.value === picture.layout);
  byId("save").disabled = byId("copy").disabled = !wanted.text.trim();
  catchUp();
}

// One drawing at a time, so that fast typing skips those in between.
async function catchUp() {
  if (isDrawing) return;
  isDrawing = true;
  while (!same(drawn, wanted) && !state.offline) {
    const asked = wanted;
    byId("drawn").classList.toggle("outdated", asked.id !== drawn?.id);
    try {
      showBlob(byId("drawn"), await (await drawing(asked, "preview")).blob());
      byId("drawn").alt = [picture.name, asked.text].filter(Boolean).join(", captioned: ");
      byId("drawn").classList.remove("outdated");
    } catch ({ message, status }) {
      if (status !== 422) break;
      byId("drawn").classList.add("outdated");
      byId("faults").replaceChildren();
      complain(sentence(message));
    }
    drawn = asked;
  }
  isDrawing = false;
}

for (const button of byId("layouts").children) {
  button.onclick = () => edit(`pictures/${picture.id}`, picture, { layout: button.value });
}

byId("save").onclick = action("not saved", async () => {
  const response = await drawing(wanted, "file");
  const download = decodeURIComponent(response.headers.get("File-Name"));
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
});

// Browsers offer the clipboard only on localhost or over HTTPS.
byId("copy").hidden = !window.ClipboardItem || !navigator.clipboard;
byId("copy").onclick = action("not copied", async () => {
  // Safari takes only an item that is made during the click, so it gets a promise.
  const blob = drawing(wanted, "clipboard").then((response) => response.blob());
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "image/png": blob })])]);
  toast("Copied. Paste it anywhere.");
});
