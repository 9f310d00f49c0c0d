// The page's data, and the few helpers that every other script uses.

const byId = (id) => document.getElementById(id);

const { methods, penalties, pictures, correctable } = JSON.parse(byId("data").textContent);
const everyMethod = [...methods.keys()];

// The texts that the screen did not pass, until the reader asks for them.
const veiled = new Set(pictures.flatMap((picture) => picture.hidden));

// Resolves to a Map from each picture to its chains, one for each method. The cards do not wait for it.
const chainsReady = unpack(byId("packed-chains").textContent).then((chains) => {
  for (const chain of chains.flat()) for (const text of chain.hidden) veiled.add(text);
  byId("unveil").hidden = !veiled.size;
  return new Map(pictures.map((picture, index) => [picture, chains[index]]));
});

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

// Strings become text nodes, never markup. Empty children are left out.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function fill(id, ...children) {
  byId(id).replaceChildren(...children.flat().filter(Boolean));
}

// A filter with nothing to show is hidden, unless it is still on.
function labelFilter(id, count, kind) {
  fill(id, `${count} ${kind}`);
  byId(id).hidden = !count && byId(id).ariaPressed === "false";
}

function titleOf(step) {
  if (step === "sentiment") return "Sentimental caption";
  return step[0].toUpperCase() + step.slice(1).replaceAll("_", " ");
}

function failureNote(reason) {
  return reason && element("span", { className: "failure" }, element("b", {}, "Failed: "), markFound(reason));
}

function veilNote() {
  return element("span", { className: "veil" }, "Hidden: it may offend. ", element("b", {}, "Show"));
}

function captionText(caption) {
  if (veiled.has(caption?.text)) return veilNote();
  if (caption?.failure) return failureNote(caption.failure);
  if (caption?.text) return element("span", { className: "caption", dir: "auto" }, markFound(caption.text));
  return element("span", { className: "muted" }, "No caption");
}

function previewImage(picture) {
  const alt = picture.alt ?? picture.name;
  return picture.preview && element("img", { loading: "lazy", decoding: "async", alt, src: picture.preview });
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  // Safari reads the blob only after its user has confirmed the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
