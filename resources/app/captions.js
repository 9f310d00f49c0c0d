// A picture's captions: picking, editing and starring them.

import { arrange, byId, copyOf, fitToText, onEnter, setPressed, setText, titleOf } from "./parts.js";
import { edit, state } from "./store.js";

let picture;
const rows = new Map();

// The latest round comes first. A starred caption shows under either style.
function listed() {
  const numbers = [...picture.captions.keys()].sort((a, b) => picture.captions[b].round - picture.captions[a].round);
  const own = numbers.filter((number) => picture.captions[number].style === picture.style);
  return [...own, ...numbers.filter((number) => !own.includes(number) && picture.captions[number].starred)];
}

function newRow(number) {
  const row = copyOf("line");
  const [pick, field, editButton, star] = row.children;
  const { id } = picture;
  const line = () => picture.captions[number];
  const change = (changes) => picture.id === id && edit(`pictures/${id}/captions/${number}`, line(), changes);
  const setEditing = (isEditing) => {
    pick.hidden = isEditing;
    field.hidden = !isEditing;
    editButton.textContent = isEditing ? "Done" : "Edit";
  };

  pick.onclick = () => edit(`pictures/${id}`, picture, { chosen: number });
  star.onclick = () => change({ starred: !line().starred });
  // The field must keep the focus through this click, or "Done" would open it again.
  editButton.onmousedown = (event) => event.preventDefault();
  editButton.onclick = pick.ondblclick = () => {
    if (!field.hidden) return field.blur();
    pick.onclick();
    setEditing(true);
    field.value = line().text;
    fitToText(field);
    field.focus();
    row.scrollIntoView({ block: "nearest" });
  };
  field.oninput = () => {
    fitToText(field);
    change({ text: field.value.trim() || line().written });
  };
  field.onblur = () => setEditing(false);
  const finish = () => {
    setEditing(false);
    pick.focus();
  };
  onEnter(field, finish);
  field.addEventListener("keydown", ({ key }) => key === "Escape" && finish());
  return row;
}

function rowOf(number, chosen) {
  if (!rows.has(number)) rows.set(number, newRow(number));
  const row = rows.get(number);
  const { text, written, starred, style, steps } = picture.captions[number];
  const otherStyle = style !== picture.style && (style === "humor" ? "humour" : style);
  const pick = row.querySelector(".pick");
  setText(pick.querySelector("span"), text);
  setText(pick.querySelector("small"), [otherStyle, text !== written && "edited"].filter(Boolean).join(", "));
  const told = (entries) => entries.map(([name, said]) => `${titleOf(name)}: ${said}`).join("\n");
  pick.title = told(Object.entries(steps));
  // The steps that all of a picture's captions share are in the notes.
  setText(pick.querySelector(".why"), told(Object.entries(steps).filter(([name]) => !state.steps[style]?.includes(name))));
  pick.setAttribute("aria-current", number === chosen);
  row.classList.toggle("chosen", number === chosen);
  setText(row.querySelector(".star"), starred ? "★" : "☆");
  setPressed(row.querySelector(".star"), starred);
  return row;
}

// Gives the caption that is picked.
export function showCaptions(open) {
  if (open.id !== picture?.id) rows.clear();
  picture = open;
  const numbers = listed();
  const chosen = numbers.includes(picture.chosen) ? picture.chosen : numbers[0];
  // New captions arrive at the top of a list that may scroll.
  if (!rows.has(numbers[0])) requestAnimationFrame(() => byId("captions").scrollTo(0, 0));
  arrange(byId("captions"), numbers.map((number) => rowOf(number, chosen)));
  return picture.captions[chosen];
}
