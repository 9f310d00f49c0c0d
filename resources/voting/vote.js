// The way through the study: the notice, the list of tasks, a task's questions, and its end.
// Each is an entry in the browser's history, and is drawn from what the server has stored just then.

import { describe, drawBallot, dropDraft, readBallot } from "./ballot.js";
import { ask, code, isRemembered, newCode, readable, settleCode, useCode, whenAnotherTabChangesCode } from "./rater.js";
import { byId, consult, copyOf, counted, sentence, show, showProblem, showWait } from "./screen.js";

// The entry on the page: its `view`, and for a question the `task` and the `place`.
// With `from` instead of a place, it is the first unanswered picture from there on.
let here;
let isBusy = false;
// Whether the history moved while the page was busy.
let isOutdated = false;

const countAnswered = (answered) => answered.filter(Boolean).length;
const countAll = (tasks) => countAnswered(tasks.flatMap(({ answered }) => answered));

// One action at a time. The ballot is locked meanwhile, so that no change to it is lost.
async function act(perform, wait = "Loading…") {
  if (isBusy) return;
  const focused = document.activeElement;
  isBusy = byId("ballot").disabled = true;
  showProblem("");
  showWait(wait);
  const failure = await perform().then(() => null, (error) => error);
  while (isOutdated) await draw();
  isBusy = byId("ballot").disabled = false;
  showWait("");
  if (document.activeElement === document.body) focused.focus({ preventScroll: true });
  if (failure) showProblem(failure.message);
}

const action = (perform, wait) => (event) => {
  event.preventDefault();
  act(perform, wait);
};

async function go(entry) {
  if (isOutdated) return;
  history.pushState(entry, "");
  await draw();
}

function redraw() {
  byId("consult").close();
  if (isBusy) isOutdated = true;
  else act(draw);
}

function settleOn(entry) {
  here = entry;
  if (!isOutdated) history.replaceState({ ...entry, code }, "");
}

async function draw() {
  isOutdated = false;
  settleOn(history.state ?? { view: "notice" });
  if (here.view === "notice") return show("notice");
  settleCode();
  settleOn(here);
  try {
    const tasks = await ask("tasks");
    const task = tasks.find(({ name }) => name === here.task);
    if (!task) return showMenu(tasks);
    const place = here.place ?? task.answered.indexOf(false, here.from);
    if (here.view === "question" && place in task.answered) await showQuestion(task, place);
    else showEnd(task, tasks);
  } catch ({ message }) {
    byId("cause").textContent = sentence(message);
    byId("skip-unloaded").hidden = here.place === undefined;
    show("unloaded");
  }
}

function showMenu(tasks) {
  byId("code").textContent = readable(code);
  byId("remembered").hidden = !isRemembered();
  byId("unremembered").hidden = isRemembered();
  byId("tasks").replaceChildren(...tasks.map(taskButton));
  show("menu");
}

function taskButton({ name, title, answered }) {
  const button = copyOf("task");
  const [done, all] = [countAnswered(answered), answered.length];
  button.querySelector("strong").textContent = title;
  button.querySelector("small").textContent = done === all ? `All ${all} done` : `${done} of ${all} done`;
  button.onclick = action(() => go({ view: "question", task: name, from: 0 }));
  return button;
}

async function showQuestion({ name, instructions, answered }, place) {
  settleOn({ view: "question", task: name, place, isAnswered: answered[place] });
  drawBallot(await ask(`${name}/${place}`), name === "criteria");
  const skipped = place - countAnswered(answered.slice(0, place));
  byId("back").disabled = place === 0;
  byId("skip").textContent = answered[place] ? "Next" : "Skip";
  byId("question-title").textContent = instructions;
  byId("place").textContent = `Picture ${place + 1} of ${answered.length}${answered[place] ? ", answered" : ""}`;
  byId("skipped").textContent = skipped ? `${skipped} skipped` : "";
  document.querySelector("progress").value = countAnswered(answered) / answered.length;
  show("question");
}

