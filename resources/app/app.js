// The page: the strip of pictures, the notes on the open one, and what leaves the machine.

import { showCaptions } from "./captions.js";
import { acceptPictures } from "./intake.js";
import { action, arrange, byId, copyOf, fitToText, onEnter, sentence, setPressed, setText, showBlob, titleOf } from "./parts.js";
import { showStage } from "./stage.js";
import { ask, edit, isWorkedOn, state, sync, watch } from "./store.js";

const IS_HERE = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
const STAGES = { waiting: "Waiting for its turn…", looking: "Looking at the picture…", writing: "Thinking of something funny…" };
const SLOW_SARCASM = "Working up some sarcasm. It loads its own models, so this can take minutes…";
const WARMING = "Loading the models. The first time, they are downloaded too…";

const thumbnails = new Map();
let picture;

const notesOf = ({ notes, style }) => notes[style];

function open(id) {
  // The tab's history remembers it through a reload.
  history.replaceState({ id }, "");
  render();
}

function render() {
  byId("offline").hidden = !state.offline;
  setText(byId("offline"), sentence(state.offline));
  if (!state.pictures) return;
  const before = picture;
  picture = state.pictures.find(({ id }) => id === (history.state?.id ?? before?.id)) ?? state.pictures[0];
  byId("warming").hidden = state.is_warm;
  byId("welcome").hidden = Boolean(picture);
  byId("studio").hidden = !picture;
  showPrivacy();
  if (!picture) return;
  arrange(byId("strip"), state.pictures.map(thumbnailOf));
  showNotes(picture.id !== before?.id);
  showProgress();
  showStage(picture, showCaptions(picture));
}

function showPrivacy() {
  const machine = IS_HERE ? "this computer" : "the computer that runs wisecrack";
  const lines = state.recipients.map(({ model, host, is_here, sees, cap }) => {
    const what = sees ? "Your pictures and notes are" : "Words about your pictures, but no picture, are";
    const cost = cap === null ? "" : ` That costs money, and stops at $${cap} in all.`;
    return `${what} sent to ${model} ${is_here ? `on ${machine}` : `at ${host}`}.${cost}`;
  });
  setText(byId("privacy"), lines.join(" ") || `Nothing leaves ${machine}.`);
  byId("privacy").classList.toggle("leaves", state.recipients.some(({ is_here, cap }) => !is_here || cap !== null));
  byId("privacy").hidden = false;
}

const whenSeen = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    ask(`pictures/${target.value}/thumbnail`)
      .then(async (response) => {
        whenSeen.unobserve(target);
        showBlob(target.querySelector("img"), await response.blob());
      })
      .catch(() => {}); // it is asked for again when it next comes into view
  }
});

function thumbnailOf(listed) {
  const { id, name, captions } = listed;
  if (!thumbnails.has(id)) {
    thumbnails.set(id, Object.assign(copyOf("thumbnail"), { value: id, title: name, onclick: () => open(id) }));
    whenSeen.observe(thumbnails.get(id));
  }
  const button = thumbnails.get(id);
  const isStarred = captions.some(({ starred }) => starred);
  button.setAttribute("aria-label", isStarred ? `${name}, starred` : name);
  button.setAttribute("aria-current", id === picture.id);
  button.classList.toggle("busy", isWorkedOn(listed));
  button.querySelector("span").hidden = !isStarred;
  return button;
}

const isEgrm = () => picture.style === "sarcasm" && state.runs_egrm;

function showNotes(isAnother) {
  const { seen, own, stage } = notesOf(picture);
  const [first, ...later] = state.steps[picture.style] ?? [];
  const fill = (field, text) => {
    const isInUse = field === document.activeElement && !isAnother && (field.value || field.dataset.typed);
    if (!isInUse && field.value !== text) field.value = text;
  };
  for (const button of byId("styles").children) setPressed(button, button.value === picture.style);
  byId("styles").hidden = !state.steps.sarcasm && picture.style === "humor";
  byId("notes").hidden = !first;
  if (!first) return;
  setText(byId("own-label"), titleOf(first));
  byId("own").placeholder = stage ? "Looking…" : "Say it in your own words";
  fill(byId("own"), own || (seen[first] ?? ""));
  fitToText(byId("own"));
  byId("undo").hidden = !own;
  byId("context-label").hidden = isEgrm();
  fill(byId("context"), picture.context);
  const steps = later.filter((name) => seen[name]).map((name) => {
    const step = copyOf("step");
    step.querySelector("b").textContent = titleOf(name);
    step.querySelector("span").textContent = seen[name];
    return step;
  });
  byId("later-steps").replaceChildren(...steps);
}

function showProgress() {
  const { stage, has_changed, problem } = notesOf(picture);
  const isSlow = isEgrm() && stage !== "waiting";
  const hasSome = picture.captions.some(({ style }) => style === picture.style);
  const again = has_changed ? "Write new captions" : problem ? "Try again" : "More captions";
  const doing = !state.is_warm ? WARMING : isSlow ? SLOW_SARCASM : STAGES[stage];
  setText(byId("stage-note"), stage && !state.offline ? doing : "");
  setText(byId("problem"), problem && sentence(`No new captions: ${problem}`));
  setText(byId("more"), hasSome || problem ? again : "Write captions");
  // Not `disabled`, which would drop the keyboard's focus.
  byId("more").setAttribute("aria-disabled", Boolean(stage));
  byId("more").classList.toggle("primary", !stage && (has_changed || !hasSome));
}

const write = action("no new captions", async () => {
  const { id, style } = picture;
  await sync(); // the notes first
  await ask(`pictures/${id}/captions`, "POST", { style });
  await sync();
});

function correct(text) {
  const notes = notesOf(picture);
  const own = text.trim() && text !== notes.seen[state.steps[picture.style][0]] ? text : "";
  edit(`pictures/${picture.id}/notes/${picture.style}`, notes, { own });
}

byId("more").onclick = () => notesOf(picture).stage || write();
byId("undo").onclick = () => correct("");
byId("own").oninput = ({ target }) => {
  target.dataset.typed = true;
  correct(target.value);
};
byId("own").onblur = ({ target }) => {
  delete target.dataset.typed;
  render();
};
byId("context").oninput = ({ target }) => edit(`pictures/${picture.id}`, picture, { context: target.value });
onEnter(byId("own"), write);
onEnter(byId("context"), write);
addEventListener("resize", () => fitToText(byId("own")));

for (const button of byId("styles").children) {
  button.onclick = () => {
    const style = button.value;
    edit(`pictures/${picture.id}`, picture, { style });
    if (!picture.captions.some((line) => line.style === style) && !notesOf(picture).problem) write();
  };
}

byId("remove").onclick = action("not removed", async () => {
  if (!confirm(`Remove ${picture.name} and its captions from the app? Your own file stays where it is.`)) return;
  await ask(`pictures/${picture.id}`, "DELETE");
  await sync();
});

acceptPictures(open);
watch(render);
