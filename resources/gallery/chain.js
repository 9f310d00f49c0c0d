// The dialog that shows how one method reached its caption for one picture.

const penaltyWeights = new Map(Object.entries(penalties));
const dialog = byId("chain");

function markPenalised(text) {
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((word) => {
    const weight = penaltyWeights.get(word.toLowerCase());
    if (!weight) return word;
    const mark = element("mark", { title: `Penalty weight ${weight.toFixed(2)}` }, word);
    mark.style.setProperty("--weight", weight);
    return mark;
  });
}

// Draws the open dialog again.
let redrawChain;

// In place of a hidden text, the button that shows it.
function veilOver(text) {
  const onclick = () => {
    veiled.delete(text);
    redrawChain();
    byId("close").focus();
  };
  return veiled.has(text) && element("button", { className: "link unveil", onclick }, veilNote());
}

function step(title, note, ...content) {
  return element("section", {}, element("h3", {}, title, " ", note && element("small", {}, note)), ...content);
}

function sceneSteps({ scene, corrected }) {
  return [
    ...scene.map(({ name, text }) => step(titleOf(name), null, element("p", { dir: "auto" }, veilOver(text) || text))),
    corrected && element("p", { className: "muted" }, "This reading was corrected by the user."),
  ];
}

function listStep({ name, texts, chosen }, method) {
  const items = texts.map((text) =>
    element(
      "li",
      { dir: "auto" },
      veilOver(text) || markPenalised(text),
      text === chosen && [" ", element("b", { className: "tag" }, "behind the caption")],
    ),
  );
  const note = method.biased ? "marked words were penalised" : "marked words went unpenalised in this method";
  const anyMarked = items.some((item) => item.querySelector("mark"));
  return step(titleOf(name).replace(/s?$/, "s"), anyMarked && note, element("ol", {}, items));
}

function runnersUpStep(picture, { runnersUp, lists }) {
  const items = runnersUp.map(([text, item]) =>
    element(
      "li",
      {},
      element(
        "span",
        {},
        veilOver(text) || captionText({ text }),
        item !== null && [" ", element("small", {}, `from ${titleOf(lists.at(-1).name).toLowerCase()} ${item + 1}`)],
      ),
      picture.preview && !veiled.has(text) && saveButton(picture, text),
    ),
  );
  return step("Runners-up", null, element("ul", { className: "runners-up" }, items));
}

function saveButton(picture, text) {
  const onclick = () => saveWithCaption(picture, text);
  return element("button", { className: "link", ariaLabel: `Save with the caption ${text}`, onclick }, "Save");
}

// `listed` is the pictures that the arrows walk through.
async function showChain(listed, place, methodIndex, scrollTop = 0) {
  const picture = listed[place];
  const chain = (await chainsReady).get(picture)[methodIndex];
  const method = methods[methodIndex];
  const caption = picture.captions[methodIndex];
  const failures = chain.failures.filter((reason) => reason !== caption?.failure);
  redrawChain = () => showChain(listed, place, methodIndex, byId("chain-body").scrollTop);

  fill("chain-name", picture.name);
  fill("chain-picture", previewImage(picture), failureNote(picture.failure));
  fill("chain-caption", (caption?.text || !picture.failure) && (veilOver(caption?.text) || captionText(caption)));
  fill("chain-model", method.model);
  const direct = caption?.text && !chain.scene.length && !chain.lists.length;
  fill("scene", sceneSteps(chain));
  fill(
    "steps",
    chain.lists.map((list) => listStep(list, method)),
    chain.runnersUp.length && runnersUpStep(picture, chain),
    failures.length && step("Failures along the way", null, failures.map(failureNote)),
    direct && element("p", { className: "muted" }, "No earlier step led to this caption."),
  );
  offerCorrection(picture, chain);

  byId("save").hidden = !picture.preview || !caption?.text || veiled.has(caption.text);
  byId("save").onclick = () => saveWithCaption(picture, caption.text);
  byId("chain-method").value = methodIndex;
  byId("chain-method").onchange = ({ target }) => showChain(listed, place, Number(target.value));
  for (const [id, move] of [["previous-picture", -1], ["next-picture", 1]]) {
    byId(id).hidden = listed.length === 1;
    byId(id).onclick = () => showChain(listed, (place + move + listed.length) % listed.length, methodIndex);
  }
  if (!dialog.open) dialog.showModal();
  byId("chain-body").scrollTop = scrollTop;
}

byId("close").onclick = () => dialog.close();
document.addEventListener("keydown", (event) => {
  const id = { ArrowLeft: "previous-picture", ArrowRight: "next-picture" }[event.key];
  if (id && dialog.open && !event.altKey && !event.target.matches("textarea, select")) byId(id).click();
});
