// Editing what a model saw, keeping the edits in the browser, and downloading them as a corrections table.

const EDITS = "wisecrack-edits:";
let areEditsDownloaded = false;

// A Map from each edited step to its `text`, and what it `was`. It is read afresh, since another tab may write.
function editsOf(picture) {
  return new Map(JSON.parse(recall(EDITS + picture.key) ?? "[]"));
}

function storeEdits(picture, edits) {
  remember(EDITS + picture.key, edits.size ? JSON.stringify([...edits]) : null);
  areEditsDownloaded = false;
  markEdited();
}

const isEdited = (picture) => correctable.some((name) => editsOf(picture).has(name));

// In place, because the focus returns to a card when the dialog closes.
function markEdited() {
  const count = pictures.filter(isEdited).length;
  labelFilter("edited-only", count, "edited");
  for (const button of document.querySelectorAll(".download-corrections")) button.hidden = !count;
  for (const tag of document.querySelectorAll(".edited")) tag.hidden = !isEdited(tag.picture);
  byId("unkept").hidden = !wouldLose(EDITS);
}

const editedTag = (picture) => element("b", { className: "tag edited", picture, hidden: !isEdited(picture) }, "Edited");

function offerCorrection(picture, { scene, sceneSteps }) {
  const written = new Map(scene.map(({ name, text }) => [name, text]));
  const kept = editsOf(picture);
  const fields = sceneSteps.map((name) => {
    const shown = written.get(name) ?? "";
    // After a rerun the page shows the edit itself, which must stay in the table.
    const was = kept.get(name)?.was ?? shown;
    const oninput = ({ target: { value: text } }) => {
      const edits = editsOf(picture);
      if (text.trim() && text.trim() !== was.trim()) edits.set(name, { text, was });
      else edits.delete(name);
      storeEdits(picture, edits);
      byId("discard-edits").hidden = !isEdited(picture);
    };
    const value = kept.get(name)?.text ?? (veiled.has(shown) ? "" : shown);
    return element("label", {}, titleOf(name), " ", element("textarea", { name, value, rows: 3, dir: "auto", oninput }));
  });
  fill("correction-fields", fields);
  fill("correction-tag", editedTag(picture));
  byId("correction").hidden = !correctable.length || !fields.length || !picture.preview;
  byId("correction").open ||= isEdited(picture);
  byId("discard-edits").hidden = !isEdited(picture);
  byId("discard-edits").onclick = () => {
    storeEdits(picture, new Map());
    offerCorrection(picture, { scene, sceneSteps });
    byId("correction").querySelector("summary").focus();
  };
}

// A spreadsheet would run a cell that starts like a formula; the apostrophe keeps it text.
// The rule is that of data/tables.py, which takes the apostrophe off again.
function csvCell(text) {
  return `"${text.replace(/^(?='*\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

// A step that was not edited stays empty, so that the model makes it again from the corrected ones.
function downloadCorrections() {
  const edited = pictures.filter(isEdited).map((picture) => [picture.name, editsOf(picture)]);
  const steps = correctable.filter((step) => edited.some(([, edits]) => edits.has(step)));
  const rows = edited.map(([name, edits]) => [name, ...steps.map((step) => edits.get(step)?.text ?? "")]);
  const lines = [["image", ...steps].join(), ...rows.map((row) => row.map(csvCell).join()), ""];
  // Excel takes a file without the byte-order mark for a legacy encoding.
  download(new Blob(["\ufeff", lines.join("\r\n")], { type: "text/csv" }), "corrections.csv");
  areEditsDownloaded = true;
}

for (const button of document.querySelectorAll(".download-corrections")) button.onclick = downloadCorrections;
addEventListener("storage", markEdited);
addEventListener("beforeunload", (event) => {
  if (wouldLose(EDITS) && !areEditsDownloaded) event.preventDefault();
});
