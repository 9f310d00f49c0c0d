// Draws a question's captions, and reads the answer back. Captions are only ever set as text.

export const byId = (id) => document.getElementById(id);
export const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);
const fieldsOf = (row) => [...row.querySelectorAll("input")];

export function drawBallot(question, isRated) {
  const rows = question.captions.map(({ text, chosen, scores }, place) => {
    const row = copyOf(isRated ? "rating" : "option");
    row.querySelector("kbd").textContent = place + 1;
    row.querySelector(".caption").textContent = text;
    for (const field of fieldsOf(row)) {
      if (isRated) field.value = scores?.[field.name] ?? "";
      else field.checked = chosen;
    }
    return row;
  });
  byId("picture").src = question.picture;
  byId("captions").replaceChildren(...rows);
  byId("criteria").hidden = !isRated;
  byId("reason").value = question.reason;
  byId("keys").textContent = `${isRated ? "Tab moves on" : "A number chooses"}, Enter saves`;
}

export function readBallot(isRated) {
  const rows = [...byId("captions").children];
  const reason = byId("reason").value.trim();
  if (!isRated) return { choice: rows.findIndex((row) => row.control.checked) + 1, reason };
  const scoresOf = (row) => Object.fromEntries(fieldsOf(row).map((field) => [field.name, field.valueAsNumber]));
  return { ratings: rows.map(scoresOf), reason };
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=radio])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !/^[1-9]$/.test(event.key)) return;
  const option = byId("captions").querySelectorAll("[type=radio]")[event.key - 1];
  option?.focus();
  option?.click();
});
