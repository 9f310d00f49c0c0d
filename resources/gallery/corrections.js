// Editing what a model saw, and downloading them as a corrections table.

// For each picture's name, the text of each edited step.
const edits = new Map();

// A spreadsheet would run a cell that starts like a formula; the apostrophe keeps it text.
// The rule is that of data/tables.py, which takes the apostrophe off again.
function csvCell(text) {
  return `"${text.replace(/^(?='*\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function offerCorrection(picture, { scene, sceneSteps }) {
  const written = new Map(scene.map(({ name, text }) => [name, veiled.has(text) ? "" : text]));
  const fields = sceneSteps.map((name) => {
    const value = edits.get(picture.name)?.get(name) ?? written.get(name) ?? "";
    return element("textarea", { name, value, rows: 3, dir: "auto", oninput: keep });
  });
  function keep() {
    const typed = fields.map(({ name, value }) => [name, value]);
    edits.set(picture.name, new Map([...(edits.get(picture.name) ?? []), ...typed]));
  }
  fill("correction-fields", fields.map((field) => element("label", {}, titleOf(field.name), " ", field)));
  byId("correction").hidden = !correctable || !fields.length || !picture.preview;
  byId("download-corrections").onclick = () => {
    keep();
    const steps = [...new Set([...edits.values()].flatMap((texts) => [...texts.keys()]))];
    const rows = [...edits].map(([name, texts]) => [name, ...steps.map((step) => texts.get(step) ?? "")]);
    const lines = [["image", ...steps].join(), ...rows.map((row) => row.map(csvCell).join()), ""];
    // Excel takes a file without the byte-order mark for a legacy encoding.
    download(new Blob(["\ufeff", lines.join("\r\n")], { type: "text/csv" }), "corrections.csv");
  };
}
