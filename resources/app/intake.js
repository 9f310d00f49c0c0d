// The ways in for a picture: choosing, the camera, dropping, pasting, and the samples.

import { byId, complain, sentence, showBlob, toast } from "./parts.js";
import { ask, sync } from "./store.js";

const MOST_BYTES = Number(document.body.dataset.mostBytes);

// `open` is told the first picture of each lot.
export function acceptPictures(open) {
  async function take([...files]) {
    byId("faults").replaceChildren();
    let isFirst = true;
    for (const file of files) {
      try {
        if (file.size > MOST_BYTES) throw new Error(`too large: limit ${MOST_BYTES / 1e6} MB`);
        const slow = setTimeout(toast, 700, `Adding ${file.name}…`);
        const query = new URLSearchParams({ name: file.name || "picture" });
        const { id } = await (await ask(`pictures?${query}`, "POST", file).finally(() => clearTimeout(slow))).json();
        await sync();
        if (isFirst) open(id);
        isFirst = false;
      } catch ({ message }) {
        complain(`${file.name} was not added. ${sentence(message)}`);
      }
    }
  }

  for (const button of document.querySelectorAll("[data-opens]")) {
    const input = byId(button.dataset.opens);
    button.onclick = () => input.click();
    input.onchange = () => {
      take(input.files);
      input.value = "";
    };
  }

  for (const button of document.querySelectorAll("[data-sample]")) {
    const name = button.dataset.sample;
    const sample = fetch(`samples/${name}`).then((response) => response.blob());
    sample.then((blob) => showBlob(button.querySelector("img"), blob)).catch(() => button.remove());
    button.onclick = async () => take([new File([await sample], name)]);
  }

  addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    // A word processor's text comes with a picture of itself.
    if (!files.length || (types.includes("text/plain") && event.target.matches?.("textarea, input"))) return;
    event.preventDefault();
    take(files);
  });

  // The page's own pictures can be dragged out, and must not come back as new ones.
  let isOwn = false;
  addEventListener("dragstart", () => (isOwn = true));
  addEventListener("dragend", () => (isOwn = false));
  addEventListener("dragover", (event) => {
    if (isOwn || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("veil").hidden = false;
  });
  byId("veil").ondragleave = byId("veil").onclick = () => (byId("veil").hidden = true);
  addEventListener("drop", (event) => {
    byId("veil").hidden = true;
    if (isOwn || !event.dataTransfer.files.length) return;
    event.preventDefault();
    take(event.dataTransfer.files);
  });
}
