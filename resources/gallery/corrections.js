// Editing descriptions, and downloading them as a corrections table.

const edits = new Map();
const correctionFields = [byId("new-description"), byId("new-incongruity")];

// A spreadsheet would run a cell that starts like a formula; the apostrophe keeps it text.
// The rule is that of data/tables.py, which takes the apostrophe off again.
function csvCell(text) {
  return `"${text.replace(/^(?='*\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function offerCorrection(picture) {
  const texts = edits.get(picture.name) ?? [picture.scene?.description, picture.scene?.incongruity];
  const typed = () => correctionFields.map((field) => field.value);
  correctionFields.forEach((field, index) => {
    field.value = texts[index] ?? "";
    field.oninput = () => edits.set(picture.name, typed());
  });
  byId("correction").hidden = !wording.correctable || !picture.scene || !picture.preview;
  byId("download-corrections").onclick = () => {
    const rows = [...new Map(edits).set(picture.name, typed())].map((row) => row.flat().map(csvCell).join());
    // Excel takes a file without the byte-order mark for a legacy encoding.
    const table = ["\ufeffimage,description,incongruity", ...rows, ""].join("\r\n");
    download(new Blob([table], { type: "text/csv" }), "corrections.csv");
  };
}
