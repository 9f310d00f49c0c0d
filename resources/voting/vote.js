// The way through the study: the notice, the list of tasks, and a task's questions.

import { byId, copyOf, drawBallot, readBallot } from "./ballot.js";

const CODE_LETTERS = "23456789abcdefghijkmnpqrstuvwxyz";
const PATIENCE_MS = 90_000;

let code = localStorage.getItem("rater") ?? newCode();
let task, place, ballot;
let isBusy = false;

function newCode() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => CODE_LETTERS[byte % CODE_LETTERS.length]).join("");
}

async function ask(path, { answer, rater = code } = {}) {
  const response = await fetch(`api/${path}`, {
    method: answer ? "POST" : "GET",
    headers: { Rater: rater, Authorization: `Bearer ${location.hash.slice(1)}` },
    body: JSON.stringify(answer),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (!reply || !response.ok) throw new Error(reply?.error ?? "the study cannot be reached; please try again");
  return reply;
}

// One action at a time, so that a double click cannot answer the next picture.
function action(perform) {
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    byId("problem").textContent = "";
    try {
      await perform();
    } catch ({ message }) {
      byId("problem").textContent = `${message[0].toUpperCase()}${message.slice(1)}.`;
      byId("problem").scrollIntoView({ block: "nearest" });
    }
    isBusy = false;
  };
}

function show(view) {
  for (const id of ["notice", "menu", "question"]) byId(id).hidden = id !== view;
  byId("to-menu").hidden = view !== "question";
  byId(view).querySelector("h2").focus();
  scrollTo(0, 0);
}

const countAnswered = ({ answered }) => answered.filter(Boolean).length;

async function showMenu() {
  const tasks = await ask("tasks");
  localStorage.setItem("rater", code);
  byId("code").textContent = code.match(/.{4}/g).join("-");
  byId("tasks").replaceChildren(...tasks.map(taskButton));
  show("menu");
}

function taskButton(listed) {
  const button = copyOf("task");
  const [done, all] = [countAnswered(listed), listed.answered.length];
  button.querySelector("strong").textContent = listed.title;
  button.querySelector("small").textContent = done === all ? `All ${all} done. Thank you!` : `${done} of ${all} done`;
  button.onclick = action(() => {
    task = listed;
    return showQuestion(Math.max(0, task.answered.indexOf(false)));
  });
  return button;
}

async function showQuestion(wanted) {
  if (wanted >= task.answered.length) return showMenu();
  place = wanted;
  let question;
  try {
    question = await ask(`${task.name}/${place}`);
    drawBallot(question, task.name === "criteria");
  } finally {
    // A question that fails to load can still be skipped, but not answered.
    ballot = question?.ballot;
    byId("picture").hidden = byId("ballot").hidden = byId("save").disabled = !question;
    byId("back").disabled = place === 0;
    byId("instructions").textContent = task.instructions;
    byId("place").textContent = `Picture ${place + 1} of ${task.answered.length}${task.answered[place] ? ", answered" : ""}`;
    document.querySelector("progress").value = countAnswered(task) / task.answered.length;
    show("question");
  }
}

async function save() {
  try {
    await ask(`${task.name}/${place}/${ballot}`, { answer: readBallot(task.name === "criteria") });
  } catch ({ message }) {
    throw new Error(`Not saved: ${message}`);
  }
  task.answered[place] = true;
  const next = task.answered.indexOf(false, place);
  await (next < 0 ? showMenu() : showQuestion(next));
}

async function resume() {
  const rater = byId("resume").elements.code.value.toLowerCase().replace(/[ -]/g, "");
  const tasks = await ask("tasks", { rater });
  if (!tasks.some(countAnswered)) throw new Error("no answers are stored under that code");
  code = rater;
  byId("resume").reset();
  await showMenu();
}

byId("agree").onclick = byId("to-menu").onclick = action(showMenu);
byId("question").onsubmit = action(save);
byId("back").onclick = action(() => showQuestion(place - 1));
byId("skip").onclick = action(() => showQuestion(place + 1));
byId("resume").onsubmit = action(resume);
byId("new-rater").onclick = action(() => {
  localStorage.removeItem("rater");
  location.reload();
});
