// Draws a question's captions, and keeps its answer as a draft until it is saved. Captions are only ever set as text.

import { code } from "./rater.js";
import { byId, copyOf } from "./screen.js";
import { recall, remember, wouldLose } from "./storage.js";

const DRAFTS = "draft:";
const fieldsOf = (row) => [...row.querySelectorAll("input")];

// The question on the page, its saved answer as JSON, and the version of the saved answer that the rater set out from.
let shown;

export function drawBallot(question, isRated) {
  const rows = question.captions.map(({ text }, place) => {
    const row = copyOf(isRated ? "rating" : "option");
    row.querySelector("kbd").textContent = place + 1;
    row.querySelector(".caption").textContent = text;
    return row;
  });
  byId("picture").src = question.picture;
  byId("captions").replaceChildren(...rows);
  byId("criteria").hidden = !isRated;
  byId("keys").textContent = `${isRated ? "Tab moves on" : "A number chooses"}, Enter saves`;

  const key = `${DRAFTS}${code}:${question.ballot}`;
  shown = { question, isRated, key, version: question.version };
  writeAnswer({
    choice: question.captions.findIndex(({ chosen }) => chosen) + 1,
    ratings: question.captions.map(({ scores }) => scores),
    reason: question.reason,
  });
  shown.saved = JSON.stringify(readAnswer());
  const draft = JSON.parse(recall(key));
  if (draft) {
    shown.version = draft.version;
    writeAnswer(draft.answer);
  }
  keepDraft();
}

function writeAnswer({ choice, ratings, reason }) {
  [...byId("captions").children].forEach((row, place) => {
    for (const field of fieldsOf(row)) {
      if (shown.isRated) field.value = ratings[place]?.[field.name] ?? "";
      else field.checked = choice === place + 1;
    }
  });
  byId("reason").value = reason;
}

function readAnswer() {
  const rows = [...byId("captions").children];
  const reason = byId("reason").value.trim();
  if (!shown.isRated) return { choice: rows.findIndex((row) => row.control.checked) + 1, reason };
  const scoresOf = (row) => Object.fromEntries(fieldsOf(row).map((field) => [field.name, field.valueAsNumber]));
  return { ratings: rows.map(scoresOf), reason };
}

export const readBallot = () => ({ id: shown.question.ballot, version: shown.version, answer: readAnswer() });

export function dropDraft() {
  remember(shown.key, null);
}

function keepDraft() {
  const answer = readAnswer();
  const isSaved = JSON.stringify(answer) === shown.saved;
  if (isSaved) shown.version = shown.question.version;
  remember(shown.key, isSaved ? null : JSON.stringify({ answer, version: shown.version }));
  byId("draft").classList.toggle("unseen", isSaved);
}

// A saved answer, as the server gives it, in words.
export function describe({ captions, reason }) {
  const said = captions.map(({ text, chosen, scores }) =>
    scores ? `“${text}”: ${Object.values(scores).join(", ")}` : chosen && `You chose “${text}”`,
  );
  return [...said, reason && `Your reason: ${reason}`].filter(Boolean).join("\n");
}

byId("ballot").oninput = keepDraft;
byId("discard").onclick = () => {
  if (byId("ballot").disabled) return;
  dropDraft();
  drawBallot(shown.question, shown.isRated);
  byId("question-title").focus();
};
addEventListener("beforeunload", (event) => {
  if (wouldLose(DRAFTS)) event.preventDefault();
});
document.addEventListener("keydown", (event) => {
  const isElsewhere = byId("question").hidden || event.target.matches("input:not([type=radio]), dialog *");
  if (isElsewhere || event.ctrlKey || event.metaKey || event.altKey || !/^[1-9]$/.test(event.key)) return;
  const option = byId("captions").querySelectorAll("[type=radio]")[event.key - 1];
  option?.focus();
  option?.click();
});