function showEnd({ name, title, answered }, tasks) {
  settleOn({ view: "end", task: name });
  const done = countAnswered(answered);
  const skipped = answered.length - done;
  const next = tasks.find((task) => task.name !== name && task.answered.includes(false));
  byId("end-title").textContent = skipped ? "You have reached the end" : next ? "This task is done" : "All done. Thank you!";
  byId("tally").textContent =
    `In “${title}” you answered ${done} of ${counted(answered.length, "picture")}` +
    `${skipped ? ` and skipped ${skipped}` : ""}. Your answers are saved, so you can close this page.`;
  byId("end-code").textContent = readable(code);
  byId("to-skipped").hidden = !skipped;
  byId("to-skipped").textContent = `Go to the skipped picture${skipped === 1 ? "" : "s"}`;
  byId("to-next-task").hidden = !next;
  byId("to-next-task").textContent = `Next task: ${next?.title}`;
  byId("to-next-task").onclick = action(() => go({ view: "question", task: next.name, from: 0 }));
  show("end");
}

const goTo = (where) => go({ view: "question", task: here.task, ...where });
// A rater who is looking over answers gets the next one, and any other gets the next unanswered picture.
const goOn = () => goTo({ [here.isAnswered ? "place" : "from"]: here.place + 1 });

// The server refuses an answer that would replace one which this page never showed.
async function save({ id, answer, version } = readBallot()) {
  try {
    await ask(`${here.task}/${here.place}/${id}`, { answer, headers: { "If-Match": `"${version}"` } });
  } catch ({ message, reply }) {
    if (!reply?.earlier) throw new Error(`Not saved: ${message}`);
    const replaces = await consult({
      title: "You have answered this picture elsewhere",
      text: describe(reply.earlier),
      yes: "Replace it",
      no: "Keep that answer",
    });
    if (!replaces) return;
    if (replaces === "yes") return save({ id, answer, version: reply.earlier.version });
  }
  dropDraft();
  await goOn();
}

async function mayLeaveCode(title, yes) {
  const answers = countAll(await ask("tasks"));
  const text =
    `This browser has ${counted(answers, "answer")} under the code ${readable(code)}. Note it, or they cannot be ` +
    "reached again. They stay in the study, so if you gave them, you would count as two people.";
  return !answers || (await consult({ title, text, yes, no: "Keep my code" })) === "yes";
}

async function resume() {
  const rater = byId("resume").elements.code.value.toLowerCase().replace(/[ -]/g, "");
  if (!countAll(await ask("tasks", { rater }))) throw new Error("no answers are stored under that code");
  if (rater !== code && !(await mayLeaveCode("Change to the other code?", "Change code"))) return;
  useCode(rater);
  byId("resume").reset();
  await draw();
}

async function becomeNewRater() {
  if (!(await mayLeaveCode("Is someone else taking over?", "Start as a new rater"))) return;
  useCode(newCode());
  await go({ view: "notice" });
}

// A page that was left open catches up with what was answered elsewhere.
async function catchUp() {
  if (document.hidden || isBusy || here.view === "notice") return;
  if (here.view !== "question") return redraw();
  const entry = here;
  const tasks = await ask("tasks").catch(() => []);
  const isAnswered = tasks.find(({ name }) => name === entry.task)?.answered[entry.place];
  if (isAnswered && !entry.isAnswered && entry === here) redraw();
}

byId("agree").onclick = byId("to-menu").onclick = action(() => go({ view: "menu" }));
byId("question").onsubmit = action(save, "Saving…");
byId("back").onclick = action(() => goTo({ place: here.place - 1 }));
byId("skip").onclick = byId("skip-unloaded").onclick = action(goOn);
byId("to-skipped").onclick = action(() => goTo({ from: 0 }));
byId("review").onclick = action(() => goTo({ place: 0 }));
byId("retry").onclick = action(draw);
byId("resume").onsubmit = action(resume);
byId("new-rater").onclick = action(becomeNewRater);
addEventListener("popstate", redraw);
document.addEventListener("visibilitychange", catchUp);
whenAnotherTabChangesCode(() => {
  if (here.view === "notice") return;
  history.replaceState({ view: "menu" }, "");
  redraw();
});

act(draw, "");
