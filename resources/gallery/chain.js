// The dialog that shows how one method reached its caption for one picture.

const penaltyWeights = new Map(Object.entries(penalties));
const dialog = byId("chain");

const STEP_NOTES = new Map([
  ["description", "what the model saw"],
  ["incongruity", "what is odd in it"],
  ["resolution", "stories that would explain it"],
]);

function markPenalised(text) {
  // Unpenalised words stay joined, so that a phrase is found among them.
  const pieces = [""];
  for (const word of text.split(/([\p{L}\p{M}\p{N}]+)/u)) {
    if (penaltyWeights.get(word.toLowerCase())) pieces.push(word, "");
    else pieces[pieces.length - 1] += word;
  }
  return pieces.flatMap((piece, index) => {
    if (index % 2 === 0) return markFound(piece);
    const weight = penaltyWeights.get(piece.toLowerCase());
    const mark = element("mark", { title: `Penalty weight ${weight.toFixed(2)}` }, markFound(piece));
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
    ...scene.map(({ name, text }) =>
      step(titleOf(name), STEP_NOTES.get(name), element("p", { dir: "auto" }, veilOver(text) || markFound(text))),
    ),
    corrected && element("p", { className: "muted" }, "This reading was corrected by the user."),
  ];
}

function listStep({ name, texts }, chosen, method) {
  const items = texts.map((text) =>
    element(
      "li",
      { dir: "auto" },
      veilOver(text) || markPenalised(text),
      text === chosen && [" ", element("b", { className: "tag" }, "behind the caption")],
    ),
  );
  const penalty = method.biased ? "yellow words were penalised" : "yellow words are penalised in other methods";
  const anyMarked = items.some((item) => item.querySelector("mark:not(.found)"));
  const notes = [STEP_NOTES.get(name), anyMarked && penalty].filter(Boolean);
  return step(titleOf(name).replace(/s?$/, "s"), notes.join("; "), element("ol", {}, items));
}

function captionsStep(title, picture, captions, lists) {
  const items = captions.map(([text, item]) =>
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
  return step(title, null, element("ul", { className: "runners-up" }, items));
}

function saveButton(picture, text) {
  const onclick = () => saveWithCaption(picture, text);
  return element("button", { className: "link", ariaLabel: `Save with the caption ${text}`, onclick }, "Save");
}

// Whose steps these are, where that is not plain.
function origin(chain, text) {
  const source = new Map(chain.sources).get(text);
  if (source) return `The method ${source} wrote this caption. Any steps here are the pool's, and may not have led to it.`;
  return text && !chain.scene.length && !chain.lists.length && "No earlier step led to this caption.";
}

// `listed` is the matches that the arrows walk through. The view has a method, and may name one of its runners-up.
async function showChain(listed, place, view, scrollTop = 0) {
  const { picture } = listed[place];
  const chain = (await chainsReady).get(picture)[view.method];
  const { lists, runnersUp } = chain;
  const method = methods[view.method];
  const winner = picture.captions[view.method];
  const runnerUp = runnersUp.find(([text]) => text === view.runnerUp);
  const caption = runnerUp ? { text: runnerUp[0] } : winner;
  const others = runnersUp.filter((each) => each !== runnerUp);
  const behind = (list) => (runnerUp ? list === lists.at(-1) && list.texts[runnerUp[1]] : list.chosen);
  const failures = chain.failures.filter((reason) => reason !== caption?.failure);
  redrawChain = () => showChain(listed, place, view, byId("chain-body").scrollTop);

  fill("chain-name", picture.name);
  fill("chain-picture", previewImage(picture), failureNote(picture.failure));
  fill("chain-caption", (caption?.text || !picture.failure) && (veilOver(caption?.text) || captionText(caption)));
  fill("chain-model", [runnerUp && "A runner-up", method.model].filter(Boolean).join(" · "));
  fill("origin", origin(chain, caption?.text));
  fill("scene", sceneSteps(chain));
  fill(
    "steps",
    lists.map((list) => listStep(list, behind(list), method)),
    runnerUp && winner?.text && captionsStep("Chosen instead", picture, [[winner.text, null]], lists),
    others.length && captionsStep("Runners-up", picture, others, lists),
    failures.length && step("Failures along the way", null, failures.map(failureNote)),
  );
  offerCorrection(picture, chain);

  byId("save").hidden = !picture.preview || !caption?.text || veiled.has(caption.text);
  byId("save").onclick = () => saveWithCaption(picture, caption.text);
  byId("chain-method").value = view.method;
  byId("chain-method").onchange = ({ target }) => showChain(listed, place, { method: Number(target.value) });
  for (const [id, move] of [["previous-picture", -1], ["next-picture", 1]]) {
    const next = (place + move + listed.length) % listed.length;
    byId(id).hidden = listed.length === 1;
    byId(id).onclick = () => showChain(listed, next, viewOf(listed[next], view.method));
  }
  if (!dialog.open) dialog.showModal();
  byId("chain-body").scrollTop = scrollTop;
  noteInHistory(picture, view);
}

// What matched the search, or else this method's caption.
const viewOf = ({ hit }, method) => ({ method: hit?.method ?? method, runnerUp: hit?.runnerUp });

byId("close").onclick = () => dialog.close();
document.addEventListener("keydown", (event) => {
  const id = { ArrowLeft: "previous-picture", ArrowRight: "next-picture" }[event.key];
  if (id && dialog.open && !event.altKey && !event.target.matches("textarea, select")) byId(id).click();
});
